"""Letting a model read a dataset's articles sentence by sentence, to map them or to ask on them."""

from dataclasses import replace
from typing import Any, ClassVar, TextIO

from sqlalchemy import Connection

from db import datasets, runs
from db.database import Database
from db.datasets import QUESTIONS, Dataset
from db.outputs import anchorings
from db.runs import ASKING, MAPPING, Run
from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.records import question_record
from disq_core.dcqa.checks import leads_back, model_question
from disq_core.dcqa.finder.loading import DEFAULT_FINDER, load_finder
from disq_core.errors import DisqError
from disq_core.files.writing import write_rows
from disq_core.models.loading import ANSWERING
from disq_core.report.table import counted
from disq_core.texts.asking import REACH, ask_sentences
from disq_core.texts.maps import TextMap, text_map
from disq_core.texts.reading import MapSpec, Place, check_length, places_in
from disq_core.texts.ties import Anchoring, equipped, tie_sentences
from disq_workflows.access import User
from disq_workflows.datasets import check_new_name, dataset_material, find_article
from disq_workflows.jobs.cache import CachedModel
from disq_workflows.jobs.contract import Job, Plan, Tell
from disq_workflows.names import clean_name

MODEL_WRITTEN = "model-written"
"""The format of a dataset that a model's questions have made."""


def run_articles(connection: Connection, run: Run, reached: str | None = None) -> list[Article]:
    """Those that it is to read, in order, or just one that it has `reached`."""
    wanted, left, articles = reached or run.settings["article"], run.size, []
    for article in datasets.read_articles(connection, run.dataset_id, wanted):
        if article.sentences and left > 0:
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
        for article in run_articles(connection, run, only if only in found else None)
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

    def pending(self, connection: Connection, limit: int) -> list[Place]:
        return self._places[self._done : self._done + limit]

    def work(self, batch: list[Place], model: Any, tell: Tell) -> list[Anchoring]:
        return tie_sentences(batch, model)

    def commit(self, connection: Connection, batch: list[Place], found: list[Anchoring]) -> int:
        keyed = list(zip((place.article.id for place in batch), found, strict=True))
        anchorings.add(connection, self.run.id, self._done, keyed)
        self._done += len(batch)
        return len(batch)


class AskSpec(MapSpec):
    """`name` is that of the dataset to be made. Only a map's stand-ins depend on the window."""

    name: str


def _writes(run: Run) -> bool:
    return run.provenance.family not in ANSWERING.families


def _questions(connection: Connection, run: Run) -> list[AnchorQuestion]:
    found = anchorings.read(connection, run.id, None)
    writer = run.short_model if _writes(run) else f"{run.short_model}'s map"
    return [
        model_question(article, number, result.anchor, result.question, writer, result.leads_back)
        for article in run_articles(connection, run)
        for number, result in enumerate(found[article.id], 1)
        if result.anchor and result.question
    ]


class AskingJob(MappingJob):
    """Its questions become a dataset. A model that writes no text gives those of its map."""

    name, spec_class, reuses_finished = ASKING, AskSpec, False
    elsewhere = "wrote anchor questions, and this needs a probe's. `disq datasets` lists them."
    on_delete = "The dataset of its questions stays."

    @staticmethod
    def plan(user: User, dataset: Dataset, spec: AskSpec) -> Plan:
        plan = MappingJob.plan(user, dataset, spec)
        check_new_name(user, spec.name)
        named = plan.spec.changed(name=clean_name(spec.name, "dataset"))
        return replace(plan, job=ASKING, spec=named, probe="ask")

    @staticmethod
    def describe(run: Run) -> str:
        return f"writes the anchor questions “{run.settings['name']}”"

    @staticmethod
    def export(connection: Connection, run: Run, ending: str, out: TextIO) -> None:
        write_rows(list(map(question_record, _questions(connection, run))), ending, out, ["id"])

    def __init__(self, database: Database, run: Run, model: Any) -> None:
        self._is_writer = hasattr(model, "write_fields")
        super().__init__(database, run, model)
        self._finder = load_finder(DEFAULT_FINDER, device=run.device)

    def reach(self) -> int:
        return REACH if self._is_writer else super().reach()

    def work(self, batch: list[Place], model: Any, tell: Tell) -> list[Anchoring]:
        found = ask_sentences(batch, model) if self._is_writer else tie_sentences(batch, model)
        for n, (place, result) in enumerate(zip(batch, found, strict=True)):
            if result.anchor and result.question:
                asked = (place.article, place.number, result.anchor, result.question)
                found[n] = replace(result, leads_back=leads_back(self._finder, *asked))
        return found

    def commit(self, connection: Connection, batch: list[Place], found: list[Anchoring]) -> int:
        """The last step makes the dataset, so that a finished run always has one."""
        count = super().commit(connection, batch, found)
        if not self.pending(connection, 1):
            self._publish(connection, runs.find(connection, id=self.run.id)[0])
        return count

    def _publish(self, connection: Connection, run: Run) -> None:
        name, questions = run.settings["name"], _questions(connection, run)
        results = [r for found in anchorings.read(connection, run.id, None).values() for r in found]
        reasons = [result.refusal for result in results if result.refusal and not result.question]
        if not questions:
            why = reasons[0] if reasons else "no text has two sentences"
            raise DisqError(f"{run.short_model} wrote no question: {why}.")
        if datasets.visible(connection, name=name):
            raise DisqError(f"A dataset named {name!r} was made meanwhile. Choose another name.")
        how = "Model-written" if _writes(run) else "Model-written from the relations of a map"
        notes = [f"{how} by {run.model}, in run {run.id} on {run.dataset}."]
        if reasons:
            lacking = counted(len(reasons), "sentence")
            notes.append(f"It left {lacking} without a question. For the first, {reasons[0]}.")
        dataset_id = datasets.create_hidden(
            connection, kind=QUESTIONS, format=MODEL_WRITTEN, size=len(questions), notes=notes
        )
        for rows in (self.articles, questions):
            datasets.add_rows(connection, dataset_id, 0, rows)
        datasets.publish(connection, dataset_id, name)
