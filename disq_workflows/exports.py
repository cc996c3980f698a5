"""Every file that can be exported. An entry in `EXPORTS` gives the command and the buttons."""

import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, BinaryIO, TextIO

from db import datasets
from db.datasets import QUESTIONS, Dataset, count_articles
from db.runs import PROBING, Run
from db.studies import Study
from disq_core.corpus.pair import Pair
from disq_core.corpus.records import (
    articles_zip,
    event_record,
    pair_record,
    question_records,
    write_dcqa,
)
from disq_core.errors import DisqError
from disq_core.events.finding import find_events
from disq_core.files.writing import ROW_ENDINGS, check_ending, write_rows
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.registry import PROBES
from disq_core.results.figures import checked_threshold
from disq_workflows.access import User
from disq_workflows.datasets import dataset_material, datasets_by_name, find_dataset
from disq_workflows.jobs.queue import export_run, find_job
from disq_workflows.runs.listing import find_run
from disq_workflows.runs.starring import export_stars
from disq_workflows.studies import exports as of_study
from disq_workflows.studies.judges import export_links
from disq_workflows.studies.questions import study_material
from disq_workflows.studies.setup import find_study, list_studies
from disq_workflows.web_page import run_page

_PAIR_COLUMNS = ["id", "sentence1", "sentence2", "sense", "doc", "meta"]
Subject = Dataset | Run | Study
Writer = Callable[..., None]
"""`write(user, subject, ending, out)` writes the subject's file with this ending, as bytes.

That of a probe's run also takes a `threshold`."""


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


@dataclass(frozen=True, kw_only=True)
class Export:
    word: str
    """What follows `disq export`."""
    find: Callable[[User, str], Subject]
    write: Writer
    view: str
    """Where its buttons stand."""
    buttons: Mapping[str, str | None]
    """A label for each ending. An ending with no label is the command's alone."""
    file_name: str = "{name}"
    applies: Callable[[User, Any], bool] = lambda user, subject: True
    """Whether a subject gets the buttons."""


def _text(write: Callable[..., None]) -> Writer:
    def encoded(user: User, subject: Subject, ending: str, out: BinaryIO, **options: float) -> None:
        text = io.TextIOWrapper(out, encoding="utf-8", newline="")
        write(user, subject, ending, text, **options)
        text.detach()

    return encoded


def _write_articles(user: User, subject: Dataset | Study, ending: str, out: BinaryIO) -> None:
    """A zip, as DCQA stores articles. A study's are split as its raters saw them."""
    if isinstance(subject, Study):
        articles = study_material(user, subject).articles
    elif not (articles := dataset_material(user, subject).articles):
        raise DisqError(f"{subject.title} was imported without its articles.")
    out.write(articles_zip(articles))


def _write_page(user: User, run: Run, _: str, out: BinaryIO, threshold: float = THRESHOLD) -> None:
    out.write(run_page(user, run, threshold))


def _write_stars(
    user: User, run: Run, ending: str, out: BinaryIO, threshold: float = THRESHOLD
) -> None:
    out.write(export_stars(user, run, ending, threshold))


def threshold_for(subject: Subject, threshold: float) -> float:
    if not isinstance(subject, Run) or subject.job != PROBING:
        raise DisqError("A threshold is for the export of a probe's run, or of its stars.")
    return checked_threshold(PROBES[subject.probe], threshold)


def _dataset_or_study(user: User, name: str) -> Dataset | Study:
    studies = {study.name: study for study in list_studies(user)}
    if name in studies and name not in datasets_by_name(user):
        return studies[name]
    return find_dataset(user, name)


def _has_articles(user: User, dataset: Dataset) -> bool:
    with user.read() as connection:
        return count_articles(connection, dataset.id) > 0


def _has_questions(user: User, subject: Dataset | Study) -> bool:
    if isinstance(subject, Study):
        return subject.contract.reporting.questions is not None
    return subject.kind == QUESTIONS


_ROWS = {".jsonl": "JSON Lines", ".csv": "CSV"}
_of_dataset = partial(Export, find=find_dataset, view="dataset")
_of_study = partial(Export, find=find_study, view="report")

EXPORTS = (
    _of_dataset(word="dataset", write=_text(export_dataset), buttons=_ROWS),
    _of_dataset(
        word="dataset",
        write=_text(export_dataset),
        buttons={".json": "DCQA JSON"},
        applies=_has_questions,
    ),
    _of_dataset(
        word="dataset --events",
        write=_text(partial(export_dataset, events=True)),
        view="dataset with events",
        buttons=_ROWS,
    ),
    _of_dataset(
        word="articles",
        find=_dataset_or_study,
        write=_write_articles,
        buttons={".zip": "Articles"},
        file_name="{name}-articles",
        applies=_has_articles,
    ),
    Export(word="run", find=find_job, write=_text(export_run), view="run", buttons=_ROWS),
    Export(
        word="run",
        find=find_run,
        write=_write_page,
        view="run",
        buttons={".html": "Web page"},
        applies=lambda user, run: run.job == PROBING and run.done > 0,
    ),
    Export(
        word="stars",
        find=find_run,
        write=_write_stars,
        view="starred",
        buttons={".tex": "Examples as LaTeX", ".html": "Examples as HTML"},
        file_name="starred-{name}",
    ),
    _of_study(
        word="study",
        write=_text(of_study.export_study),
        buttons={".jsonl": "Responses as JSON Lines", ".csv": "Responses as CSV"},
        file_name="{name}-responses",
    ),
    _of_study(
        word="items",
        write=_text(of_study.export_items),
        buttons={".jsonl": None, ".csv": "Items as CSV"},
        file_name="{name}-items",
    ),
    _of_study(
        word="study",
        write=_text(of_study.export_study),
        buttons={".json": "Questions as DCQA JSON"},
        file_name="{name}-questions",
        applies=_has_questions,
    ),
    _of_study(
        word="articles",
        find=_dataset_or_study,
        write=_write_articles,
        buttons={".zip": "Their articles"},
        file_name="{name}-articles",
        applies=_has_questions,
    ),
    _of_study(
        word="links",
        write=_text(export_links),
        view="judge",
        buttons={".jsonl": None, ".csv": "All the links as CSV"},
        file_name="{name}-links",
    ),
    _of_study(
        word="payments",
        write=_text(of_study.export_payments),
        view="raters",
        buttons={".jsonl": None, ".csv": "Who finished, as CSV"},
        file_name="{name}-payments",
    ),
)


def find_export(word: str, ending: str) -> Export:
    by_ending = {end: export for export in EXPORTS if export.word == word for end in export.buttons}
    check_ending(ending, list(by_ending))
    return by_ending[ending]
