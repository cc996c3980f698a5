"""Letting a model label a study's items, as a rater would."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, TextIO

from sqlalchemy import Connection

from db.store import runs, studies
from db.store.database import Database
from db.store.datasets import Dataset
from db.store.rating import collected
from db.store.runs import JUDGING, Run
from db.store.studies import MAIN, REST, Study
from db.workflows.access import User
from db.workflows.jobs.cache import FRESH, CachedModel
from db.workflows.jobs.contract import MODEL_OPTIONS, Job, ModelRequest, Plan, Tell
from disq_core.errors import DisqError
from disq_core.files.writing import write_rows
from disq_core.models.loading import CHOOSING, load_model
from disq_core.report.plain import plain
from disq_core.studies.contract import Briefing
from disq_core.studies.items import Item, Value


@dataclass(frozen=True, kw_only=True)
class JudgeRequest(ModelRequest):
    """With `everything`, the study's rest must be stored, and is judged after its sample."""

    study: Study
    everything: bool = False

    def plan(self, user: User, dataset: Dataset) -> Plan:
        self.check(JudgingJob.unit)
        study, own = self.study, self.model_settings
        with user.read(private=True) as connection:
            name = _name(connection, study.id, {"model": self.model_name, "settings": own})
        return Plan(
            job=JUDGING,
            dataset_id=dataset.id,
            model=self.model_name,
            probe="judge",
            size=study.sizes[MAIN] + (study.sizes[REST] if self.everything else 0),
            settings={"study_id": study.id, "study": study.name, "name": name} | own,
            device=self.device,
        )


def judge_runs(connection: Connection, study_id: int) -> list[Run]:
    return [
        run for run in runs.find(connection, job=JUDGING) if run.settings["study_id"] == study_id
    ]


def _name(connection: Connection, study_id: int, made: Mapping[str, Any]) -> str:
    """A name holds one judge's labels: a mix of two would make the corrected shares wrong.

    So the same weights under the same options go on under theirs, unless they are asked afresh.
    """
    own = judge_runs(connection, study_id)
    design = next((s.design for s in studies.visible(connection) if s.id == study_id), {})
    known: dict[str, Any] = {
        r.settings["name"]: {"model": r.model, "settings": r.settings} for r in own
    }
    known |= design.get("judges", {})
    unfinished = {r.settings["name"] for r in own if r.settings.get(FRESH) and r.done < r.size}
    alike = [
        name
        for name, other in known.items()
        if other.get("model") == made["model"]
        and all(other["settings"].get(k) == made["settings"].get(k) for k in MODEL_OPTIONS)
        and _same_weights(other, made)
        and (name in unfinished or not made["settings"].get(FRESH))
    ]
    taken = {*collected.model_names(connection, study_id), *known}
    short = PurePath(made["model"]).name or made["model"]
    names = [short, *(f"{short} ({n})" for n in range(2, len(taken) + 2))]
    newest = max(alike, key=lambda name: (len(name), name), default=None)
    return newest or next(name for name in names if name not in taken)


def _same_weights(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """As far as is known: only a model that has been loaded says what they are."""
    return all(one[k] == other[k] for k in JudgingJob.fixed if k in one and k in other)


class JudgingJob(Job):
    name, unit, fixed, overlaps = JUDGING, "item", ("revision", "dtype", "files"), True
    elsewhere = "judged a study, and this needs a probe's. Its figures are in the study's report."
    on_delete = "Its labels stay with the study."

    @staticmethod
    def load(run: Run | Plan, **how: Any) -> Any:
        return load_model(run.model, CHOOSING, **how)

    @staticmethod
    def identity(model: Any) -> dict[str, Any]:
        return dict(plain(model.info))

    @staticmethod
    def describe(run: Run) -> str:
        return ", ".join(filter(None, ["a study's judge", run.endpoint]))

    @staticmethod
    def export(connection: Connection, run: Run, ending: str, out: TextIO) -> None:
        study_id, name, records = run.settings["study_id"], run.settings["name"], []
        for role in (MAIN, REST):
            said = collected.read_model_responses(connection, study_id, role)
            for item_id, item in studies.read_items(connection, study_id, role).items():
                if value := said.get(item_id, {}).get(name):
                    records.append(
                        {"item": item.key, "model": name, **value, "sampled": role == MAIN}
                    )
        write_rows(records, ending, out, ("item", "model", "label"))

    def __init__(self, database: Database, run: Run, model: Any) -> None:
        super().__init__(database, run, model)
        with database.read() as connection:
            found = [s for s in studies.visible(connection) if s.id == run.settings["study_id"]]
        if not found:
            raise DisqError(f"The study {run.dataset} has been deleted.")
        self._study, self._taken, self._done = found[0], run.done, run.done
        self._briefing = Briefing(self._study.settings.instructions, self._study.examples)
        self.cache = CachedModel(database, run, model, self.provenance)

    def resume(self, connection: Connection) -> None:
        judging = self._study.own_kind.judging
        assert judging
        made: dict[str, Any] = self.provenance | {
            "model": self.run.model,
            "settings": self.run.settings,
            "wording": judging.wording(self._briefing, self.provenance["family"]),
        }
        study, name = studies.lock(connection, self._study.id), self.run.settings["name"]
        if study and not _same_weights(study.design.get("judges", {}).get(name, {}), made):
            name = _name(connection, study.id, made)
            made["settings"] = self.run.settings | {"name": name}
            self.run = replace(self.run, settings=made["settings"])
            runs.change(connection, self.run.id, settings=self.run.settings)
        studies.add_to_design(connection, self._study.id, judges={name: made})

    def pending(self, connection: Connection, limit: int) -> dict[int, Item]:
        sampled, limit = self._study.sizes[MAIN], min(limit, self.run.size - self._taken)
        role, start = (
            (MAIN, self._taken) if self._taken < sampled else (REST, self._taken - sampled)
        )
        batch = studies.items_from(connection, self._study.id, role, start, limit)
        self._taken += len(batch)
        return batch

    def step(self, batch: dict[int, Item], tell: Tell) -> tuple[list[Value], int]:
        judging = self._study.own_kind.judging
        assert self.cache and judging
        shown = [item.shown for item in batch.values()]
        return self.cache.step(lambda model: judging.ask(self._briefing, shown, model))

    def commit(self, connection: Connection, batch: dict[int, Item], found: Any) -> int:
        values, reused = found
        name = self.run.settings["name"]
        collected.put_model_responses(connection, name, dict(zip(batch, values, strict=True)))
        self._done += len(batch)
        runs.change(connection, self.run.id, done=self._done, questions=self._done)
        runs.count_reused(connection, self.run.id, reused)
        return len(batch)
