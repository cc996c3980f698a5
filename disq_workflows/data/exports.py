"""Datasets as files. Each export names its formats by file ending."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

from db import datasets
from db.datasets import QUESTIONS, Dataset
from disq_core.corpus.pair import Pair
from disq_core.corpus.records import (
    event_record,
    pair_record,
    question_records,
    write_dcqa,
)
from disq_core.errors import DisqError
from disq_core.events.finding import find_events
from disq_core.files.writing import ROW_ENDINGS, check_ending, write_rows
from disq_workflows.access import User

_PAIR_COLUMNS = ["id", "sentence1", "sentence2", "sense", "doc", "meta"]


def export_dataset(
    user: User, dataset: Dataset, ending: str, out: TextIO, *, events: bool = False
) -> None:
    check_ending(ending, (*ROW_ENDINGS, ".json") if dataset.kind == QUESTIONS else ROW_ENDINGS)
    with user.read() as connection:
        if dataset.kind != QUESTIONS:
            pairs = datasets.read_pairs(connection, dataset.id)
            columns = [*_PAIR_COLUMNS, "events", "salient"] if events else _PAIR_COLUMNS
            write_rows(
                _with_events(pairs) if events else map(pair_record, pairs), ending, out, columns
            )
        elif events:
            raise DisqError(f"{dataset.title} holds anchor questions, which have no events.")
        else:
            questions = datasets.read_questions(connection, dataset.id)
            articles = datasets.read_articles(connection, dataset.id)
            texts = {article.id: article for article in articles}
            if ending == ".json":
                write_dcqa(questions, out, texts)
            else:
                write_rows(question_records(questions, texts), ending, out)


def _with_events(pairs: Iterator[Pair]) -> Iterator[dict[str, Any]]:
    while batch := list(islice(pairs, 256)):
        for pair, parsed in zip(batch, find_events(batch), strict=True):
            events = [event_record(event) for event in parsed.events]
            yield pair_record(pair) | {"events": events, "salient": pair.salient}
