"""Letting a model label a study's items, as a rater would."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, TextIO

from pydantic import Field
from sqlalchemy import Connection

from db import runs, studies
from db.database import Database
from db.datasets import Dataset
from db.rating import collected
from db.runs import JUDGING, Run
from db.studies import MAIN, REST, Study
from disq_core.errors import DisqError
from disq_core.files.writing import write_rows
from disq_core.models.loading import CHOOSING
from disq_core.models.spec import ModelSpec
from disq_core.studies.contract import Briefing
from disq_core.studies.items import Item, JudgeRecord, Value
from disq_workflows.access import User
from disq_workflows.jobs.cache import CachedModel
from disq_workflows.jobs.contract import Job, Plan, Tell


class JudgeSpec(ModelSpec):
    """`study` is the study's name, and `name` the judge's, under which its labels are stored.

    With `everything`, the study's rest must be stored, and is judged after its sample.
    """

    study_id: int
    study: str
    name: str = ""
    everything: bool = Field(False, exclude=True)


def judge_runs(connection: Connection, study_id: int) -> list[Run]:
    judging = runs.find(connection, job=JUDGING)
    return [run for run in judging if run.spec_as(JudgeSpec).study_id == study_id]


def _study(connection: Connection, spec: JudgeSpec) -> Study:
    if study := studies.find(connection, spec.study_id):
        return study
    raise DisqError(f"The study {spec.study} has been deleted.")


def _name(connection: Connection, spec: JudgeSpec, weights: Mapping[str, Any]) -> str:
    """A name holds one judge's labels: a mix of two would make the corrected shares wrong.

    So the same weights under the same options go on under theirs, unless they are asked afresh.
    """
    earlier = {
        run.spec_as(JudgeSpec).name: run for run in judge_runs(connection, spec.study_id)[::-1]
    }
    known = {
        name: JudgeRecord(model=run.model, settings=run.settings) for name, run in earlier.items()
    }
    known |= _study(connection, spec).design.judges
    unfinished = {name for name, run in earlier.items() if run.spec.fresh and run.done < run.size}
    alike = [
        name
        for name, judge in known.items()
        if judge.model == spec.model
        and spec.runs_like(ModelSpec.restored(judge.settings, model=spec.model))
        and _same_weights(judge, weights)
        and (name in unfinished or not spec.fresh)
    ]
    taken = {*collected.model_names(connection, spec.study_id), *known}
    short = PurePath(spec.model).name or spec.model
    names = [short, *(f"{short} ({n})" for n in range(2, len(taken) + 2))]
    newest = max(alike, key=lambda name: (len(name), name), default=None)
    return newest or next(name for name in names if name not in taken)


def _same_weights(judge: JudgeRecord, weights: Mapping[str, Any]) -> bool:
    """As far as is known: only a model that has been loaded says what they are."""
    known = judge.record()
    return all(known[key] == weights[key] for key in {*JudgingJob.fixed} & {*known} & {*weights})


class JudgingJob(Job):
    name, spec_class, unit, overlaps = JUDGING, JudgeSpec, "item", True
    capability, fixed = CHOOSING, ("revision", "dtype", "files")
    elsewhere = "judged a study, and this needs a probe's. Its figures are in the study's report."
    on_delete = "Its labels stay with the study."

    @staticmethod
    def plan(user: User, dataset: Dataset, spec: JudgeSpec) -> Plan:
        with user.read(private=True) as connection:
            study, name = _study(connection, spec), _name(connection, spec, {})
        size = study.sizes[MAIN] + (study.sizes[REST] if spec.everything else 0)
        spec = spec.changed(name=name)
        return Plan(job=JUDGING, dataset_id=dataset.id, spec=spec, probe="judge", size=size)

    @staticmethod
    def describe(run: Run) -> str:
        return ", ".join(filter(None, ["a study's judge", run.endpoint]))

    @staticmethod
    def export(connection: Connection, run: Run, ending: str, out: TextIO) -> None:
        spec, records = run.spec_as(JudgeSpec), []
        study_id, name = spec.study_id, spec.name
        for role in (MAIN, REST):
            by_item = collected.read_model_responses(connection, study_id, role)
            for item_id, item in studies.read_items(connection, study_id, role).items():
                if value := by_item.get(item_id, {}).get(name):
                    records.append(
                        {"item": item.key, "model": name, **value, "sampled": role == MAIN}
                    )
        write_rows(records, ending, out, ("item", "model", "label"))

    def __init__(self, database: Database, run: Run, model: Any) -> None:
        super().__init__(database, run, model)
        self._spec, self._taken, self._done = run.spec_as(JudgeSpec), run.done, run.done
        with database.read() as connection:
            self._study = _study(connection, self._spec)
        assert self._study.contract.judging
        self._judging = self._study.contract.judging
        self._briefing = Briefing(self._study.settings.instructions, self._study.examples)
        self.cache = CachedModel(database, run, model, self.provenance)

    def resume(self, connection: Connection) -> None:
        study, weights = studies.lock(connection, self._study.id), self.provenance.record()
        if study and not _same_weights(study.design.judge(self._spec.name), weights):
            self._spec = self._spec.model_copy(
                update={"name": _name(connection, self._spec, weights)}
            )
            runs.change(connection, self.run.id, settings=self._spec.settings())
        judge = JudgeRecord(
            **weights,
            model=self.run.model,
            settings=self._spec.settings(),
            wording=self._judging.wording(self._briefing, self.provenance.family),
        )
        studies.change_design(
            connection, self._study.id, lambda design: design.with_judge(self._spec.name, judge)
        )

    def pending(self, connection: Connection, limit: int) -> dict[int, Item]:
        sampled, limit = self._study.sizes[MAIN], min(limit, self.run.size - self._taken)
        role = MAIN if self._taken < sampled else REST
        start = self._taken if role == MAIN else self._taken - sampled
        batch = studies.items_from(connection, self._study.id, role, start, limit)
        self._taken += len(batch)
        return batch

    def work(self, batch: dict[int, Item], model: Any, tell: Tell) -> list[Value]:
        return self._judging.ask(self._briefing, [item.shown for item in batch.values()], model)

    def commit(self, connection: Connection, batch: dict[int, Item], values: list[Value]) -> int:
        by_item = dict(zip(batch, values, strict=True))
        collected.put_model_responses(connection, self._spec.name, by_item)
        self._done += len(batch)
        runs.change(connection, self.run.id, done=self._done, questions=self._done)
        return len(batch)
