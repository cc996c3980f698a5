"""The anchor questions that studies collect or settle, and the raters' answers to them."""

from collections import defaultdict

from db.store import studies
from db.store.datasets import Dataset
from db.store.studies import Study
from db.workflows.access import User
from db.workflows.data.datasets import import_corpus
from db.workflows.runs.finders import item_keys
from db.workflows.studies.reports import judged_now
from disq_core.corpus.article import Article
from disq_core.corpus.corpus import Corpus
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_core.studies.registry import KINDS


def study_material(user: User, study: Study) -> Material:
    kind = KINDS[study.kind]
    if kind.questions is None:
        raise DisqError(f"{study.name} is a {study.kind} study, which yields no anchor questions.")
    questions = kind.questions(list(judged_now(user, study).values()))
    with user.read() as connection:
        groups = studies.read_groups(connection, study.id)
    articles = [Article(id=key, sentences=tuple(shown["article"])) for key, shown in groups.items()]
    origin = "study" if kind.asks else "answers"
    return Material(origin=origin, name=study.name, articles=articles, questions=questions)


def asking_studies(user: User) -> list[Study]:
    """Those whose raters write anchor questions."""
    with user.read() as connection:
        return [study for study in studies.visible(connection) if KINDS[study.kind].asks]


def raters_picks(user: User, article: Article) -> dict[str, list[list[int]]]:
    """By `question_key`, the sentences of each response that saw this article whole."""
    with user.read() as connection:
        held = [
            (study, picked)
            for study in studies.visible(connection)
            if (picked := KINDS[study.kind].picks)
            and any(
                tuple(shown["article"]) == article.sentences
                for shown in studies.read_groups(connection, study.id).values()
            )
        ]
    text_hash = article.text_hash
    picks: dict[str, list[list[int]]] = defaultdict(list)
    for study, picked in held:
        items = [j for j in judged_now(user, study).values() if j.item.text_hash == text_hash]
        for key, judged in zip(item_keys(user, study, items), items, strict=True):
            picks[key] += picked(judged)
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
