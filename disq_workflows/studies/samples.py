"""Drawing a study's items from runs, a file, a dataset or an earlier study."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from db import results
from db.datasets import Dataset
from db.studies import Study
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.registry import PROBES
from disq_core.studies.contract import Kind
from disq_core.studies.items import Design, Sample
from disq_core.studies.sampling import SharedPairs, draw_simple
from disq_core.studies.spec import RUNS_SIZE, StudySpec
from disq_workflows.access import User
from disq_workflows.datasets import dataset_material, datasets_by_name, find_dataset
from disq_workflows.names import named
from disq_workflows.runs.listing import check_comparable, find_run, run_names
from disq_workflows.studies.questions import asking_studies, study_material, with_askers

# The first stage takes at least this many pairs, so that few pairs need give several items.
MIN_PAIRS = 500
_FLAGS = {"runs": "--run", "file": "--items", "dataset": "--dataset", "study": "--study"}


def draw_sample(user: User, kind: Kind, spec: StudySpec, leave_out: Collection[str]) -> Sample:
    if len(spec.sources) != 1 or not (source := kind.sources.get(spec.sources[0])):
        known = (f"{source.what} ({_FLAGS[name]})" for name, source in kind.sources.items())
        raise DisqError(f"A study of the kind {kind.name} draws from {' or '.join(known)}.")
    options = spec.values_of(source.options)
    draw = partial(source.draw, seed=spec.seed, leave_out=leave_out, **options)
    if spec.runs:
        sample = _from_runs(user, spec, draw)
    else:
        sample = draw(spec.file or with_askers(user, material_of(user, spec)), size=spec.size)
    drawn, warnings = len(sample.groups if kind.task.in_order else sample.items), sample.warnings
    if drawn < (spec.size or 0):
        warnings += (f"You asked for {spec.size:,}, but there are only {drawn:,} to draw.",)
    asked = Design(seed=spec.seed, size=spec.size, **options)
    return replace(sample, design=asked.changed(**sample.design.record()), warnings=warnings)


def material_of(user: User, spec: StudySpec) -> Material:
    def read(source: Dataset | Study) -> Material:
        if isinstance(source, Study):
            return study_material(user, source)
        return dataset_material(user, source)

    asking = {study.name: study for study in asking_studies(user)}
    source = (
        find_dataset(user, spec.dataset)
        if spec.dataset
        else named(asking, spec.study or "", "ask study")
    )
    if not spec.mix:
        return read(source)
    sources: dict[str, Dataset | Study] = {**asking, **datasets_by_name(user)}
    if (other := named(sources, spec.mix, "dataset or ask study")) == source:
        raise DisqError(f"The study draws from {spec.mix} already. Mix in other questions.")
    return read(source).mixed_with(read(other))


def _from_runs(user: User, spec: StudySpec, draw: Callable[..., Sample]) -> Sample:
    size, runs = spec.size or RUNS_SIZE, [find_run(user, run_id) for run_id in spec.runs]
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
        drawn, chance = draw_simple(shared, max(size, MIN_PAIRS), spec.seed)
        least = 0 if spec.below else THRESHOLD
        answers = {
            name: [probed.in_wording(0) for probed in results.read(connection, run, drawn, least)]
            for name, run in zip(run_names(runs), runs, strict=True)
        }
    sample = draw(SharedPairs(answers=answers, chance=chance), size=size)
    warnings = tuple(
        f"Run {run.id} has only reached {run.done:,} of its {run.size:,} pairs; the sample speaks "
        "for the pairs that are finished."
        for run in runs
        if run.done < run.size
    )
    if runs[0].dataset != runs[0].newest_dataset:
        warnings += (
            f"These runs are on {runs[0].dataset}; the newest is {runs[0].newest_dataset}.",
        )
    design = sample.design.changed(
        dataset=runs[0].dataset,
        shared_pairs=len(shared),
        drawn_pairs=len(drawn),
        threshold=THRESHOLD,
        runs=[
            run.provenance.record()
            | {"id": run.id, "name": name, "model": run.model, "settings": run.settings}
            | {"links_per_pair": sum(counts[position] for position in shared) / len(shared)}
            for name, run, counts in zip(answers, runs, links, strict=True)
        ],
    )
    return replace(sample, warnings=sample.warnings + warnings, design=design)
