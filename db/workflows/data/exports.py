"""Datasets, runs and responses as files. Each export names its formats by file ending."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TextIO

from db.store import datasets, results, runs
from db.store.datasets import QUESTIONS, Dataset
from db.store.runs import FINDER, Run
from db.store.studies import Study
from db.workflows.access import User
from db.workflows.data.articles import dataset_material, study_material
from db.workflows.runs.finder_results import prediction_records
from db.workflows.studies.raters import rater_record, study_progress
from db.workflows.studies.reports import item_records, response_records
from disq_core.corpus.pair import Pair
from disq_core.corpus.records import (
    articles_zip,
    event_record,
    pair_record,
    question_record,
    write_dcqa,
)
from disq_core.errors import DisqError
from disq_core.events import find_events
from disq_core.files.writing import write_csv, write_jsonl
from disq_core.probes.records import ANSWER_COLUMNS, answer_rows, probed_record

TABLES = (".jsonl", ".csv")


def dataset_endings(dataset: Dataset) -> tuple[str, ...]:
    return (*TABLES, ".json") if dataset.kind == QUESTIONS else TABLES


def export_dataset(
    user: User, dataset: Dataset, ending: str, out: TextIO, *, events: bool = False
) -> None:
    _check(ending, dataset_endings(dataset))
    with user.read() as connection:
        if dataset.kind != QUESTIONS:
            pairs = datasets.read_pairs(connection, dataset.id)
            columns = ["id", "sentence1", "sentence2", "sense", "doc", "meta"] + [
                "events",
                "salient",
            ] * events
            _write(_with_events(pairs) if events else map(pair_record, pairs), ending, out, columns)
        elif events:
            raise DisqError(f"{dataset.title} holds anchor questions, which have no events.")
        elif ending == ".json":
            write_dcqa(datasets.read_questions(connection, dataset.id), out)
        else:
            questions = datasets.read_questions(connection, dataset.id)
            _write_all([question_record(question) for question in questions], ending, out)


def _with_events(pairs: Iterator[Pair]) -> Iterator[dict[str, Any]]:
    while batch := list(islice(pairs, 256)):
        for pair, found in zip(batch, find_events(batch), strict=True):
            events = [event_record(event) for event in found.events]
            yield pair_record(pair) | {"events": events, "salient": pair.salient}


def export_run(user: User, run: Run, ending: str, out: TextIO) -> None:
    """JSON Lines has a line a pair; CSV has a row an answer."""
    _check(ending, TABLES)
    if run.probe == FINDER:
        _write_all(prediction_records(user, run), ending, out, empty=("id", "pick"))
        return
    with user.read() as connection:
        probed = results.read(connection, run)
        if ending == ".csv":
            write_csv((row for one in probed for row in answer_rows(one)), ANSWER_COLUMNS, out)
        else:
            origin = {
                "id": run.id,
                "model": run.model,
                "probe": run.probe,
                "settings": run.settings,
                **(run.provenance or {}),
            }
            whole = {
                one.pair.id: {"whole_matrix": probed_record(one)["answers"]}
                for child in runs.find(connection, parent_id=run.id)
                for one in results.read(connection, child)
            }
            records = (probed_record(one) | whole.get(one.pair.id, {}) for one in probed)
            write_jsonl((record | {"run": origin} for record in records), out)


def study_endings(study: Study) -> tuple[str, ...]:
    return (*TABLES, ".json") if study.kind in ("ask", "answer") else TABLES


def export_articles(user: User, dataset: Dataset) -> bytes:
    """A zip, as DCQA stores articles."""
    articles = dataset_material(user, dataset).articles
    if not articles:
        raise DisqError(f"{dataset.title} was imported without its articles.")
    return articles_zip(articles)


def export_study(user: User, study: Study, ending: str, out: TextIO) -> None:
    """As DCQA's JSON, it has the study's questions and not its responses."""
    _check(ending, study_endings(study))
    if ending == ".json":
        write_dcqa(study_material(user, study).questions, out)
    else:
        _write_all(response_records(user, study), ending, out, empty=("item", "rater"))


def export_items(user: User, study: Study, ending: str, out: TextIO) -> None:
    _check(ending, TABLES)
    _write_all(item_records(user, study), ending, out)


def export_payments(user: User, study: Study, ending: str, out: TextIO) -> None:
    """The one export that has the raters' names and worker ids."""
    _check(ending, TABLES)
    records = [rater_record(rater, study) for rater in study_progress(user, study).raters]
    _write_all(records, ending, out, empty=("name", "rater"))


def _check(ending: str, endings: Sequence[str]) -> None:
    if ending not in endings:
        raise DisqError(f"This export's file must end in {' or '.join(endings)}, not {ending!r}.")


def _write_all(
    records: Sequence[Mapping[str, Any]], ending: str, out: TextIO, empty: Sequence[str] = ()
) -> None:
    _write(records, ending, out, list(dict.fromkeys(k for r in records for k in r)) or empty)


def _write(
    records: Iterable[Mapping[str, Any]], ending: str, out: TextIO, columns: Sequence[str]
) -> None:
    if ending == ".csv":
        write_csv(records, columns, out)
    else:
        write_jsonl(records, out)


STUDY_EXPORTS = {"study": export_study, "items": export_items, "payments": export_payments}
