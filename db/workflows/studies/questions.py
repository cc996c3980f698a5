"""The anchor questions that studies collect or settle, and the raters' answers to them."""

from collections import defaultdict
from dataclasses import dataclass, field

from db.store import studies
from db.store.datasets import Dataset
from db.store.studies import Study
from db.workflows.access import User
from db.workflows.data.datasets import dataset_material, import_corpus, list_datasets
from db.workflows.studies.picks import item_keys
from db.workflows.studies.reports import judged_now
from disq_core.corpus.article import Article
from disq_core.corpus.corpus import Corpus
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError


def study_material(user: User, study: Study) -> Material:
    kind = study.own_kind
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
        return [study for study in studies.visible(connection) if study.own_kind.asks]


def save_questions(user: User, study: Study) -> Dataset:
    """An ask study's questions so far, as a dataset, which is what a model runs on."""
    material = study_material(user, study)
    if not material.questions:
        raise DisqError(f"{study.name} has no questions yet.")
    name = f"{study.name[:80]} questions"
    for saved in (dataset for dataset in list_datasets(user) if dataset.name == name):
        if dataset_material(user, saved).questions == material.questions:
            return saved
    corpus = Corpus(
        format="ask study",
        questions=tuple(material.questions),
        articles=tuple(material.articles),
        notes=(f"The questions that the study {study.name} had when this was saved.",),
    )
    return import_corpus(user, name, corpus, new_version=True)


@dataclass(frozen=True)
class Answered:
    """By rater, the sentences picked with the article whole; and the adjudicated ones."""

    picks: dict[str, list[int]] = field(default_factory=dict)
    decided: list[int] | None = None


def raters_answers(user: User, article: Article) -> dict[str, Answered]:
    """By `question_key`. Where a rater met a question twice, the newer study counts."""
    with user.read() as connection:
        held = [
            (study, picked)
            for study in reversed(studies.visible(connection))
            if (picked := study.own_kind.picks)
            and any(
                tuple(shown["article"]) == article.sentences
                for shown in studies.read_groups(connection, study.id).values()
            )
        ]
    text_hash = article.text_hash
    found: dict[str, Answered] = defaultdict(Answered)
    for study, picked in held:
        items = [j for j in judged_now(user, study).values() if j.item.text_hash == text_hash]
        for key, judged in zip(item_keys(user, study, [j.item for j in items]), items, strict=True):
            decided = judged.decision["sentences"] if judged.decision else found[key].decided
            found[key] = Answered(found[key].picks | picked(judged), decided)
    return dict(found)
