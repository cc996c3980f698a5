"""Training an answer finder on stored datasets: one stage, in a worker or in this process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TextIO

from sqlalchemy import Connection

from db.store import runs
from db.store.database import Database
from db.store.datasets import Dataset
from db.store.runs import TRAINING, Run
from db.workflows.access import User, local_owner
from db.workflows.data.datasets import named_material
from db.workflows.jobs.contract import Job, ModelRequest, Plan, Tell
from disq_core.dcqa.finder.evaluation import Evaluation, System, evaluate
from disq_core.dcqa.finder.recipe import Card, Recipe, Reporter, check_folder, read_card
from disq_core.dcqa.finder.task import NEXT_SENTENCE
from disq_core.dcqa.finder.training.data import HOLD_OUT, TrainingData, articles_of, plan_stage
from disq_core.errors import DisqError
from disq_core.files.writing import write_rows
from disq_core.report.plain import plain
from disq_core.report.table import Share, cell_text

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
        found, last = list(self.data.notes), self.card.stages[-1]
        if self.card.threshold is not None:
            found.append(
                "The threshold was tuned on these questions, so their F1 is too high for a paper."
            )
        elif last["unanswerable"] or last["cut"]:
            found.append(
                "No threshold was tuned: that takes validation questions with and without an "
                "answer."
            )
        return found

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


@dataclass(frozen=True, kw_only=True)
class TrainingRequest:
    """`validation` names a dataset, or is a share of the articles."""

    datasets: Sequence[str]
    recipe: Recipe
    folder: Path
    validation: str | float = HOLD_OUT
    tests: Sequence[str] = ()
    drop_overlap: bool = False
    device: str | None = None

    def plan(self, user: User, dataset: Dataset) -> Plan:
        """The run is listed under `dataset`, the first of `datasets`."""
        base = ModelRequest(model=self.recipe.base)
        base.check(Training.unit)
        settings = plain(replace(self, recipe=replace(self.recipe, base=base.model_name)))
        settings["folder"], device = str(self.folder.resolve()), settings.pop("device")
        settings["digests"] = self.prepare(user, twin=settings)[1].digests()
        return Plan(
            job=TRAINING,
            dataset_id=dataset.id,
            model=base.model_name,
            probe="training",
            size=1,
            settings=settings,
            device=device,
        )

    def prepare(self, user: User, *, twin: Any = None) -> tuple[Any, TrainingData]:
        """The base model's files and the questions. Only a `twin` may be at work in the folder."""
        from disq_core.models.files import locate

        with user.read() as connection:
            for run in runs.find(connection, job=TRAINING):
                same = run.settings["folder"] == str(self.folder.resolve())
                if same and run.active and not (twin and twin.items() <= run.settings.items()):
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
        systems = {
            AFTER: System(predictions=trained.after, threshold=trained.card.threshold),
            BEFORE: System(predictions=trained.before),
        }
        evaluation = (
            evaluate(data.validation, systems, self.recipe.seed) if data.validation else None
        )
        return Stage(folder=self.folder, data=data, card=trained.card, evaluation=evaluation)


class Training(Job):
    """Its one step is the whole stage, which goes on from the checkpoints in its folder."""

    name, unit, fixed = TRAINING, "stage", ("revision",)
    elsewhere = "is a training, and this needs a probe's. For its figures, use `disq export run`."
    on_delete = "Its folder stays, with the finder or the checkpoints in it."

    @staticmethod
    def load(run: Run | Plan, **how: Any) -> Any:
        from disq_core.models.files import locate

        base = locate(run.model, how["revision"])
        base.download(how["on_progress"])
        return base

    @staticmethod
    def identity(model: Any) -> dict[str, Any]:
        return {"name": model.name, "revision": model.revision}

    @staticmethod
    def describe(run: Run) -> str:
        return f"training into {run.settings['folder']}"

    @staticmethod
    def export(connection: Connection, run: Run, ending: str, out: TextIO) -> None:
        if not (result := (run.provenance or {}).get("result")):
            raise DisqError(f"Run {run.id} has no figures: a training stores them as it ends.")
        write_rows([result | {"warnings": run.warnings}], ending, out)

    def __init__(self, database: Database, run: Run, model: Any) -> None:
        super().__init__(database, run, model)
        rest = dict(run.settings)
        recipe, folder = rest.pop("recipe"), Path(rest.pop("folder"))
        self._digests, rest["device"] = rest.pop("digests"), run.device
        self._request = TrainingRequest(**rest, recipe=Recipe(**recipe), folder=folder)
        card = read_card(folder) if run.provenance and not run.done else None
        own = recipe | {"window": recipe["window"] or (card and card.window)}
        if card and (own | {"digest": self._digests[0]}).items() <= card.stages[-1].items():
            self.outcome = "Trained, but stopped before its held-out figures were stored"
        self._owner = local_owner(database)

    def pending(self, connection: Connection, limit: int) -> list[TrainingRequest]:
        if self.outcome:
            runs.change(connection, self.run.id, done=1)
        return [] if self.outcome or self.run.done else [self._request]

    def step(self, batch: list[TrainingRequest], tell: Tell) -> Stage | None:
        def report(title: str, done: int, total: int, loss: float | None) -> bool:
            text = f"{title}: {done:,} of {total:,}" + (f", loss {loss:.2f}" if loss else "")
            return tell(text, done / total)

        _, data = batch[0].prepare(self._owner, twin=self.run.settings)
        if data.digests() != self._digests:
            raise DisqError("Its datasets have changed since it was queued. Start a new training.")
        return batch[0].train(self.model, data, report)

    def commit(self, connection: Connection, batch: Any, found: Stage | None) -> int:
        if found is None:
            return 0
        self.outcome, asked = "Trained, with nothing held out", len(found.data.training)
        if found.evaluation:
            systems = found.evaluation.systems.items()
            shares = (f"{cell_text(Share(one.accuracy))} {name}" for name, one in systems)
            self.outcome = f"Held-out accuracy: {'; '.join(shares)}"
        self.outcome = " · ".join([self.outcome, *found.warnings])
        provenance = self.provenance | {"result": found.record(), "warnings": found.warnings}
        runs.change(connection, self.run.id, done=1, questions=asked, provenance=provenance)
        return asked
