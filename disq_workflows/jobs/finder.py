"""Letting a model find the answers of a dataset's anchor questions."""

from pathlib import Path
from typing import Any, TextIO

from sqlalchemy import Connection

from db import datasets
from db.database import Database
from db.datasets import Dataset
from db.outputs import predictions
from db.runs import FINDER, Run
from disq_core.corpus.records import question_record
from disq_core.dcqa.finder.evaluation import answer_of
from disq_core.dcqa.finder.loading import DEFAULT_FINDER, load_finder
from disq_core.dcqa.finder.prompting import PromptedFinder
from disq_core.dcqa.finder.recipe import read_card
from disq_core.dcqa.finder.task import Case, Finder, Prediction, cases_of
from disq_core.dcqa.finder.training.data import among, articles_of
from disq_core.dcqa.material import FULL, Material
from disq_core.files.writing import write_rows
from disq_core.models.spec import ModelSpec
from disq_core.report.plain import plain
from disq_workflows.access import User
from disq_workflows.datasets import dataset_material
from disq_workflows.jobs.cache import CachedModel
from disq_workflows.jobs.contract import Job, Plan, Tell


class FinderSpec(ModelSpec):
    """With no `condition`, a trained finder gets the one that it was trained under."""

    model: str = DEFAULT_FINDER
    condition: str | None = None
    cut: int | None = None


def run_cases(connection: Connection, run: Run) -> list[Case]:
    """In the order of its predictions."""
    material = Material(
        origin="dataset",
        name=run.dataset,
        articles=datasets.read_articles(connection, run.dataset_id),
        questions=datasets.read_questions(connection, run.dataset_id),
    )
    spec = run.spec_as(FinderSpec)
    return cases_of(material, spec.condition or FULL, spec.cut)[: run.size]


class FinderJob(Job):
    name, spec_class, unit = FINDER, FinderSpec, "question"
    fixed = ("revision", "dtype", "version", "files")
    reuses_finished, on_delete = True, "Its picks also leave the reports of studies."
    elsewhere = (
        "is an answer finder's, and this needs a probe's. For its figures, repeat its "
        "`disq answer`."
    )

    @staticmethod
    def plan(user: User, dataset: Dataset, spec: FinderSpec) -> Plan:
        is_folder = Path(spec.model).is_absolute() and not spec.endpoint
        card = read_card(Path(spec.model)) if is_folder else None
        condition = spec.condition or (card.condition if card else FULL)
        cases = cases_of(dataset_material(user, dataset), condition, spec.cut)
        spec, size = spec.changed(condition=condition), len(cases[: spec.limit])
        return Plan(job=FINDER, dataset_id=dataset.id, spec=spec, probe="finder", size=size)

    @classmethod
    def load(cls, spec: FinderSpec, **how: Any) -> Finder:
        return load_finder(spec.model, **spec.loading(), **how)

    @staticmethod
    def describe(run: Run) -> str:
        return f"answer finder, {run.spec_as(FinderSpec).condition}"

    @staticmethod
    def export(connection: Connection, run: Run, ending: str, out: TextIO) -> None:
        """A row for each question that is done."""
        cases, predicted = run_cases(connection, run), predictions.read(connection, run.id)
        origin = {"id": run.id, "model": run.model, "endpoint": None, **run.settings}
        origin |= run.provenance.record()
        origin = {key: value for key, value in origin.items() if key not in ("seen", "tuned_on")}
        records = [
            question_record(case.question)
            | {"pick": answer_of(prediction, run.provenance.threshold), "gold": plain(case.gold)}
            | plain(prediction)
            | {"run": origin}
            for case, prediction in zip(cases, predicted, strict=False)
        ]
        write_rows(records, ending, out, ("id", "pick"))

    def __init__(self, database: Database, run: Run, model: Finder) -> None:
        super().__init__(database, run, model)
        with database.read() as connection:
            self._cases, self._done = run_cases(connection, run), run.done
        if isinstance(model, PromptedFinder):
            self.cache = CachedModel(database, run, model.generator, self.provenance)
        threshold, seen, tuned = None, list[str](), list[str]()
        if model.info.family == "trained" and (card := read_card(Path(model.info.name))):
            articles = articles_of(self._cases)
            seen = [article.id for article in among(articles, card.seen)]
            tuned = [article.id for article in among(articles, set(card.tuned_on))]
            threshold = card.threshold
        self.provenance = self.provenance.changed(threshold=threshold, seen=seen, tuned_on=tuned)

    def pending(self, connection: Connection, limit: int) -> list[Case]:
        return self._cases[self._done : self._done + limit]

    def work(self, batch: list[Case], model: Any, tell: Tell) -> list[Prediction]:
        finder: Finder = PromptedFinder(model) if self.cache else model
        return finder.find([case.problem for case in batch])

    def commit(self, connection: Connection, batch: list[Case], predicted: list[Prediction]) -> int:
        keyed = list(zip((case.key for case in batch), predicted, strict=True))
        predictions.add(connection, self.run.id, self._done, keyed)
        self._done += len(batch)
        return len(batch)
