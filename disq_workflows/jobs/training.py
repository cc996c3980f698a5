"""Training an answer finder on stored datasets: one stage, in a worker or in this process."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TextIO

from sqlalchemy import Connection

from db import properties, runs
from db.database import Database
from db.datasets import Dataset
from db.runs import TRAINING, Run
from disq_core import __version__
from disq_core.dcqa.finder.evaluation import Evaluation, System, evaluate
from disq_core.dcqa.finder.recipe import Card, Recipe, Reporter, check_folder, read_card
from disq_core.dcqa.finder.task import NEXT_SENTENCE
from disq_core.dcqa.finder.training.data import HOLD_OUT, TrainingData, articles_of, plan_stage
from disq_core.errors import DisqError
from disq_core.files.writing import write_rows
from disq_core.models.contract import FINDER_CARD
from disq_core.models.spec import ModelSpec, Provenance
from disq_core.report.plain import plain
from disq_core.report.table import Share, cell_text
from disq_workflows.access import User, local_owner
from disq_workflows.datasets import find_dataset, named_material
from disq_workflows.jobs.contract import Job, Plan, Tell

BEFORE, AFTER = "before training", "after training"


@dataclass(frozen=True, kw_only=True)
class Stage:
    """`evaluation` is on the validation questions, and None if there were none."""

    folder: Path
    data: TrainingData
    card: Card
    evaluation: Evaluation | None

    @property
    def warnings(self) -> list[str]:
        warnings, last = list(self.data.notes), self.card.stages[-1]
        if self.card.threshold is None and (last["unanswerable"] or last["cut"]):
            warnings.append(
                "No threshold was tuned: that takes validation questions with and without an "
                "answer."
            )
        return warnings

    def record(self) -> dict[str, Any]:
        """The keys are public."""
        record = {
            "folder": str(self.folder),
            "questions": len(self.data.training),
            "articles": len(articles_of(self.data.training)),
            "validation_articles": [article.id for article in articles_of(self.data.validation)],
            "threshold": self.card.threshold,
            "stages": list(self.card.stages),
        }
        if self.evaluation is None:
            return record
        keys = {"accuracy": AFTER, "before": BEFORE, "baseline": NEXT_SENTENCE}
        record |= {key: self.evaluation.systems[name].accuracy for key, name in keys.items()}
        return dict(plain(record), **plain(self.evaluation))


class TrainingSpec(ModelSpec):
    """Its `model` is the recipe's base. `validation` names a dataset, or is a share of articles.

    `digests` are those of its questions when it was queued.
    """

    datasets: list[str]
    recipe: Recipe
    folder: Path
    validation: str | float = HOLD_OUT
    tests: list[str] = []
    drop_overlap: bool = False
    digests: list[str] = []

    @classmethod
    def restored(cls, settings: Mapping[str, Any], **columns: Any) -> Self:
        parsed = {"recipe": Recipe(**settings["recipe"]), "folder": Path(settings["folder"])}
        return super().restored({**settings, **parsed}, **columns)

    def prepare(self, user: User, *, may_be_queued: bool = False) -> tuple[Any, TrainingData]:
        """The base model's files and the questions. No other training may work in the folder."""
        from disq_core.models.files import locate

        with user.read() as connection:
            for run in runs.find(connection, job=TRAINING):
                other = run.spec_as(TrainingSpec)
                same = other.settings() | {"digests": []} == self.settings() | {"digests": []}
                in_use = run.active and other.folder == self.folder.resolve()
                if in_use and not (may_be_queued and same):
                    raise DisqError(
                        f"Run {run.id} is training into {self.folder}. Choose another folder, or "
                        f"stop it with `disq jobs --cancel {run.id}`."
                    )
        sources = [named_material(user, name) for name in dict.fromkeys(self.datasets)]
        apart, held = [named_material(user, name) for name in self.tests], self.validation
        checked = named_material(user, held) if isinstance(held, str) else held
        base = locate(self.recipe.base)
        earlier = read_card(base.folder)
        data = plan_stage(
            sources,
            self.recipe,
            validation=checked,
            tests=apart,
            drop_overlap=self.drop_overlap,
            seen_before=earlier.seen if earlier else (),
        )
        check_folder(self.folder)
        return base, data

    def train(self, base: Any, data: TrainingData, report: Reporter) -> Stage | None:
        """None if `report` asked for a pause, and in all but one of several processes."""
        # Only now, so that a mistake in the request is told without waiting for torch.
        from disq_core.dcqa.finder.training.trainer import train

        trained = train(base, data, self.recipe, self.folder, device=self.device, report=report)
        if trained is None:
            return None
        # The threshold was tuned on these questions, so only those with an answer are scored.
        answered = [number for number, case in enumerate(data.validation) if case.gold]
        systems = {
            name: System(predictions=[predictions[number] for number in answered])
            for name, predictions in ((AFTER, trained.after), (BEFORE, trained.before))
        }
        cases = [data.validation[number] for number in answered]
        evaluation = evaluate(cases, systems, self.recipe.seed) if cases else None
        return Stage(folder=self.folder, data=data, card=trained.card, evaluation=evaluation)


