"""Finding the runs of probes, naming them, and telling whether they can be compared."""

import json
from collections.abc import Iterable
from itertools import combinations

from db import runs
from db.runs import PROBING, Run
from disq_core.errors import DisqError
from disq_core.probes.registry import PROBES
from disq_core.probes.spec import RunSpec
from disq_core.report.table import counted
from disq_core.spec import describe_options, options_of
from disq_workflows.access import User
from disq_workflows.jobs.queue import find_job
from disq_workflows.jobs.registry import JOBS

# Any other option of a run changes what its model is asked, and so is a condition of a comparison.
_NO_CONDITIONS = {
    *("limit", "endpoint", "device", "dtype", "fresh", "seed"),
    *("relations", "readout_file", "paraphrases"),
}
_CONDITIONS = {
    name: field.title for name, field in options_of(RunSpec).items() if name not in _NO_CONDITIONS
}


def list_runs(user: User, job: str | None = PROBING) -> list[Run]:
    """Newest first. With no `job`, the runs of every kind."""
    with user.read() as connection:
        return [run for run in runs.find(connection, parent_id=None) if job in (None, run.job)]


def known_models(user: User, probe: str) -> list[str]:
    """Some that suit a probe, and every local one that has taken it here."""
    used = (r.model for r in list_runs(user) if r.done and r.probe == probe and not r.endpoint)
    return list(dict.fromkeys([*PROBES[probe].capability.suggested, *used]))


def find_run(user: User, run_id: int | str) -> Run:
    run = find_job(user, run_id)
    if run.job != PROBING:
        raise DisqError(f"Run {run.id} {JOBS[run.job].elsewhere}")
    return run


def main_runs(chosen: Iterable[Run]) -> list[Run]:
    """Each model's largest run, and of several the newest, so that a trial displaces none."""
    by_model = {run.model: run for run in sorted(chosen, key=lambda run: (run.size, run.id))}
    return sorted(by_model.values(), key=lambda run: run.id)


def run_names(chosen: list[Run]) -> list[str]:
    """The shortest names that tell these runs apart."""
    short = [run.short_model for run in chosen]
    return [
        name if short.count(name) == 1 else f"{name} (run {run.id})"
        for name, run in zip(short, chosen, strict=True)
    ]


def check_comparable(chosen: list[Run]) -> None:
    if len({run.id for run in chosen}) < len(chosen):
        raise DisqError("The same run is named twice.")
    if len({run.dataset_id for run in chosen}) > 1:
        where = ", ".join(f"run {run.id} on {run.dataset}" for run in chosen)
        raise DisqError(f"These runs share no pairs: {where}. Choose runs on one dataset.")
    if len({run.probe for run in chosen}) > 1:
        which = ", ".join(f"run {run.id} is {run.probe}" for run in chosen)
        raise DisqError(f"These runs asked different questions: {which}. Choose one probe.")
    if not shared_relations(chosen):
        raise DisqError("These runs asked about no relation in common.")


def shared_relations(chosen: list[Run]) -> list[str]:
    first, *others = (run.spec.relations for run in chosen)
    return [name for name in first if all(name in other for other in others)]


def comparison_notes(chosen: list[Run]) -> list[str]:
    """Which runs have a fitted read-out, and which relations count if some runs asked more."""
    shared, named = shared_relations(chosen), dict(zip(run_names(chosen), chosen, strict=True))
    notes = [
        f"{name} has a read-out fitted on {readout}."
        for name, run in named.items()
        if (readout := run.provenance.readout)
    ]
    if 0 < len(notes) < len(chosen):
        notes.append("The other runs have no fitted read-out.")
    if any(len(shared_relations([run])) > len(shared) for run in chosen):
        notes.append(f"Only the relations that all the runs asked count: {', '.join(shared)}.")
    return notes


def run_warnings(chosen: list[Run]) -> list[str]:
    """Each run's own, and what else than the model differs between them."""
    warnings = [warning for run in chosen for warning in run.warnings]
    wordings = [run.spec.wording for run in chosen]
    unlike = [
        f"“{title}”"
        for name, title in _CONDITIONS.items()
        if any(getattr(run.spec, name) != getattr(chosen[0].spec, name) for run in chosen)
    ]
    if any(a[key] != b[key] for a, b in combinations(wordings, 2) for key in a.keys() & b):
        unlike.insert(0, "the wording")
    if len({run.provenance.event_rules for run in chosen if run.provenance}) > 1:
        unlike.append("the rules that found their events, which changed between releases")
    if len({run.provenance.parser for run in chosen if run.provenance} - {""}) > 1:
        unlike.append("the parser that found their events")
    if unlike:
        warnings.append(f"These runs differ in more than their model: {', '.join(unlike)}.")
    return list(dict.fromkeys(warnings))


def file_notes(chosen: list[Run]) -> list[str]:
    """What a page says around the runs' tables, and a file of them must say itself."""
    unfinished = [
        f"{name} is unfinished: {run.done:,} of {run.size:,} pairs."
        for name, run in zip(run_names(chosen), chosen, strict=True)
        if run.done < run.size
    ]
    return [*unfinished, *comparison_notes(chosen), *run_warnings(chosen)]


def provenance_text(run: Run) -> str:
    """What a paper must say for the run to be made again."""
    origin, spec = run.provenance, run.spec
    if run.endpoint:
        facts = [f"{run.model}, served at {run.endpoint}, which reported it as {origin.revision}"]
    else:
        facts = [f"{run.model}, revision {origin.revision}, {origin.dtype} on {origin.device}"]
    if origin.torch:
        facts += [f"torch {origin.torch}", f"transformers {origin.transformers}"]
    if spec.request:
        facts.append(f"request {json.dumps(spec.request)}")
    if origin.thinking_tokens:
        facts.append(f"{origin.thinking_tokens} tokens to think")
    facts += [
        *run.spent,
        f"parser {origin.parser}",
        f"at most {spec.event_limit} events a sentence",
    ]
    if PROBES[run.probe].asks_every_cell:
        facts.append(counted(len(spec.relations), "relation"))
    if origin.readout:
        facts.append(f"read-out fitted on {origin.readout}")
    stated = ("request", "thinking_tokens", "event_limit")
    facts += describe_options(spec, ["paraphrases", *(n for n in _CONDITIONS if n not in stated)])
    return f"Run {run.id}: {'; '.join(facts)}; seed {spec.seed}; DISQ Studio {origin.version}."
