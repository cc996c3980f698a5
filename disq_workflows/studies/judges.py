"""Models as judges of a study: their runs, labels from a file, and the links beyond the sample."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TextIO

from db import datasets, results, runs, studies
from db.datasets import Dataset
from db.rating import collected
from db.runs import Run
from db.studies import MAIN, REST, Study
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.files.writing import write_rows
from disq_core.models.loading import CHOOSING, check_model
from disq_core.studies.contract import Judging
from disq_core.studies.items import Design, Item, JudgeRecord
from disq_core.studies.registry import kinds_that
from disq_workflows.access import User
from disq_workflows.datasets import CHUNK
from disq_workflows.jobs.judging import JudgeSpec, judge_runs
from disq_workflows.jobs.queue import delete_run
from disq_workflows.names import clean_name, named
from disq_workflows.studies.adjudication import item_ids
from disq_workflows.studies.reports import judged_now, with_epsilon

DISCARDED = "The methods paragraph will say that its earlier labels were discarded."
_PAIRS_AT_ONCE = 200


def _judging(study: Study) -> Judging:
    if not (judging := study.contract.judging):
        raise DisqError(f"{study.name} is not a {kinds_that(lambda k: k.judging)} study.")
    return judging


def prepare_judge(
    user: User, study: Study, *, everything: bool, **model: Any
) -> tuple[Dataset, JudgeSpec, str]:
    """What the run stands on, its spec, and any warning. `model` is as for `ModelSpec`."""
    user.must_own()
    judging = _judging(study)
    spec = JudgeSpec(study_id=study.id, study=study.name, everything=everything, **model)
    family = "served" if spec.endpoint else check_model(spec.model, CHOOSING)[1]
    study = with_rest(user, study) if everything else study
    with user.write() as connection:
        dataset = datasets.of_studies(connection)
    items = list(judged_now(user, study).values())
    record = JudgeRecord(model=spec.model, family=family)
    warning = judging.warning(spec.model, record, items, study.design)
    return dataset, spec, warning


@dataclass(frozen=True, kw_only=True)
class JudgeStanding:
    """It has no runs if its labels came in a file, or its runs were deleted."""

    name: str
    labelled: int
    unlabelled: int
    runs: list[Run]
    warning: str


def list_judges(user: User, study: Study) -> list[JudgeStanding]:
    judging, runs_by_name = _judging(study), defaultdict(list)
    with user.read() as connection:
        for run in judge_runs(connection, study.id):
            runs_by_name[run.spec_as(JudgeSpec).name].append(run)
        counts = collected.model_tally(connection, study.id)
    items = list(judged_now(user, study).values())
    return [
        JudgeStanding(
            name=name,
            labelled=counts[name, True],
            unlabelled=counts[name, False],
            runs=runs_by_name[name],
            warning=judging.warning(name, study.design.judge(name), items, study.design),
        )
        for name in dict.fromkeys([*runs_by_name, *sorted(name for name, _ in counts)])
    ]


def find_judge(user: User, study: Study, name: str) -> JudgeStanding:
    return named({judge.name: judge for judge in list_judges(user, study)}, name, "judge")


def remove_judge(user: User, study: Study, name: str) -> bool:
    """Whether it had labels. Its runs go first, so that none adds a label afterwards."""
    user.must_own()
    judge = find_judge(user, study, name)

    def without_judge(design: Design) -> Design:
        others = {other: record for other, record in design.judges.items() if other != judge.name}
        design = design.changed(judges=others)
        return design.discarding(judge.name) if judge.labelled else design

    for run in judge.runs:
        delete_run(user, run)
    with user.write() as connection:
        studies.change_design(connection, study.id, without_judge)
        collected.drop_model_responses(connection, study.id, judge.name)
    return bool(judge.labelled)


def with_rest(user: User, study: Study) -> Study:
    """Copies into the study the links that its sample was drawn from and did not take."""
    with user.write() as connection:
        study = studies.lock(connection, study.id) or study
        if REST in study.sizes:
            return study
        sampled = {item.key for item in studies.read_items(connection, study.id, MAIN).values()}
    rest = [item for item in _population(user, study) if item.key not in sampled]
    for start in range(0, len(rest), CHUNK):
        with user.write() as connection:
            # An earlier try, or another tab, may have got this far.
            studies.lock(connection, study.id)
            if not studies.items_from(connection, study.id, REST, start, 1):
                chunk = rest[start : start + CHUNK]
                studies.add_items(connection, study.id, REST, start, chunk, k=0)
        user.database.let_others_write()
    with user.write() as connection:
        studies.change(connection, study.id, sizes=study.sizes | {REST: len(rest)})
        return studies.lock(connection, study.id) or study


def _population(user: User, study: Study) -> Iterator[Item]:
    design, judging = study.design, _judging(study)
    if not design.runs:
        if design.population > study.sizes[MAIN]:
            raise DisqError(
                f"{study.name} was opened before studies kept the rest of their file. Clone it "
                "with the file, or judge its sample alone."
            )
        return
    with user.read() as connection:
        by_name = {run.name: runs.find(connection, id=run.id) for run in design.runs}
        if gone := [name for name, stored in by_name.items() if not stored]:
            raise DisqError(
                f"The run of {gone[0]} has been deleted, and with it the links that {study.name} "
                "was drawn from. Judge its sample alone."
            )
        first, *others = (
            results.read_listed(connection, stored[0].id, "links") for stored in by_name.values()
        )
        # A run that was under way has gone on since.
        shared = sorted(set(first).intersection(*others))[: design.shared_pairs]
        for start in range(0, len(shared), _PAIRS_AT_ONCE):
            batch = shared[start : start + _PAIRS_AT_ONCE]
            answers = {
                name: [p.in_wording(0) for p in results.read(connection, stored[0], batch)]
                for name, stored in by_name.items()
            }
            yield from judging.population(answers, design)


def add_model_labels(
    user: User, study: Study, model: str, file: SourceFile, *, keep: bool = True
) -> tuple[int, int, int]:
    """How many it stored, and how many earlier ones it dropped, and changed."""
    user.must_own()
    model, labels = clean_name(model, "model"), _judging(study).read_file(file)
    ids = item_ids(user, study, MAIN)
    if beyond := [key for key in labels if key not in ids]:
        try:
            ids |= item_ids(user, with_rest(user, study), REST)
        except DisqError as error:
            raise DisqError(f"The item {beyond[0]!r} is not in the sample. {error}") from error
    values = {named(ids, key, "item"): value for key, value in labels.items()}
    with user.write() as connection:
        design = (studies.lock(connection, study.id) or study).design
        running = {run.spec_as(JudgeSpec).name for run in judge_runs(connection, study.id)}
        if model in running or design.judge(model):
            raise DisqError(f"{model} is a judge that ran here. Give these labels another name.")
        changed = sum(
            by_model[model]["label"] not in (None, values[n]["label"])
            for role in (MAIN, REST)
            for n, by_model in collected.read_model_responses(connection, study.id, role).items()
            if model in by_model and n in values
        )
        earlier = set() if keep else collected.drop_model_responses(connection, study.id, model)
        dropped = len(earlier - values.keys())
        if changed or dropped:
            design = design.discarding(model)
        collected.put_model_responses(connection, model, values)
        design = design.with_judge(model, JudgeRecord())
        studies.change(connection, study.id, design=design.record())
    return len(values), dropped, changed


def export_links(user: User, study: Study, ending: str, out: TextIO) -> None:
    """Every item that the sample was drawn from, with no more than a rater sees of it."""
    user.must_own()
    _judging(study)
    study, texts = with_rest(user, study), ("sentence1", "sentence2", "question", "answer")
    with user.read() as connection:
        records = [
            {"item": item.key, **{name: item.shown[name] for name in texts}}
            for role in (MAIN, REST)
            for item in studies.read_items(connection, study.id, role).values()
            if not item.is_foil
        ]
    write_rows(records, ending, out)


def set_epsilon(user: User, study: Study, epsilon: float) -> None:
    with user.write() as connection:
        design = with_epsilon(connection, studies.lock(connection, study.id) or study, epsilon)
        studies.change(connection, study.id, design=design.record())
