"""Runs that were made on another machine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from db import datasets, jobs, results, runs
from db.datasets import Dataset
from db.runs import DONE, PROBING, Run
from disq_core.errors import DisqError
from disq_core.probes.exported import ExportedRun
from disq_core.probes.registry import PROBES
from disq_core.report.plain import plain
from disq_workflows.access import User
from disq_workflows.datasets import datasets_by_name, import_corpus, remove_dataset
from disq_workflows.jobs.probing import EXPORTED_COUNTS, all_pairs
from disq_workflows.jobs.queue import delete_run, run_like
from disq_workflows.runs.listing import find_run

_AT_ONCE = 50


def import_runs(
    user: User, name: str, exported: Sequence[ExportedRun]
) -> tuple[Dataset, list[Run]]:
    """Onto the dataset `name`, which must begin with their pairs; else it is made from them.

    A run that is there already is not made again.
    """
    known = datasets_by_name(user).get(" ".join(name.split()))
    longest = max(exported, key=lambda export: len(export.corpus.pairs))
    dataset, new_runs = known or import_corpus(user, name, longest.corpus), list[Run]()
    try:
        for export in exported:
            _check_pairs(user, dataset, export)
        ids = [
            _known(user, dataset, export) or _store(user, dataset, export, new_runs)
            for export in exported
        ]
    except BaseException:
        with suppress(DisqError):
            for run in new_runs:
                delete_run(user, run)
            if not known:
                remove_dataset(user, dataset.id)
        raise
    return dataset, [find_run(user, run_id) for run_id in ids]


def _check_pairs(user: User, dataset: Dataset, export: ExportedRun) -> None:
    with user.read() as connection:
        stored = list(islice(datasets.read_pairs(connection, dataset.id), len(export.corpus.pairs)))
    ours, theirs = (
        [(pair.id, pair.sentence1, pair.sentence2, pair.sense) for pair in pairs]
        for pairs in (stored, export.corpus.pairs)
    )
    if ours != theirs and ours == theirs[: len(ours)]:
        raise DisqError(
            f"{export.file.name} has {len(theirs):,} pairs, and {dataset.title} only the first "
            f"{len(ours):,}. Import it under another name, and the shorter runs onto that."
        )
    if ours != theirs:
        raise DisqError(
            f"{export.file.name} has other pairs than the first {len(theirs):,} of "
            f"{dataset.title}. Import it under another name."
        )


def _store(user: User, dataset: Dataset, export: ExportedRun, new_runs: list[Run]) -> int:
    """Adds the run to `new_runs` before its answers, so that a failure can take it away again."""
    probe = PROBES[export.spec.probe]
    with _fitting(f"{export.file.name}, line 1", "run.settings"):
        with user.write() as connection:
            run_id = runs.create(connection, dataset_id=dataset.id, **_run_values(export))
        new_runs.append(run := find_run(user, run_id))
        with user.read() as connection:
            tally = probe.tallier(run.spec, all_pairs(connection, dataset.id))
    entries = enumerate(export.entries())
    while batch := list(islice(entries, _AT_ONCE)):
        tallied, matrices = {}, {}
        with user.read() as connection:
            for position, (place, probed, matrix) in batch:
                # The dataset's own pair may have other columns than the exported one.
                probed = replace(probed, pair=datasets.pair_at(connection, dataset.id, position))
                with _fitting(place, "answers"):
                    tallied[position] = (probed, tally(probed))
                    if matrix:
                        matrices[position] = (matrix, tally(matrix))
        with user.write() as connection:
            results.add(connection, run_id, tallied)
            for position, whole in matrices.items():
                span = {"dataset_id": dataset.id, "start": position, "size": 1}
                child = run_like(connection, run, parent_id=run_id, **span)
                results.add(connection, child, {position: whole})
                jobs.end(connection, child, DONE)
        user.database.let_others_write()
    with user.write() as connection:
        jobs.end(connection, run_id, DONE)
    return run_id


@contextmanager
def _fitting(place: str, key: str) -> Iterator[None]:
    """Each probe has settings of its own, and expects its own questions under them."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        lacking = f" It lacks {error.args[0]!r}." if isinstance(error, KeyError) else ""
        raise DisqError(
            f"{place}: `{key}` is not as an export has it.{lacking} Export the run again."
        ) from error


def _known(user: User, dataset: Dataset, export: ExportedRun) -> int | None:
    """The run that is this export already."""
    with user.read() as connection:
        for run in runs.find(connection, dataset_id=dataset.id, job=PROBING, parent_id=None):
            same = run.model == export.spec.model and run.spec.settings() == export.spec.settings()
            if same and run.done == run.size == len(export.corpus.pairs):
                both = zip(results.read(connection, run), export.entries(), strict=True)
                if all(stored.answers == entry.probed.answers for stored, entry in both):
                    return run.id
    return None


def _run_values(export: ExportedRun) -> dict[str, Any]:
    spec, provenance, size = export.spec, dict(export.origin), len(export.corpus.pairs)
    values = {name: provenance.pop(name, 0) for name in EXPORTED_COUNTS}
    values |= {"model": spec.model, "probe": spec.probe, "settings": spec.settings()}
    values["layout"] = plain(PROBES[spec.probe].layout(spec))
    for name in ("id", "dataset", "model", "probe", "settings"):
        provenance.pop(name, None)
    provenance["warnings"] = list(provenance.get("warnings", ()))
    if values["size"] > size:
        partial = f"{export.file.name} had {size:,} of its run's {values['size']:,} pairs."
        provenance["warnings"].append(partial)
    return values | {"job": PROBING, "size": size, "provenance": provenance}
