"""Importing, listing, reading, correcting and deleting datasets."""

import re
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from db import datasets, deletion
from db.datasets import PAIRS, QUESTIONS, Dataset
from disq_core.corpus.article import Article, article_id, question_stats
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.pair import Pair
from disq_core.corpus.resplit import Chosen, Resplit, resplit
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_workflows.access import User
from disq_workflows.names import clean_name, named

CHUNK = 2000
TYPED_NAME = "Typed pairs"
_KEPT_NOTES = 100


@dataclass(frozen=True, kw_only=True)
class DatasetStats:
    """`count` is the stored rows. `skipped` is the faulty questions among them, or for pairs the
    rows that the import left out. `distance` is in percent."""

    name: str
    kind: str
    count: int
    skipped: int
    distance: dict[str, float] | None = None
    senses: dict[str, int] | None = None
    answerable: int | None = None
    articles: int


def import_corpus(
    user: User, name: str, corpus: Corpus, *, new_version: bool = False, base: Dataset | None = None
) -> Dataset:
    """In short transactions, so that raters never wait; nothing shows until all is stored.

    A version that was made from `base` is refused if that is no longer the newest.
    """
    name = clean_name(name, "dataset")
    check_new_name(user, name, new_version)
    deletion.clear_hidden(user.database)
    with user.write() as connection:
        dataset_id = datasets.create_hidden(
            connection,
            kind=PAIRS if corpus.pairs else QUESTIONS,
            format=corpus.format,
            size=len(corpus.pairs or corpus.questions),
            notes=[*corpus.notes, *corpus.skipped][:_KEPT_NOTES],
            skipped=len(corpus.skipped),
        )
    try:
        for rows in (corpus.pairs, corpus.articles, corpus.questions):
            for start in range(0, len(rows), CHUNK):
                with user.write() as connection:
                    datasets.add_rows(connection, dataset_id, start, rows[start : start + CHUNK])
                user.database.let_others_write()
        with user.write() as connection:
            _check_name(connection, name, new_version)
            if base and datasets.newest(connection, name).id != base.id:
                raise DisqError(f"{name} was corrected meanwhile. Save again, to keep both.")
            datasets.publish(connection, dataset_id, name)
    except BaseException:
        with suppress(DisqError):
            remove_dataset(user, dataset_id)
        raise
    return next(dataset for dataset in list_datasets(user) if dataset.id == dataset_id)


def check_new_name(user: User, name: str, new_version: bool = False) -> None:
    """For work that takes long before it has a corpus to import."""
    with user.read(private=True) as connection:
        _check_name(connection, clean_name(name, "dataset"), new_version)


def _check_name(connection: Connection, name: str, new_version: bool) -> None:
    if re.search(r"@\d+$", name) or name == TYPED_NAME:
        raise DisqError(
            f"A dataset cannot be named {name!r}: {TYPED_NAME!r} and endings such as @2, which "
            "names a version, are reserved."
        )
    if not new_version and datasets.visible(connection, name=name):
        raise DisqError(f"A dataset named {name!r} exists, and never changes. Choose another name.")


def list_datasets(user: User) -> list[Dataset]:
    with user.read(private=True) as connection:
        return datasets.visible(connection)


def find_dataset(user: User, name: str) -> Dataset:
    """NAME is the newest version, and NAME@1 the first."""
    return named(datasets_by_name(user), name, "dataset")


def datasets_by_name(user: User) -> dict[str, Dataset]:
    known = list_datasets(user)
    newest = {dataset.name: dataset for dataset in known if dataset.version == dataset.newest}
    return newest | {dataset.pinned: dataset for dataset in known}


def title_now(user: User, title: str | None) -> str | None:
    """What a stored title is today. A bare one was given while there was only a first version."""
    with user.read() as connection:
        known = datasets.visible(connection)
    has_later = any(dataset.name == title and dataset.version > 1 for dataset in known)
    return f"{title}@1" if has_later else title


def remove_dataset(user: User, dataset_id: int) -> None:
    """With its runs. For one that studies may have used, see `delete_dataset`."""
    with user.write() as connection:
        deletion.hide_dataset(connection, dataset_id)
    deletion.clear_hidden(user.database)


def dataset_pairs(user: User, dataset: Dataset) -> tuple[Pair, ...]:
    with user.read() as connection:
        return tuple(datasets.read_pairs(connection, dataset.id))


def count_senses(user: User, dataset_id: int) -> dict[str, int]:
    with user.read() as connection:
        return datasets.count_senses(connection, dataset_id)


def dataset_stats(user: User, dataset: Dataset) -> DatasetStats:
    with user.read() as connection:
        if dataset.kind == QUESTIONS:
            counts = vars(question_stats(datasets.read_questions(connection, dataset.id)))
        else:
            senses = datasets.count_senses(connection, dataset.id)
            counts = {"count": dataset.size, "skipped": dataset.skipped, "senses": senses}
        articles = datasets.count_articles(connection, dataset.id)
    kind = QUESTIONS if dataset.kind == QUESTIONS else PAIRS
    return DatasetStats(name=dataset.title, kind=kind, articles=articles, **counts)


def article_datasets(user: User) -> list[Dataset]:
    """Those with articles, with questions, or with both."""
    with user.read(private=True) as connection:
        have = datasets.with_articles(connection)
        return [d for d in datasets.visible(connection) if d.id in have or d.kind == QUESTIONS]


def dataset_material(user: User, dataset: Dataset) -> Material:
    with user.read() as connection:
        articles = datasets.read_articles(connection, dataset.id)
        questions = datasets.read_questions(connection, dataset.id)
    if not (articles or questions):
        raise DisqError(f"{dataset.title} holds sentence pairs, and no articles or questions.")
    return Material(origin="dataset", name=dataset.title, articles=articles, questions=questions)


def named_material(user: User, name: str) -> Material:
    return dataset_material(user, find_dataset(user, name))


def find_article(material: Material, name: str) -> Article:
    return named(material.texts, article_id(name.strip()), f"article in {material.name}")


def newest_version(user: User, dataset: Dataset) -> Dataset:
    with user.read() as connection:
        return datasets.newest(connection, dataset.name)


def plan_split(user: User, dataset: Dataset, name: str, text: str) -> Resplit:
    """`text` corrects the article as `dataset` has it. The rest is the newest version's."""
    base = newest_version(user, dataset)
    material = dataset_material(user, base)
    article = find_article(material, name)
    if base.id != dataset.id and article != find_article(dataset_material(user, dataset), name):
        raise DisqError(
            f"{base.title} has split {article.id} anew since. Go on from that version, so that "
            "its correction is kept."
        )
    corpus = Corpus(
        format=base.format,
        pairs=dataset_pairs(user, base),
        questions=tuple(material.questions),
        articles=tuple(material.articles),
        notes=(f"{base.pinned} with the sentences of article {article.id} split anew.",),
    )
    return resplit(corpus, article, text)


def fix_split(
    user: User, dataset: Dataset, name: str, text: str, chosen: Chosen | None = None
) -> Dataset:
    """Makes a new version of the dataset. Runs stay with theirs, and studies keep their split."""
    base = newest_version(user, dataset)
    corpus = plan_split(user, dataset, name, text).result(chosen or {})
    return import_corpus(user, dataset.name, corpus, new_version=True, base=base)
