"""What a report says of models that labelled a study's items."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from disq_core.report.agreement import alt_test_table
from disq_core.report.table import (
    Cell,
    Share,
    Table,
    cell_text,
    counted,
    p_text,
    paired_cells,
    resampled,
    with_rows,
)
from disq_core.statistics.agreement import RatedItem, measure_agreement
from disq_core.statistics.alt_test import AltTest, alt_test
from disq_core.statistics.estimate import Estimate
from disq_core.studies.items import Design, JudgedItem, JudgeRecord, rated_by, without_foils
from disq_core.studies.label.corrected import Population
from disq_core.studies.label.labels import ALL, UNNAMED, UNRESOLVED, Scheme, item_follow_up
from disq_core.studies.label.shares import links_of
from disq_core.studies.report import Collected, Findings


def judge_warning(
    scheme: Scheme,
    judge: str,
    record: JudgeRecord,
    collected: Sequence[JudgedItem],
    design: Design,
) -> str:
    """A warning, or nothing. Names are compared without their folder or owner."""
    tested = {run.model for run in design.runs}
    tested |= {origin["model"] for judged in collected for origin in links_of(judged.item)}
    warnings = []
    if _short(record.model or judge) in map(_short, tested):
        warnings.append(f"The judge {judge} is a model under test, and may favour its own answers.")
    bare = [label.name for label in scheme.labels if not label.definition]
    bare += scheme.follow_up.options if scheme.follow_up else ()
    if bare and record.family == "nli":
        warnings.append(
            f"The judge {judge} is an NLI model, which reads definitions and no instructions. "
            f"These have no definition, so it sees only their names: {', '.join(bare)}."
        )
    return " ".join(warnings)


def _short(model: str) -> str:
    return model.rstrip("/").rpartition("/")[2].casefold()


def with_judges(scheme: Scheme, findings: Findings, study: Collected) -> Findings:
    study = replace(study, items=without_foils(study.items))
    names = sorted({name for judged in (*study.items, *study.rest) for name in judged.by_models})
    if not names:
        return replace(findings, scoring=" ".join([findings.scoring, *_discarded(study)]))
    tests = {name: _alt_test(scheme, study, name) for name in names}
    by_judge = {name: _judged(scheme, findings.figures, study, name) for name in names}
    tables = [alt_test_table(tests)]
    lead, methods = list(findings.lead), [findings.scoring]
    who = "raters" if study.fieldwork.model_raters else "people"
    for number, (name, of_judge) in enumerate(by_judge.items(), 1):
        tables += _tables(name, f"judge-{number}", of_judge, findings.figures, who)
        lead += _lead(name, tests[name], of_judge, scheme.names[0], who)
        methods.append(_methods(name, study, tests[name], of_judge))
    methods += [*_citations(tests.values(), by_judge.values()), *_discarded(study)]
    methods += _epsilon_changes(study)
    judges = {name: vars(tests[name]) | by_judge[name] for name in names}
    return replace(
        findings,
        figures={**findings.figures, "models": judges},
        tables=[*findings.tables[:2], *tables, *findings.tables[2:]],
        lead=lead,
        scoring=" ".join(methods),
    )


def _discarded(study: Collected) -> list[str]:
    """Keeping the best of several tries flatters a judge, so a reader must know of the others."""
    if not (tries := Counter(study.design.discarded)):
        return []
    names = ", ".join(
        name + (f" ({count} times)" if count > 1 else "") for name, count in tries.items()
    )
    return [f"We discarded the labels of {counted(tries.total(), 'earlier model judge')}: {names}."]


def _epsilon_changes(study: Collected) -> list[str]:
    if not (earlier := study.design.earlier_epsilons):
        return []
    steps = ", then ".join(f"to {epsilon}" for epsilon in [*earlier[1:], study.design.epsilon])
    return [f"After a judge's labels had come in, we changed ε from {earlier[0]} {steps}."]


def _alt_test(scheme: Scheme, study: Collected, name: str) -> AltTest:
    both = zip(rated_by(study.items, "label", scheme.names), study.items, strict=True)
    # An item that it refused counts against it, or it could pass on the easy ones alone.
    labels = (
        (rated.labels, j.by_models[name]["label"]) for rated, j in both if name in j.by_models
    )
    return alt_test(labels, study.design.epsilon)


def _judged(
    scheme: Scheme, figures: Mapping[str, Any], study: Collected, name: str
) -> dict[str, Any]:
    everything, record = [*study.items, *study.rest], study.design.judge(name)
    counts = Counter(
        judged.by_models[name]["label"] for judged in everything if name in judged.by_models
    )
    links = [judged for judged in everything if links_of(judged.item)]
    done = sum(name in judged.by_models for judged in links)
    of_judge: dict[str, Any] = {
        "labels": {label: count for label, count in counts.items() if label},
        "refused": counts[None],
        "warning": judge_warning(scheme, name, record, study.items, study.design) or None,
        "corrected": {},
        "corrected_differences": {},
        "uncorrected": None,
    }
    if scheme.follow_up:
        of_judge["follow_up"] = _follow_up_agreement(study, name)
    if not study.whole or done < len(links):
        # The sample is judged first, so a part of the rest would not stand for all of it.
        of = f"the {len(links):,} links" if study.whole else "the sample's links, and no others"
        return of_judge | {"uncorrected": f"it has judged only {done:,} of {of}"}
    if not of_judge["labels"]:
        return of_judge | {"uncorrected": "it gave no label at all"}
    population = Population(links, name, figures["unit"], study.seed)
    for model in figures["by_model"]:
        stored_name = "" if model == UNNAMED else model
        rows = population.first if model == ALL else population.model == stored_name
        if rows.any():
            shares = {x: population.share(x, rows, model) for x in scheme.names}
            # Other resamples would move the people's figure by chance alone.
            alone = figures["by_model"][model].labels
            of_judge["corrected"][model] = {
                x: share if share.weight else replace(share, corrected=alone[x])
                for x, share in shares.items()
            }
    models = [model for model in figures["by_model"] if model not in (ALL, UNNAMED)]
    differences = {
        label: population.differences(models, label)
        if any(by_label[label].weight for by_label in of_judge["corrected"].values())
        else figures["differences"][label]
        for label in scheme.names
    }
    return of_judge | {"corrected_differences": differences, "links": len(links)}


def _follow_up_agreement(study: Collected, name: str) -> Estimate:
    rated = []
    for judged in study.items:
        ours, theirs = item_follow_up(judged), judged.by_models.get(name, {}).get("follow_up")
        if ours and theirs and ours != UNRESOLVED:
            rated.append(RatedItem(labels={"a": ours, "b": theirs}, units=judged.item.units))
    return measure_agreement(rated, seed=study.seed, details=False).raw_agreement


def _tables(
    name: str, key: str, of_judge: Mapping[str, Any], figures: Mapping[str, Any], who: str
) -> list[Table]:
    if of_judge["uncorrected"]:
        return []
    alone = f"{who.capitalize()} alone"
    shares, gaps = list[list[Cell]](), list[list[Cell]]()
    for model, by_label in of_judge["corrected"].items():
        for label, of_label in by_label.items():
            both = map(Share, (figures["by_model"][model].labels[label], of_label.corrected))
            judged = None if of_label.judge is None else f"{of_label.judge:.1%}"
            shares.append([model, label, *both, judged, f"{of_label.weight:.2f}"])
    for label, of_label in of_judge["corrected_differences"].items():
        for test, uncorrected in zip(of_label, figures["differences"][label], strict=True):
            gaps.append([label, *paired_cells(uncorrected), Share(test.estimate), p_text(test.p)])
    tied = ""
    if UNRESOLVED in figures["item_labels"]:
        tied = "Tied items have no row, so the other two columns add up to under 100%. "
    return with_rows(
        Table(
            key=f"corrected-by-{key}",
            title=f"Shares of all {of_judge['links']:,} links, with the model {name} as judge",
            columns=["Model", "Label", alone, "Corrected", "The judge alone", "λ"],
            rows=shares,
            note="Prediction-powered inference: the judge's labels of all the links, corrected by "
            "the raters' labels of the sample. λ, from 0 to 1, is how far the judge is trusted. "
            "Each label has its own λ, so corrected shares need not add up to 100%. "
            f"The judge alone is model-labelled, and may be biased. {tied}"
            + resampled(figures["unit"]),
        ),
        Table(
            key=f"corrected-differences-by-{key}",
            title=f"Differences between models, with the model {name} as judge",
            columns=["Label", "Models", alone, "p", "Corrected", "Corrected p"],
            rows=gaps,
        ),
    )


def _lead(name: str, test: AltTest, of_judge: Mapping[str, Any], label: str, who: str) -> list[str]:
    text = f"The model {name} cannot be tested as a rater yet: {test.reason}."
    if test.winning_rate is not None:
        may = "passes" if test.passes else "fails"
        text = f"The model {name} {may} the test to replace a rater"
        text += f": it is about as good as {test.winning_rate:.0%} of them, and 50% passes."
    if refused := of_judge["refused"]:
        asked = refused + sum(of_judge["labels"].values())
        text += f" It gave no label for {refused:,} of {counted(asked, 'item')}."
    shares = {model: by_label[label].corrected for model, by_label in of_judge["corrected"].items()}
    by_model = "; ".join(
        f"{m}, {cell_text(Share(share))}" for m, share in shares.items() if share.n
    )
    if by_model and not any(
        round(by_label[label].weight, 2) for by_label in of_judge["corrected"].values()
    ):
        text += f" Its labels do not predict those of {who}, and add nothing to the share {label}."
    elif by_model:
        text += (
            f" With its labels of all the links, corrected by those of {who}, {label}: {by_model}."
        )
    elif of_judge["uncorrected"]:
        text += f" It corrects no share, as {of_judge['uncorrected']}."
    return [" ".join(filter(None, [text, of_judge["warning"]]))]


def _methods(name: str, study: Collected, test: AltTest, of_judge: Mapping[str, Any]) -> str:
    record = study.design.judge(name)
    labelled = counted(sum(of_judge["labels"].values()), "item")
    text = f"We imported the labels of the model {name} for {labelled}."
    if record:
        how, saw = f"revision {record.revision}, {record.dtype}", "what raters saw"
        if record.family == "served":
            how = f"served as {record.revision}"
        elif record.family == "nli":
            saw = "the item, with a statement for each label"
        text = f"The model {record.model} ({how}) was given {saw}, and labelled {labelled}."
        if of_judge["refused"]:
            text += f" It gave no label for {of_judge['refused']:,}."
    if test.winning_rate is not None:
        text += (
            f" Its winning rate over {counted(test.raters, 'rater')} was "
            f"{test.winning_rate:.2f}, and its advantage {test.advantage:.2f}."
        )
    if (agreed := of_judge.get("follow_up")) and agreed.n:
        text += f" Its follow-up answer was the raters' in {agreed.value:.1%}"
        text += f" of {counted(agreed.n, 'item')}."
    return " ".join(filter(None, [text, of_judge["warning"]]))


def _citations(tests: Iterable[AltTest], judges: Iterable[Mapping[str, Any]]) -> list[str]:
    sentences = ["These are model-labelled, and enter no agreement between raters."]
    if tested := [test for test in tests if test.winning_rate is not None]:
        sentences.append(
            "Winning rate and advantage are those of the alternative annotator test (Calderon et "
            f"al. 2025), with ε = {tested[0].epsilon}."
        )
    if any(judge["corrected"] for judge in judges):
        sentences.append(
            "Corrected shares are by prediction-powered inference with power tuning "
            "(Angelopoulos et al. 2023)."
        )
    return sentences
