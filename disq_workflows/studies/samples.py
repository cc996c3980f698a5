"""Drawing a study's items from runs, a file, a dataset or an earlier study."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from db import results
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.options import with_defaults
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.registry import PROBES
from disq_core.studies.contract import Kind
from disq_core.studies.items import Sample
from disq_core.studies.sampling import SharedPairs, draw_simple
from disq_workflows.access import User
from disq_workflows.data.datasets import dataset_material, find_dataset
from disq_workflows.names import named
from disq_workflows.runs.listing import check_comparable, find_run, run_names
from disq_workflows.studies.questions import asking_studies, study_material, with_askers

DEFAULT_SIZE = 200
# The first stage takes at least this many pairs, so that rare relations and flags turn up.
MIN_PAIRS = 200
_FLAGS = {"runs": "--run", "file": "--items", "dataset": "--dataset", "study": "--study"}


@dataclass(frozen=True, kw_only=True)
class SampleRequest:
    """One of `runs`, `file`, `dataset` and `study` (an ask study).

    With no `size`: 200 items from runs, else everything. For an ask study it counts articles.
    """

    runs: tuple[int | str, ...] = ()
    file: SourceFile | None = None
    dataset: str | None = None
    study: str | None = None
    size: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def given(self) -> list[str]:
        return [name for name in _FLAGS if getattr(self, name)]


def draw_sample(
    user: User, kind: Kind, request: SampleRequest, seed: int, leave_out: Collection[str]
) -> Sample:
    if len(request.given) != 1 or not (source := kind.sources.get(request.given[0])):
        known = " or ".join(f"{own.what} ({_FLAGS[name]})" for name, own in kind.sources.items())
        raise DisqError(f"A study of the kind {kind.name} draws from {known}.")
    if request.size is not None and request.size < 1:
        raise DisqError(f"A sample needs a size of 1 or more, not {request.size}.")
    options = with_defaults(source.options, request.options)
    draw = partial(source.draw, seed=seed, leave_out=leave_out, **options)
    if request.runs:
        sample = _from_runs(user, request, seed, draw)
    else:
        pool = request.file or with_askers(user, material_of(user, request))
        sample = draw(pool, size=request.size)
    drawn, warnings = len(sample.groups if kind.whole_groups else sample.items), sample.warnings
    if drawn < (request.size or 0):
        warnings += (f"Only {drawn:,} of the {request.size:,} wanted could be drawn.",)
    design = {**options, **sample.design, "seed": seed, "size": request.size}
    return replace(sample, design=design, warnings=warnings)


def material_of(user: User, source: SampleRequest) -> Material:
    if source.dataset:
        return dataset_material(user, find_dataset(user, source.dataset))
    asking = {study.name: study for study in asking_studies(user)}
    return study_material(user, named(asking, source.study or "", "ask study"))


def _from_runs(
    user: User, request: SampleRequest, seed: int, draw: Callable[..., Sample]
) -> Sample:
    size, runs = request.size or DEFAULT_SIZE, [find_run(user, run_id) for run_id in request.runs]
    for run in runs:
        if not PROBES[run.probe].asks_every_cell:
            raise DisqError(
                f"Run {run.id} is a {run.probe} run, whose answers are not passages of the text. "
                "Raters label the answers of the open probe: choose only such runs."
            )
    check_comparable(runs)
    with user.read() as connection:
        links = [results.read_listed(connection, run.id, "links") for run in runs]
        shared = sorted(set(links[0]).intersection(*links))
        if not shared:
            raise DisqError("These runs have no finished pair in common yet. Let them run further.")
        drawn, chance = draw_simple(shared, max(size, MIN_PAIRS), seed)
        answers = {
            name: list(results.read(connection, run, drawn))
            for name, run in zip(run_names(runs), runs, strict=True)
        }
    sample = draw(SharedPairs(answers=answers, chance=chance), size=size)
    return replace(
        sample,
        warnings=sample.warnings
        + tuple(
            f"Run {run.id} has only reached {run.done:,} of its {run.size:,} pairs; the sample "
            "speaks for the pairs that are finished."
            for run in runs
            if run.done < run.size
        ),
        design={
            "dataset": runs[0].dataset,
            "shared_pairs": len(shared),
            "drawn_pairs": len(drawn),
            "threshold": THRESHOLD,
            **sample.design,
            "runs": [
                run.provenance.record()
                | {"id": run.id, "name": name, "model": run.model, "settings": run.settings}
                | {"links_per_pair": sum(own[position] for position in shared) / len(shared)}
                for name, run, own in zip(answers, runs, links, strict=True)
            ],
        },
    )
