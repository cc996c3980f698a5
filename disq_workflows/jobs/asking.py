"""Letting a model write the anchor questions of a dataset's articles, which become a dataset."""

from dataclasses import replace
from typing import Any, TextIO

from sqlalchemy import Connection

from db import datasets, runs
from db.database import Database
from db.datasets import QUESTIONS, Dataset
from db.outputs import anchorings
from db.runs import ASKING, Run
from disq_core.corpus.article import AnchorQuestion
from disq_core.corpus.records import question_record
from disq_core.dcqa.checks import leads_back, model_question
from disq_core.dcqa.finder.loading import DEFAULT_FINDER, load_finder
from disq_core.errors import DisqError
from disq_core.files.writing import write_rows
from disq_core.models.loading import ANSWERING
from disq_core.report.table import counted
from disq_core.texts.asking import REACH, ask_sentences
from disq_core.texts.reading import MapSpec, Place
from disq_core.texts.ties import Anchoring
from disq_workflows.access import User
from disq_workflows.data.datasets import check_new_name
from disq_workflows.jobs.contract import Plan, Tell
from disq_workflows.jobs.mapping import MappingJob, run_articles
from disq_workflows.names import clean_name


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
    """A model that writes no text gives its map's anchors and questions."""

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

    def read(self, places: list[Place], model: Any) -> list[Anchoring]:
        return ask_sentences(places, model) if self._is_writer else super().read(places, model)

    def step(self, batch: list[Place], tell: Tell) -> tuple[list[Anchoring], float]:
        found, share_reused = super().step(batch, tell)
        for n, (place, result) in enumerate(zip(batch, found, strict=True)):
            if result.anchor and result.question:
                asked = (place.article, place.number, result.anchor, result.question)
                found[n] = replace(result, leads_back=leads_back(self._finder, *asked))
        return found, share_reused

    def commit(self, connection: Connection, batch: list[Place], result: Any) -> int:
        """The last step makes the dataset, so that a finished run always has one."""
        count = super().commit(connection, batch, result)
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
        if any(dataset.name == name for dataset in datasets.visible(connection)):
            raise DisqError(f"A dataset named {name!r} was made meanwhile. Choose another name.")
        how = "Model-written" if _writes(run) else "Model-written from the relations of a map"
        notes = [f"{how} by {run.model}, in run {run.id} on {run.dataset}."]
        if reasons:
            lacking = counted(len(reasons), "sentence")
            notes.append(f"It left {lacking} without a question. For the first, {reasons[0]}.")
        dataset_id = datasets.create_hidden(
            connection, kind=QUESTIONS, format="model-written", size=len(questions), notes=notes
        )
        for rows in (self.articles, questions):
            datasets.add_rows(connection, dataset_id, 0, rows)
        datasets.publish(connection, dataset_id, name)
