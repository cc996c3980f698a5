"""What else than the model can differ between two runs."""

from collections.abc import Mapping
from typing import NamedTuple

from disq_core.models.spec import Provenance
from disq_core.probes.spec import RunSpec
from disq_core.report.table import listed
from disq_core.spec import options_of

# Any other option of a run changes what its model is asked, and so is a condition of a comparison.
_NO_CONDITIONS = {
    *("limit", "endpoint", "device", "dtype", "fresh", "seed"),
    *("relations", "readout_file", "paraphrases", "event_limit", "controls"),
}
ASKING_OPTIONS = {
    name: field.title for name, field in options_of(RunSpec).items() if name not in _NO_CONDITIONS
}
FIT = "the labelled data that they were fitted on"


class Conditions(NamedTuple):
    """How a run was made. Of `provenance`, its family, read-out, parser and event rules count."""

    spec: RunSpec
    provenance: Provenance

    @property
    def reads_questions(self) -> bool:
        return self.provenance.family != "masked"

    @property
    def fitted_on(self) -> str | None:
        """A read-out's name is what it was fitted on, and then its checksum in brackets."""
        readout = self.provenance.readout
        return readout and readout.rsplit(" (", 1)[0]


def unlike(first: Conditions, second: Conditions) -> list[str]:
    """Each completes "the runs differ in". Read-outs of one recipe and two models are alike."""
    (spec, origin), (other_spec, other_origin) = first, second
    causes = []
    if origin and other_origin:
        refitted = spec.model == other_spec.model and origin.readout != other_origin.readout
        if refitted or first.fitted_on != second.fitted_on:
            causes.append(FIT)
    shared = spec.wording.keys() & other_spec.wording.keys()
    reworded = any(spec.wording[key] != other_spec.wording[key] for key in shared)
    if reworded and first.reads_questions and second.reads_questions:
        causes.append("wording")
    if spec.event_limit != other_spec.event_limit:
        causes.append("the number of events a sentence")
    if origin.parser and other_origin.parser:
        if origin.event_rules != other_origin.event_rules:
            causes.append("the rules that found their events")
        if origin.parser != other_origin.parser:
            causes.append("the parser that found their events")
    return causes + [
        f"the option “{title}”"
        for name, title in ASKING_OPTIONS.items()
        if getattr(spec, name) != getattr(other_spec, name)
    ]


def fit_notes(runs: Mapping[str, Conditions]) -> list[str]:
    """One sentence on which runs have a read-out, or none if no run has."""
    by_source: dict[str | None, list[str]] = {}
    for name, run in runs.items():
        by_source.setdefault(run.fitted_on, []).append(name)
    unfitted = by_source.pop(None, [])
    if not by_source:
        return []
    parts = [f"on {source} for {listed(names)}" for source, names in by_source.items()]
    rest = f", and none for {listed(unfitted)}" if unfitted else ""
    return [
        "A masked model rates relations through a small classifier, its read-out, which was "
        f"fitted {', '.join(parts)}{rest}."
    ]
