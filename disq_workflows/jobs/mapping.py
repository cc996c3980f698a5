"""Letting a model map a dataset's articles, sentence by sentence."""

from typing import Any, ClassVar, TextIO

from sqlalchemy import Connection

from db import datasets, runs
from db.database import Database
from db.datasets import Dataset
from db.outputs import anchorings
from db.runs import MAPPING, Run
from disq_core.corpus.article import Article
from disq_core.errors import DisqError
from disq_core.files.writing import write_rows
from disq_core.models.loading import load_model
from disq_core.texts.maps import TextMap, text_map
from disq_core.texts.reading import MapSpec, Place, check_length, places_in
from disq_core.texts.ties import Anchoring, equipped, tie_sentences
from disq_workflows.access import User
from disq_workflows.data.datasets import dataset_material, find_article
from disq_workflows.jobs.cache import CachedModel
from disq_workflows.jobs.contract import Job, Plan, Tell


def run_articles(connection: Connection, run: Run) -> list[Article]:
    """Those that it is to read, in order."""
    wanted, left, articles = run.settings["article"], run.size, []
    for article in datasets.read_articles(connection, run.dataset_id):
        if wanted in (None, article.id) and article.sentences and left > 0:
            articles.append(article)
            left -= len(article.sentences)
    return articles


def run_maps(connection: Connection, run: Run, only: str | None = None) -> list[TextMap]:
    """As far as the run has come; with `only`, of that article alone."""
    found = anchorings.read(connection, run.id, only)
    is_alone = datasets.count_articles(connection, run.dataset_id) == 1
    return [
        text_map(
            article,
            found[article.id],
            run.dataset if is_alone else f"{article.id} ({run.dataset})",
            run.short_model,
        )
        for article in run_articles(connection, run)
        if only in (None, article.id)
    ]


class MappingJob(Job):
    name, unit, reuses_finished = MAPPING, "sentence", True
    spec_class: ClassVar[type[MapSpec]] = MapSpec
    fixed = ("revision", "dtype", "version", "files", "graded")
    elsewhere = "drew maps, and this needs a probe's. To see them, repeat its `disq map`."
    on_delete = "Its maps go with it."

    @staticmethod
    def plan(user: User, dataset: Dataset, spec: Any) -> Plan:
        material = dataset_material(user, dataset)
        articles = material.articles[: spec.limit]
        if spec.article is not None:
            articles = [find_article(material, spec.article)]
            spec = spec.changed(article=articles[0].id)
        if not (size := sum(len(check_length(article).sentences) for article in articles)):
            raise DisqError(f"{dataset.title} was imported without the text of its articles.")
        return Plan(job=MAPPING, dataset_id=dataset.id, spec=spec, probe="map", size=size)

    @staticmethod
    def load(spec: MapSpec, **how: Any) -> Any:
        return load_model(spec.model, **spec.loading(), **how)

    @staticmethod
    def describe(run: Run) -> str:
        return f"map of {run.settings['article'] or 'every article'}"

    @staticmethod
    def export(connection: Connection, run: Run, ending: str, out: TextIO) -> None:
        """A row for each sentence."""
        records = [
            {"article": mapped.id, **vars(sentence), "model": run.model}
            for mapped in run_maps(connection, run)
            for sentence in mapped.sentences
        ]
        write_rows(records, ending, out)

    def __init__(self, database: Database, run: Run, model: Any) -> None:
        super().__init__(database, run, equipped(model))
        self.cache, self._done = CachedModel(database, run, self.model, self.provenance), run.done
        with database.read() as connection:
            self.articles = run_articles(connection, run)
        self._places = [place for each in self.articles for place in places_in(each, self.reach())]

    def reach(self) -> int:
        return int(self.run.settings["window"])

    def read(self, places: list[Place], model: Any) -> list[Anchoring]:
        return tie_sentences(places, model)

    def pending(self, connection: Connection, limit: int) -> list[Place]:
        return self._places[self._done : self._done + limit]

    def step(self, batch: list[Place], tell: Tell) -> tuple[list[Anchoring], float]:
        assert self.cache
        return self.cache.step(lambda model: self.read(batch, model))

    def commit(self, connection: Connection, batch: list[Place], result: Any) -> int:
        found, share_reused = result
        keyed = list(zip((place.article.id for place in batch), found, strict=True))
        anchorings.add(connection, self.run.id, self._done, keyed)
        runs.count_reused(connection, self.run.id, round(share_reused * len(batch)))
        self._done += len(batch)
        return len(batch)
