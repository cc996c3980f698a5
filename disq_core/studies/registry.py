"""The kinds of study, by name."""

from collections.abc import Callable

from disq_core.errors import DisqError
from disq_core.studies.answer.kind import ANSWER
from disq_core.studies.ask.kind import ASK
from disq_core.studies.contract import Kind
from disq_core.studies.label.kind import LABEL
from disq_core.studies.report import Collected, Report, build_report
from disq_core.studies.similarity.kind import SIMILARITY
from disq_core.studies.spec import StudySettings, StudySpec

KINDS: dict[str, Kind] = {kind.name: kind for kind in (LABEL, ASK, SIMILARITY, ANSWER)}


def kinds_that(can: Callable[[Kind], object]) -> str:
    """For a message."""
    return " or ".join(name for name, kind in KINDS.items() if can(kind))


def kind_under(name: str, settings: StudySettings) -> Kind:
    """With any labels of the study's own."""
    kind = KINDS[name]
    if not (settings.labels or settings.follow_up):
        return kind
    if kind.with_labels is None:
        raise DisqError(
            f"Only the kind {kinds_that(lambda k: k.with_labels)} takes your own labels."
        )
    return kind.with_labels(tuple(settings.labels), settings.follow_up)


def kind_of(spec: StudySpec) -> Kind:
    return kind_under(spec.kind, spec)


def fitting_instructions(spec: StudySpec, typed: str) -> str:
    """The usual ones name the usual labels, so they do not pass to a clone with others."""
    kind = KINDS[spec.kind]
    usual = {"", kind.task.instructions}
    if kind.with_labels:
        usual.add(kind.with_labels(("a", "b"), "").task.instructions)
    return kind_of(spec).task.instructions if typed.strip() in usual else typed.strip()


def make_report(collected: Collected) -> Report:
    kind = kind_under(collected.kind, collected.settings)
    findings = kind.reporting.findings(collected.items, collected.design, collected.seed)
    if kind.judging:
        findings = kind.judging.report(findings, collected)
    return build_report(collected, findings)
