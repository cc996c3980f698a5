"""A dataset's articles and their questions."""

from db.store import datasets
from db.store.datasets import QUESTIONS, Dataset
from db.workflows.access import User
from db.workflows.data.datasets import find_dataset, import_corpus
from db.workflows.names import named
from disq_core.corpus.article import Article, article_id
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.resplit import resplit
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError


def article_datasets(user: User) -> list[Dataset]:
    """Those with articles, with questions, or with both."""
    with user.read() as connection:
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


def fix_split(user: User, dataset: Dataset, name: str, text: str) -> Dataset:
    """Makes a new version of the dataset. Studies that are open keep the split they had."""
    material = dataset_material(user, dataset)
    article = find_article(material, name)
    with user.read() as connection:
        pairs = tuple(datasets.read_pairs(connection, dataset.id))
    corpus = Corpus(
        format=dataset.format,
        pairs=pairs,
        questions=tuple(material.questions),
        articles=tuple(material.articles),
        notes=(f"{dataset.title} with the sentences of article {article.id} split anew.",),
    )
    return import_corpus(user, dataset.name, resplit(corpus, article, text), new_version=True)
