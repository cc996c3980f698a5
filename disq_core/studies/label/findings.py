"""The figures of a label study, and its sentences for the methods paragraph."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from disq_core.models.spec import how_it_answers
from disq_core.probes.flags import FLAGS
from disq_core.probes.relations import RELATIONS
from disq_core.report.agreement import agreement_tables
from disq_core.report.table import counted, listed
from disq_core.statistics.agreement import Agreement, RatedItem, measure_agreement
from disq_core.statistics.bootstrap import MIN_UNITS
from disq_core.studies.items import Design, DrawnRun, JudgedItem, rated_by, without_foils
from disq_core.studies.label.labels import (
    ALL,
    BROKEN,
    CORRECT,
    PREDICTED_BY,
    UNNAMED,
    UNRESOLVED,
    USUAL,
    FollowUp,
    Scheme,
    item_follow_up,
    item_label,
    majority,
)
from disq_core.studies.label.shares import Answers, Mask, Shares, links_of, origins_of
from disq_core.studies.label.tables import follow_up_table, label_tables, lead_sentences, main_table
from disq_core.studies.report import Findings

_ONLY_UNJUDGED = (
    "Only links that the gold did not judge were drawn, so the shares speak for those alone."
)


def label_agreement(items: Sequence[JudgedItem], seed: int, scheme: Scheme = USUAL) -> Agreement:
    """A rating that calls the question broken is a missing one."""
    return measure_agreement(rated_by(items, "label", scheme.names), labels=scheme.names, seed=seed)


def label_findings(
    items: Sequence[JudgedItem], design: Design, seed: int, scheme: Scheme = USUAL
) -> Findings:
    agreement, labels = label_agreement(items, seed, scheme), scheme.names
    answers, real = Answers(items, seed, labels), without_foils(items)
    links_per_pair = {run.name: run.links_per_pair for run in design.runs}
    # Own labels have these figures where they keep the usual names.
    per_pair = links_per_pair if CORRECT in labels and not design.unjudged else {}
    flags = [flag for flag in FLAGS if PREDICTED_BY[flag] in labels]
    named = list(links_per_pair) or sorted({str(m) for m in answers.model[~answers.foil] if m})
    models = {name: answers.model == name for name in named}
    if named and (unnamed := answers.model == "").any():
        models[UNNAMED] = unnamed
    if len(models) != 1 and not links_per_pair:
        models[ALL] = answers.first
    relations = [*RELATIONS, *sorted({str(r) for r in answers.relation} - {"", *RELATIONS})]
    documents = sorted({str(name) for name in answers.document if name})

    def split(parts: Mapping[str, Mask]) -> dict[str, dict[str, Shares]]:
        return {
            model: {
                name: answers.shares(rows)
                for name, part in parts.items()
                if (rows := of_model & answers.link & part).any()
            }
            for model, of_model in models.items()
        }

    unflagged = ~np.any(list(answers.flag.values()), axis=0)
    figures: dict[str, Any] = {
        "unit": answers.bootstrap.unit,
        "item_labels": dict(Counter(filter(None, map(item_label, real)))),
        "by_model": {
            name: answers.shares(of_model & answers.link) for name, of_model in models.items()
        },
        "by_relation": split({name: answers.relation == name for name in relations}),
        "by_flag": split({**answers.flag, "no flag": unflagged}) if links_per_pair else {},
        "by_document": split({name: answers.document == name for name in documents})
        if 1 < len(documents) < MIN_UNITS
        else {},
        "under_threshold": {
            name: answers.shares(of_model & ~answers.link)
            for name, of_model in models.items()
            if design.below
        },
        "links_per_pair": per_pair,
        "correct_links_per_pair": {
            name: answers.correct_per_pair(name, links) for name, links in per_pair.items()
        },
        "differences": {label: answers.differences(named, label) for label in labels}
        | {"correct_links_per_pair": answers.per_pair_differences(per_pair)},
        "flags": {
            name: {flag: answers.check_flag(flag, models[name]) for flag in flags}
            for name in links_per_pair
        },
        "comparisons": _comparisons(real, labels, seed),
    }
    if answers.foil.any():
        figures["foils"] = answers.shares(answers.foil)
        figures["over_foils"] = answers.over_foils(named, labels[0])
    if scheme.follow_up:
        figures["follow_up"] = _follow_up_figures(scheme.follow_up, items, answers, models, seed)
    broken = sum(r["label"] == BROKEN for judged in real for r in judged.responses.values())
    if broken:
        scale, which = (*labels, BROKEN), "a fourth" if len(labels) == 3 else "one more"
        figures["comparisons"][f'Raters, with "{BROKEN}" as {which} label'] = measure_agreement(
            rated_by(items, "label", scale), labels=scale, seed=seed, details=False
        )
    headline, *details = agreement_tables(agreement)
    tables = label_tables(figures, labels, weighted=bool(links_per_pair))
    first, more = tables[:1], tables[1:]
    if scheme.follow_up:
        more.insert(0, follow_up_table(scheme.follow_up, figures["follow_up"]))
    lead = [*lead_sentences(figures, labels), *([_ONLY_UNJUDGED] if design.unjudged else [])]
    if broken:
        lead.append(
            f"Raters chose “Broken question” {counted(broken, 'time')}, and their agreement "
            "ignores that choice. An item is dropped from the percentages only if it is finally "
            "labelled as broken."
        )
    return Findings(
        agreement=agreement,
        figures=figures,
        lead=lead,
        main=main_table(figures, labels, _count_note(answers)),
        tables=[*first, headline, *more, *details],
        sample=sample_sentences(items, design, scheme),
        scoring=scoring_sentences(figures, design, broken),
    )


def _follow_up_figures(
    asked: FollowUp,
    items: Sequence[JudgedItem],
    answers: Answers,
    models: Mapping[str, Mask],
    seed: int,
) -> dict[str, Any]:
    """Shares of the links that have its label, and agreement between raters who both gave that."""
    labelled = [judged for judged in items if item_label(judged)]
    chosen = np.array([item_follow_up(j) or "" for j in labelled for _ in origins_of(j.item)], str)
    having = answers.link & (answers.label == asked.label)
    rated = rated_by(items, "follow_up", asked.options)
    return {
        "by_model": {
            name: {
                option: answers.share(chosen == option, of_model & having)
                for option in (*asked.options, UNRESOLVED)
            }
            for name, of_model in models.items()
        },
        "agreement": measure_agreement(rated, labels=asked.options, seed=seed, details=False),
    }


def _count_note(answers: Answers) -> str:
    """Why the models' numbers of items do not add up to the study's."""
    items, broken = np.cumsum(answers.first), answers.label == BROKEN
    sound = answers.link & ~broken
    weak = set(items[~broken & ~answers.foil]) - set(items[sound])
    shared = np.bincount(items[sound]) > 1
    counts = [
        (sum(answers.foil & ~broken), "foil", ""),
        (sum(answers.first & broken), "broken question", " (left out)"),
        (len(weak), "answer", " under the threshold (left out)"),
        (sum(shared), "answer", " that several models gave (counted for each)"),
    ]
    parts = [counted(count, noun) + rest for count, noun, rest in counts if count]
    labelled = counted(sum(answers.first), "labelled item")
    return f"Among {labelled}, the study has {listed(parts)}." if parts else ""


def _comparisons(
    items: Sequence[JudgedItem], labels: Sequence[str], seed: int
) -> dict[str, Agreement]:
    """The items' labels against the labels that came with the file, and against each model's."""
    rated: dict[str, list[RatedItem]] = {}
    for judged in items:
        others = {
            f"Model {name} against the raters": v["label"] for name, v in judged.by_models.items()
        }
        if earlier := judged.item.hidden.get("earlier"):
            others["Earlier labels against the raters"] = majority(earlier)
        ours = item_label(judged) if others else None
        for name, theirs in others.items():
            both = rated.setdefault(name, [])
            if ours and theirs and not {ours, theirs} & {UNRESOLVED, BROKEN}:
                both.append(RatedItem(labels={"a": ours, "b": theirs}, units=judged.item.units))
    return {
        name: measure_agreement(both, labels=labels, seed=seed, details=False)
        for name, both in rated.items()
    }


def sample_sentences(items: Sequence[JudgedItem], design: Design, scheme: Scheme) -> str:
    real = without_foils(items)
    drawn = f"We drew {counted(len(real), 'question–answer pair')} with seed {design.seed}"
    if design.runs:
        models = "; ".join(
            f"{run.model} (revision {run.revision}, {run.dtype})" for run in design.runs
        )
        weak = sum(not links_of(judged.item) for judged in real)
        several = len(design.runs) > 1
        pairs = f"the {counted(design.shared_pairs, 'sentence pair')}"
        if design.drawn_pairs < design.shared_pairs:
            pairs = f"a random {design.drawn_pairs:,} of {pairs}"
        spread = f"spread evenly over {'model and ' if several else ''}{design.spread}"
        if design.spread == "model" and several:
            spread = "as evenly over the models as their links allowed"
        elif design.spread == "model":
            spread = "all with one chance"
        text = (
            f"{drawn} from the answers of {models} on the dataset {design.dataset}. From "
            f"{pairs} that {'every model' if several else 'it'} answered, we sampled links "
            f"(strength above {design.threshold}), {spread}"
            + (f", and {counted(weak, 'answer')} under the threshold." if weak else ".")
        )
        if design.unjudged:
            text += f" {_ONLY_UNJUDGED}"
        if several:
            text += " An answer that several models gave was judged once and counts for each."
        text = " ".join([text, *filter(None, map(_how_it_answered, design.runs))])
    else:
        text = f"{drawn} from the {design.population:,} in the file {design.file}."
    if foils := len(items) - len(real):
        text += (
            f" We mixed in {counted(foils, 'foil')}. A foil is a real question with a clause that "
            "no model chose for it, and enters no model's share and no agreement."
        )
    if design.left_out:
        text += f" The items of the earlier study {', '.join(design.left_out)} were left out."
    text += (
        f" Raters labelled each answer {listed(scheme.names, 'or')}, blind to the model, its "
        "confidence, the flags, the gold sense and each other's labels."
    )
    if asked := scheme.follow_up:
        text += f" After {asked.label}, they chose among {', '.join(asked.options)}."
    return text


def _how_it_answered(run: DrawnRun) -> str:
    return f"{run.name} {how}." if (how := how_it_answers(run.family, run.readout)) else ""


def scoring_sentences(figures: Mapping[str, Any], design: Design, broken: int) -> str:
    unresolved = figures["item_labels"].get(UNRESOLVED, 0)
    text = (
        "An item's label is the adjudicated one, else the one given most often; "
        f"{counted(unresolved, 'tie')} remained unresolved."
    )
    if broken:
        text += (
            f" Agreement leaves out {counted(broken, 'rating')} that marked the question as broken,"
            " and label shares leave out the items so labelled."
        )
    if design.runs:
        sizes = (
            f"{part.effective_size:,.1f} for {name}" for name, part in figures["by_model"].items()
        )
        text += (
            " Shares are weighted by the inverse of each item's probability of being drawn, which "
            f"leaves an effective sample size (Kish 1965) of {', '.join(sizes)}."
        )
    unit = "sentence pairs" if figures["unit"] == "pairs" else figures["unit"]
    text += f" Their intervals resample {unit}"
    if len(design.runs) > 1:
        corrected = ", Holm-corrected" if len(design.runs) > 2 else ""
        text += f", and models are compared with a paired bootstrap over these{corrected}"
    return text + "."
