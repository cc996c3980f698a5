"""Letting a model find the answers of a dataset's anchor questions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from sqlalchemy import Connection

from db.store import datasets, runs
from db.store.database import Database
from db.store.datasets import Dataset
from db.store.outputs import predictions
from db.store.runs import FINDING, Run
from db.workflows.access import User
from db.workflows.data.datasets import dataset_material
from db.workflows.jobs.cache import CachedModel
from db.workflows.jobs.contract import Job, ModelRequest, Plan, Tell
from disq_core import __version__
from disq_core.corpus.records import question_record
from disq_core.dcqa.finder.answerability import answer_of
from disq_core.dcqa.finder.loading import DEFAULT_FINDER, load_finder
from disq_core.dcqa.finder.prompting import PromptedFinder
from disq_core.dcqa.finder.recipe import read_card
from disq_core.dcqa.finder.task import Case, Finder, Prediction, cases_of
from disq_core.dcqa.finder.training.data import among, articles_of
from disq_core.dcqa.material import FULL, Material
from disq_core.files.writing import write_rows
from disq_core.report.plain import plain


@dataclass(frozen=True, kw_only=True)
class FinderRequest(ModelRequest):
    """With no `condition`, a trained finder gets the one that it was trained under."""

    model: str = DEFAULT_FINDER
    condition: str | None = None
    cut: int | None = None

    def plan(self, user: User, dataset: Dataset) -> Plan:
        self.check(Finding.unit)
        model = self.model_name
        card = read_card(Path(model)) if Path(model).is_absolute() and not self.endpoint else None
        condition = self.condition or (card.condition if card else FULL)
        cases = cases_of(dataset_material(user, dataset), condition, self.cut)
        return Plan(
            job=FINDING,
            dataset_id=dataset.id,
            model=model,
            probe="finder",
            size=len(cases[: self.limit]),
            settings={"condition": condition, "cut": self.cut, "endpoint": None}
            | self.model_settings,
            device=self.device,
        )


def run_cases(connection: Connection, run: Run) -> list[Case]:
    """In the order of its predictions."""
    material = Material(
        origin="dataset",
        name=run.dataset,
        articles=datasets.read_articles(connection, run.dataset_id),
        questions=datasets.read_questions(connection, run.dataset_id),
    )
    return cases_of(material, run.settings["condition"], run.settings["cut"])[: run.size]


class Finding(Job):
    name, unit, fixed = FINDING, "question", ("revision", "dtype", "version", "files")
    reuses_finished, on_delete = True, "Its picks also leave the reports of studies."
    elsewhere = (
        "is an answer finder's, and this needs a probe's. For its figures, repeat its "
        "`disq answer`."
    )

    @staticmethod
    def load(run: Run | Plan, **how: Any) -> Finder:
        return load_finder(run.model, **how)

    @staticmethod
    def identity(model: Finder) -> dict[str, Any]:
        return dict(plain(model.info), version=__version__)

    @staticmethod
    def describe(run: Run) -> str:
        return f"answer finder, {run.settings['condition']}"

    @staticmethod
    def export(connection: Connection, run: Run, ending: str, out: TextIO) -> None:
        """A row for each question that is done."""
        cases, found = run_cases(connection, run), predictions.read(connection, run.id)
        origin = {"id": run.id, "model": run.model, **run.settings, **(run.provenance or {})}
        origin = {key: value for key, value in origin.items() if key not in ("seen", "tuned_on")}
        records = [
            question_record(case.question)
            | {"pick": answer_of(one, origin["threshold"]), "gold": plain(case.gold)}
            | plain(one)
            | {"run": origin}
            for case, one in zip(cases, found, strict=False)
        ]
        write_rows(records, ending, out, ("id", "pick"))

    def __init__(self, database: Database, run: Run, model: Finder) -> None:
        super().__init__(database, run, model)
        with database.read() as connection:
            self._cases, self._done = run_cases(connection, run), run.done
        if isinstance(model, PromptedFinder):
            self.cache = CachedModel(database, run, model.generator, self.provenance)
        self.provenance |= {"threshold": None, "seen": [], "tuned_on": []}
        if model.info.family == "trained" and (card := read_card(Path(model.info.name))):
            articles = articles_of(self._cases)
            seen = [article.id for article in among(articles, card.seen)]
            tuned = [article.id for article in among(articles, set(card.tuned_on))]
            self.provenance |= {"threshold": card.threshold, "seen": seen, "tuned_on": tuned}

    def pending(self, connection: Connection, limit: int) -> list[Case]:
        return self._cases[self._done : self._done + limit]

    def step(self, batch: list[Case], tell: Tell) -> tuple[list[Prediction], int]:
        problems = [case.problem for case in batch]
        if self.cache is None:
            return list(self.model.find(problems)), 0
        return self.cache.step(lambda model: PromptedFinder(model).find(problems))

    def commit(self, connection: Connection, batch: list[Case], found: Any) -> int:
        keyed = [(case.key, one) for case, one in zip(batch, found[0], strict=True)]
        predictions.add(connection, self.run.id, self._done, keyed)
        runs.count_reused(connection, self.run.id, found[1])
        self._done += len(batch)
        return len(batch)
