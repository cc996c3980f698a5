"""Finding the runs of probes, naming them, and telling whether they can be compared."""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

from db import runs
from db.runs import PROBING, Run
from disq_core.errors import DisqError
from disq_core.probes.registry import PROBES
from disq_core.report.table import counted, listed
from disq_core.results.leaderboard import Leaderboard
from disq_core.results.verdict import (
    ASKING_OPTIONS,
    ComparisonVerdict,
    Conditions,
    fit_notes,
    unlike,
    verdict,
)
from disq_core.spec import describe_options
from disq_workflows.access import User
from disq_workflows.jobs.queue import find_job
from disq_workflows.jobs.registry import JOBS

SAMPLE_PAIRS = "Sample pairs (model-written)"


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


def check_comparable(chosen: list[Run], *, across_versions: bool = False) -> None:
    if len({run.id for run in chosen}) < len(chosen):
        raise DisqError("The same run is named twice.")
    if len({run.newest_dataset if across_versions else run.dataset_id for run in chosen}) > 1:
        where = ", ".join(f"run {run.id} on {run.dataset}" for run in chosen)
        raise DisqError(
            f"These runs are on different datasets: {where}. Choose runs on one dataset."
        )
    if len({run.probe for run in chosen}) > 1:
        which = ", ".join(f"run {run.id} is {run.probe}" for run in chosen)
        raise DisqError(f"These runs asked different questions: {which}. Choose one probe.")
    if not shared_relations(chosen):
        raise DisqError("These runs asked about no relation in common.")


def shared_relations(chosen: list[Run]) -> list[str]:
    first, *others = (run.spec.relations for run in chosen)
    return [name for name in first if all(name in other for other in others)]


def run_conditions(chosen: list[Run]) -> dict[str, Conditions]:
    """By the runs' names."""
    named = zip(run_names(chosen), chosen, strict=True)
    return {name: Conditions(run.spec, run.provenance) for name, run in named}


def runs_verdict(board: Leaderboard, chosen: list[Run]) -> ComparisonVerdict:
    """With what only stored runs have to add, such as that one is unfinished."""
    found = verdict(board, run_conditions(chosen))
    return replace(found, notes=[*found.notes, *comparison_notes(chosen)])


def comparison_notes(chosen: list[Run]) -> list[str]:
    """What counts, where that is not all that the runs are to answer."""
    shared = shared_relations(chosen)
    notes = [
        f"{name} is unfinished: {run.done:,} of {run.size:,} pairs."
        for name, run in zip(run_names(chosen), chosen, strict=True)
        if run.done < run.size
    ]
    if chosen[0].dataset.startswith(SAMPLE_PAIRS):
        notes.append("A model wrote the sample and its senses. Real texts are much harder.")
    if len(versions := sorted({run.dataset for run in chosen})) > 1:
        notes.append(f"Only the pairs that are unchanged between {listed(versions)} count.")
    if any(len(shared_relations([run])) > len(shared) for run in chosen):
        notes.append(f"Only the relations that all the runs asked count: {', '.join(shared)}.")
    return notes


def run_warnings(chosen: list[Run]) -> list[str]:
    return list(dict.fromkeys(warning for run in chosen for warning in run.warnings))


def unlike_notes(chosen: list[Run]) -> list[str]:
    """Where no verdict says so: one sentence on what else than the model differs, or none."""
    couples = combinations(run_conditions(chosen).values(), 2)
    causes = list(dict.fromkeys(cause for couple in couples for cause in unlike(*couple)))
    return [f"These runs differ in more than their model: {listed(causes)}."] if causes else []


def file_notes(chosen: list[Run]) -> list[str]:
    """What a page says around the runs' tables, and a file of them must say itself."""
    fits = fit_notes(run_conditions(chosen))
    return [*comparison_notes(chosen), *fits, *unlike_notes(chosen), *run_warnings(chosen)]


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
        source, _, checksum = origin.readout.removesuffix(")").rpartition(" (")
        facts.append(f"a read-out that was fitted on {source}, whose checksum is {checksum}")
    unstated = (name for name in ASKING_OPTIONS if name not in ("request", "thinking_tokens"))
    facts += describe_options(spec, ["paraphrases", *unstated])
    return f"Run {run.id}: {'; '.join(facts)}; seed {spec.seed}; DISQ Studio {origin.version}."