def _trained(connection: Connection) -> list[str]:
    return list(json.loads(properties.get(connection, properties.TRAINED) or "[]"))


def remember_finder(user: User, folder: Path) -> None:
    """So that the app offers it, though a training in a command leaves no run."""
    with user.write() as connection:
        folders = dict.fromkeys([str(folder.resolve()), *_trained(connection)])
        properties.put(connection, properties.TRAINED, json.dumps(list(folders)))


def trained_finders(user: User) -> list[str]:
    """The folders that still hold one."""
    with user.read(private=True) as connection:
        queued = [run.settings["folder"] for run in runs.find(connection, job=TRAINING, done=1)]
        folders = [*_trained(connection), *queued]
    return [folder for folder in folders if Path(folder, FINDER_CARD).is_file()]


class TrainingJob(Job):
    """Its one step is the whole stage, which goes on from the checkpoints in its folder."""

    name, spec_class, unit, fixed = TRAINING, TrainingSpec, "stage", ("revision",)
    elsewhere = "is a training, and this needs a probe's. For its figures, use `disq export run`."
    on_delete = "Its folder stays, with the finder or the checkpoints in it."

    @staticmethod
    def plan(user: User, dataset: Dataset, spec: TrainingSpec) -> Plan:
        """The run is listed under `dataset`, the first of the spec's."""

        def pinned(name: str) -> str:
            """So that a correction does not change a training that waits."""
            return find_dataset(user, name).pinned

        validation = spec.validation
        spec = spec.changed(
            recipe=spec.recipe.changed(base=spec.model),
            folder=spec.folder.resolve(),
            datasets=list(map(pinned, spec.datasets)),
            tests=list(map(pinned, spec.tests)),
            validation=pinned(validation) if isinstance(validation, str) else validation,
        )
        spec = spec.changed(digests=spec.prepare(user, may_be_queued=True)[1].digests())
        return Plan(job=TRAINING, dataset_id=dataset.id, spec=spec, probe="training", size=1)

    @classmethod
    def load(cls, spec: TrainingSpec, **how: Any) -> Any:
        from disq_core.models.files import locate

        base = locate(spec.model, how.get("revision"))
        base.download(how["on_progress"])
        return base

    @staticmethod
    def identity(model: Any) -> Provenance:
        return Provenance(name=model.name, revision=model.revision, version=__version__)

    @staticmethod
    def describe(run: Run) -> str:
        return f"training into {run.spec_as(TrainingSpec).folder}"

    @staticmethod
    def export(connection: Connection, run: Run, ending: str, out: TextIO) -> None:
        if not (result := run.provenance.result):
            raise DisqError(f"Run {run.id} has no figures: a training stores them as it ends.")
        write_rows([result | {"warnings": run.warnings}], ending, out)

    def __init__(self, database: Database, run: Run, model: Any) -> None:
        super().__init__(database, run, model)
        self._spec = spec = run.spec_as(TrainingSpec)
        card = read_card(spec.folder) if run.provenance and not run.done else None
        stage = dict(spec.recipe) | {"window": spec.recipe.window or (card and card.window)}
        if card and (stage | {"digest": spec.digests[0]}).items() <= card.stages[-1].items():
            self.outcome = "Trained, but stopped before its held-out figures were stored"
        self._owner = local_owner(database)

    def pending(self, connection: Connection, limit: int) -> list[TrainingSpec]:
        if self.outcome:
            runs.change(connection, self.run.id, done=1)
        return [] if self.outcome or self.run.done else [self._spec]

    def work(self, batch: list[TrainingSpec], model: Any, tell: Tell) -> Stage | None:
        def report(title: str, done: int, total: int, loss: float | None) -> bool:
            text = f"{title}: {done:,} of {total:,}" + (f", loss {loss:.2f}" if loss else "")
            return tell(text, done / total)

        _, data = batch[0].prepare(self._owner, may_be_queued=True)
        if data.digests() != self._spec.digests:
            raise DisqError("Its datasets have changed since it was queued. Start a new training.")
        return batch[0].train(model, data, report)

    def commit(self, connection: Connection, batch: Any, stage: Stage | None) -> int:
        if stage is None:
            return 0
        self.outcome, asked = "Trained, with nothing held out", len(stage.data.training)
        if stage.evaluation:
            systems = stage.evaluation.systems.items()
            shares = (f"{cell_text(Share(system.accuracy))} {name}" for name, system in systems)
            self.outcome = f"Held-out accuracy: {'; '.join(shares)}"
        self.outcome = " · ".join([self.outcome, *stage.warnings])
        provenance = self.provenance.changed(result=stage.record(), warnings=stage.warnings)
        runs.set_provenance(connection, self.run.id, provenance)
        runs.change(connection, self.run.id, done=1, questions=asked)
        return asked
