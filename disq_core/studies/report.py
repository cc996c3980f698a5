"""A study's report. Its methods paragraph is computed from what was collected."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from disq_core import __version__
from disq_core.report.agreement import agreement_finding
from disq_core.report.plain import plain
from disq_core.report.table import Share, Table, cell_text, counted
from disq_core.statistics.agreement import Agreement
from disq_core.statistics.bootstrap import RESAMPLES
from disq_core.studies.items import Design, Fieldwork, JudgedItem
from disq_core.studies.spec import StudySettings


@dataclass(frozen=True, kw_only=True)
class Findings:
    """A kind's part of the report. `sample` and `scoring` are sentences for the methods.

    `lead` are those that open the report. `main` has the few figures that matter, which are in
    the `tables` too, and its first column of shares is drawn.
    """

    agreement: Agreement
    figures: Mapping[str, Any]
    main: Table
    tables: Sequence[Table]
    sample: str
    scoring: str
    lead: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Collected:
    """All that a report is computed from, which names no rater.

    `rest` has what the sample was drawn from and did not take, and is `whole` if that is known.
    """

    name: str
    kind: str
    settings: StudySettings
    examples: Sequence[Mapping[str, Any]]
    design: Design
    items: Sequence[JudgedItem]
    rest: Sequence[JudgedItem] = ()
    whole: bool = False
    fieldwork: Fieldwork

    @property
    def seed(self) -> int:
        return self.settings.seed


@dataclass(frozen=True, kw_only=True)
class Report:
    study: str
    kind: str
    items: int
    responses: int
    raters: int
    fieldwork: Fieldwork
    findings: Findings
    methods: str
    lead: Sequence[str]
    collected: Collected

    def as_json(self) -> dict[str, Any]:
        head = dict(vars(self))
        del head["findings"], head["collected"]
        return plain(head | {"agreement": self.findings.agreement, **self.findings.figures})


def build_report(collected: Collected, findings: Findings) -> Report:
    items, fieldwork, seed = collected.items, collected.fieldwork, collected.seed
    raters = len({rater for judged in items for rater in judged.responses})
    sentences = [
        findings.sample,
        _collected(items, raters, fieldwork),
        _by_models(fieldwork, raters),
        *_quality(fieldwork),
        _agreed(findings.agreement),
        _adjudicated(items, fieldwork),
        findings.scoring,
        f"Intervals are 95%, from {RESAMPLES:,} bootstrap resamples (seed {seed}): Wilson "
        "intervals on the effective number of cases for shares, and else expanded percentile "
        f"intervals (Hesterberg 2015). Figures were computed with DISQ Studio {__version__}.",
    ]
    has_foils = any(judged.item.is_foil for judged in items)
    agreed = agreement_finding(findings.agreement, has_foils=has_foils)
    lead = [*findings.lead, agreed, _by_models(fieldwork, raters)]
    return Report(
        study=collected.name,
        kind=collected.kind,
        collected=collected,
        lead=list(filter(None, lead)) if raters else [],
        items=len(items),
        responses=sum(len(judged.responses) for judged in items),
        raters=raters,
        fieldwork=fieldwork,
        findings=findings,
        methods=" ".join(filter(None, sentences)),
    )


def _collected(items: Sequence[JudgedItem], raters: int, fieldwork: Fieldwork) -> str:
    depth = Counter(len(judged.responses) for judged in items if judged.responses)
    if not depth:
        return "No response that counts has been collected."
    spread = ", ".join(f"{count:,} with {k}" for k, count in sorted(depth.items()))
    spread = f"{max(depth)} each" if len(depth) == 1 else spread
    reached = "all" if depth.total() == len(items) > 1 else f"{depth.total():,} of the"
    total = sum(k * count for k, count in depth.items())
    pace = ""
    if fieldwork.median_seconds is not None:
        pace = f", taking a median of {fieldwork.median_seconds:.1f} s an item"
    return (
        f"{counted(raters, 'rater')} gave {counted(total, 'response')} to {reached} "
        f"{counted(len(items), 'item')} ({spread}){pace}."
    )


def _adjudicated(items: Sequence[JudgedItem], fieldwork: Fieldwork) -> str:
    if not (count := sum(judged.decision is not None for judged in items)):
        return ""
    text = f"{counted(count, 'item')} received an adjudicated decision afterwards"
    if fieldwork.overruled:
        text += f", {fieldwork.overruled:,} of them against unanimous raters"
    return f"{text}."


def _by_models(work: Fieldwork, raters: int) -> str:
    if not work.model_raters:
        return ""
    if work.model_raters == raters:
        return (
            "Every rater was a model, so all of this is model-labelled, and none of it by people."
        )
    models = counted(work.model_raters, "model")
    return f"The {raters:,} raters included {models}, so their figures are in part model-labelled."


def _quality(work: Fieldwork) -> list[str]:
    mark = "judged by us" if work.pass_mark is None else f"pass mark {work.pass_mark:.0%}"
    allowed = work.attention_misses
    rule = "" if allowed is None else f"; missing over {allowed} screened a participant out"
    passed = f"{counted(work.qualified, 'participant')} passed"
    missed = f"Participants missed {work.attention_missed:,}"
    # Each sentence has its count in the braces, and is left out where that is zero.
    sentences = [
        (work.consented, "participant", "{} gave consent."),
        (work.qualification_items, "item", f"{passed} a qualification round of {{}} ({mark})."),
        (work.attention_responses, "hidden attention item", f"{missed} of {{}}{rule}."),
        (work.screened_out, "participant", "We screened out {}."),
        (work.readmitted, "rater", "We let {} go on who had failed a check."),
        (work.revised_responses, "response", "Raters gave {} anew after an undo."),
        (work.excluded_raters, "rater", "We excluded {}."),
        (work.excluded_responses, "response", "We left out {} by those excluded or screened out."),
        (work.erased_raters, "rater", "We erased the data of {} who withdrew."),
        (work.extra_responses, "response", "We left out {} to items that were already full."),
    ]
    return [text.format(counted(count, noun)) for count, noun, text in sentences if count]


def _agreed(agreement: Agreement) -> str:
    if agreement.raw_agreement.value is None:
        return f"Agreement is undefined: {agreement.raw_agreement.reason}."
    alpha = agreement.alpha
    why = f" ({alpha.reason})" if alpha.value is None else ""
    level = agreement.level_name
    return (
        f"On the {counted(alpha.n, 'item')} with two or more ratings, raw "
        f"agreement was {cell_text(Share(agreement.raw_agreement))} and Krippendorff's α ({level}) "
        f"was {cell_text(alpha)}{why}, resampling {agreement.unit}."
    )
