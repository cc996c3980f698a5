"""Runs that were made on another machine."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from db.store import datasets, jobs, results, runs
from db.store.datasets import Dataset
from db.store.runs import DONE, PROBING, Run
from db.workflows.access import User
from db.workflows.data.datasets import import_corpus, list_datasets, remove_dataset
from db.workflows.jobs.probing import EXPORTED_COUNTS, all_pairs
from db.workflows.jobs.queue import delete_run, run_like
from db.workflows.runs.listing import find_run
from disq_core.errors import DisqError
from disq_core.probes.exported import ExportedRun
from disq_core.probes.registry import PROBES
from disq_core.report.plain import plain

_AT_ONCE = 200
_NEEDED = ("revision", "dtype", "device", "parser", "version")


def import_runs(
    user: User, name: str, exported: Sequence[ExportedRun]
) -> tuple[Dataset, list[Run]]:
    """Onto the dataset `name`, which must begin with their pairs; else it is made from them.

    A run that is there already is not made again.
    """
    known = next((d for d in list_datasets(user) if d.title == " ".join(name.split())), None)
    longest = max(exported, key=lambda one: len(one.probed))
    dataset, made = known or import_corpus(user, name, longest.corpus), list[Run]()
    try:
        for one in exported:
            _check_pairs(user, dataset, one)
        ids = [_known(user, dataset, one) or _store(user, dataset, one, made) for one in exported]
    except BaseException:
        with suppress(DisqError):
            for run in made:
                delete_run(user, run)
            if not known:
                remove_dataset(user, dataset.id)
        raise
    return dataset, [find_run(user, run_id) for run_id in ids]


def _check_pairs(user: User, dataset: Dataset, one: ExportedRun) -> None:
    with user.read() as connection:
        stored = list(islice(datasets.read_pairs(connection, dataset.id), len(one.probed)))
    ours, theirs = (
        [(pair.id, pair.sentence1, pair.sentence2, pair.sense) for pair in pairs]
        for pairs in (stored, one.corpus.pairs)
    )
    if ours != theirs and ours == theirs[: len(ours)]:
        raise DisqError(
            f"{one.name} has {len(theirs):,} pairs, and {dataset.title} only the first "
            f"{len(ours):,}. Import it under another name, and the shorter runs onto that."
        )
    if ours != theirs:
        raise DisqError(
            f"{one.name} has other pairs than the first {len(theirs):,} of {dataset.title}. Import "
            "it under another name."
        )


def _store(user: User, dataset: Dataset, one: ExportedRun, made: list[Run]) -> int:
    """Adds the run to `made` before its answers, so that a failure can take it away again."""
    probe = PROBES[one.origin["probe"]]
    try:
        values = _run_values(one)
        layout = probe.layout(values["settings"])
        with user.write() as connection:
            run_id = runs.create(connection, dataset_id=dataset.id, layout=plain(layout), **values)
        made.append(run := find_run(user, run_id))
        probe.facts(run.facts)
        with user.read() as connection:
            tally = probe.tallier(run.settings, all_pairs(connection, run))
            own = islice(datasets.read_pairs(connection, dataset.id), len(one.probed))
            probed = [replace(p, pair=pair) for p, pair in zip(one.probed, own, strict=True)]
        for start in range(0, len(probed), _AT_ONCE):
            some = {n: (p, tally(p)) for n, p in enumerate(probed[start : start + _AT_ONCE], start)}
            with user.write() as connection:
                results.add(connection, run_id, layout, some)
            user.database.let_others_write()
        with user.write() as connection:
            jobs.end(connection, run_id, DONE)
            for position, whole in one.matrices.items():
                place = {"dataset_id": dataset.id, "start": position, "size": 1}
                child = run_like(connection, run, parent_id=run_id, **place)
                results.add(connection, child, layout, {position: (whole, tally(whole))})
                jobs.end(connection, child, DONE)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise DisqError(
            f"{one.name}: its `run` is not as an export has it ({error!r}). Export the run again."
        ) from error
    return run_id


def _known(user: User, dataset: Dataset, one: ExportedRun) -> int | None:
    """The run that is this export already."""
    with user.read() as connection:
        for run in runs.find(connection, dataset_id=dataset.id, job=PROBING, parent_id=None):
            same = (run.model, run.settings) == (
                one.origin.get("model"),
                one.origin.get("settings"),
            )
            if same and run.done == run.size == len(one.probed):
                stored = zip(results.read(connection, run), one.probed, strict=True)
                if all(ours.answers == theirs.answers for ours, theirs in stored):
                    return run.id
    return None


def _run_values(one: ExportedRun) -> dict[str, Any]:
    origin, size = dict(one.origin), len(one.probed)
    counts = {name: abs(origin.pop(name, 0)) for name in EXPORTED_COUNTS}
    named = {name: str(origin.pop(name)) for name in ("model", "probe")}
    settings = dict(origin.pop("settings"))
    settings |= {name: int(settings[name]) for name in ("seed", "event_limit")}
    origin = {name: own for name, own in origin.items() if name not in ("id", "dataset")}
    origin |= {name: str(origin[name]) for name in _NEEDED}
    origin["warnings"] = list(map(str, origin.get("warnings", ())))
    if counts["size"] > size:
        origin["warnings"].append(f"{one.name} had {size:,} of its run's {counts['size']:,} pairs.")
    return (
        named | counts | {"job": PROBING, "size": size, "settings": settings, "provenance": origin}
    )
