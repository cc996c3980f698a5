"""Articles and their questions, wherever they are stored."""

from collections import defaultdict

from db.store import datasets, studies
from db.store.datasets import QUESTIONS, Dataset
from db.store.studies import Study
from db.workflows.access import User
from db.workflows.data.datasets import find_dataset, import_corpus
from db.workflows.names import named
from db.workflows.runs.finder_lookup import item_keys
from db.workflows.studies.reports import judged_now
from disq_core.corpus.anchoring import IMPOSSIBLE
from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.formats.articles import article_id
from disq_core.corpus.resplit import resplit
from disq_core.dcqa.conditions import FULL
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_core.studies.answer.settling import settled_answer
from disq_core.studies.ask.findings import asked_questions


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


def study_material(user: User, study: Study) -> Material:
    """An ask study's questions, or an answer study's with the answers that it has settled."""
    if study.kind not in ("ask", "answer"):
        raise DisqError(f"{study.name} is a {study.kind} study, which yields no anchor questions.")
    items = list(judged_now(user, study).values())
    with user.read() as connection:
        groups = studies.read_groups(connection, study.id)
    articles = [Article(id=key, sentences=tuple(shown["article"])) for key, shown in groups.items()]
    if study.kind == "ask":
        return Material(
            origin="study", name=study.name, articles=articles, questions=asked_questions(items)
        )
    questions = [
        AnchorQuestion(
            id=judged.item.key,
            article=judged.item.units["documents"],
            text=judged.item.shown["question"],
            anchor=judged.item.shown["anchor"],
            answers=tuple(answer),
            meta={IMPOSSIBLE: not answer},
        )
        for judged in items
        if (answer := settled_answer(judged)) is not None
    ]
    return Material(origin="answers", name=study.name, articles=articles, questions=questions)


def raters_picks(user: User, article: Article) -> dict[str, list[list[int]]]:
    """By `question_key`, the sentences of each response that saw this article whole."""
    with user.read() as connection:
        held = [
            study
            for study in studies.visible(connection)
            if study.kind == "answer"
            and any(
                tuple(shown["article"]) == article.sentences
                for shown in studies.read_groups(connection, study.id).values()
            )
        ]
    text_hash = article.text_hash
    picks: dict[str, list[list[int]]] = defaultdict(list)
    for study in held:
        items = [j for j in judged_now(user, study).values() if j.item.text_hash == text_hash]
        for key, judged in zip(item_keys(user, study, items), items, strict=True):
            picks[key] += [
                r["sentences"] for r in judged.responses.values() if r["condition"] == FULL
            ]
    return dict(picks)


def save_questions(user: User, study: Study) -> Dataset:
    """An ask study's questions so far, as a dataset, which is what a model runs on."""
    material = study_material(user, study)
    if not material.questions:
        raise DisqError(f"{study.name} has no questions yet.")
    corpus = Corpus(
        format="ask study",
        questions=tuple(material.questions),
        articles=tuple(material.articles),
        notes=(f"The questions that the study {study.name} had when this was saved.",),
    )
    return import_corpus(user, f"{study.name[:80]} questions", corpus, new_version=True)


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
