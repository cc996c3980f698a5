"""The anchor questions that studies collect or settle, and the raters' answers to them."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from db import studies
from db.datasets import Dataset
from db.people import pseudonym
from db.rating import collected
from db.studies import Study
from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.resplit import resplit
from disq_core.dcqa.material import Material, asking_key
from disq_core.errors import DisqError
from disq_workflows.access import User
from disq_workflows.datasets import dataset_material, datasets_by_name, import_corpus
from disq_workflows.studies.reports import judged_now


def study_material(user: User, study: Study) -> Material:
    kind = study.contract
    if kind.reporting.questions is None:
        raise DisqError(f"{study.name} is a {study.kind} study, which yields no anchor questions.")
    questions = kind.reporting.questions(list(judged_now(user, study).values()))
    with user.read() as connection:
        groups = studies.read_groups(connection, study.id)
    articles = [Article(id=key, sentences=tuple(shown["article"])) for key, shown in groups.items()]
    origin = "study" if kind.asks else "answers"
    return Material(origin=origin, name=study.name, articles=articles, questions=questions)


def asking_studies(user: User) -> list[Study]:
    """Those whose raters write anchor questions."""
    with user.read() as connection:
        return [study for study in studies.visible(connection) if study.contract.asks]


def with_askers(user: User, material: Material) -> Material:
    """By what raters have written here, so that it holds however a question came back."""
    askers = defaultdict(set)
    for study in asking_studies(user):
        with user.read() as connection:
            for text_hash, person_id, value in collected.read_by_article(connection, study.id):
                if words := value[study.contract.responses.field]:
                    askers[asking_key(text_hash, words)].add(pseudonym(person_id))
    return replace(material, askers=askers)


def save_questions(user: User, study: Study) -> Dataset:
    """An ask study's questions so far, as a dataset, which is what a model runs on.

    Saved again, they take the sentence split of the dataset's newest version.
    """
    material = study_material(user, study)
    if not material.questions:
        raise DisqError(f"{study.name} has no questions yet.")
    name = f"{study.name[:80]} questions"
    corpus = Corpus(
        format="ask study",
        questions=tuple(material.questions),
        articles=tuple(material.articles),
        notes=(f"The questions that the study {study.name} had when this was saved.",),
    )
    if newest := datasets_by_name(user).get(name):
        saved = dataset_material(user, newest)
        for article in material.articles:
            corpus = _split_as_saved(corpus, article, saved)
        if list(corpus.questions) == list(saved.questions):
            return newest
    return import_corpus(user, name, corpus, new_version=True, base=newest)


def _split_as_saved(corpus: Corpus, article: Article, saved: Material) -> Corpus:
    """Where the split cuts an answer, the owner's choice stands; a new question has every part."""
    corrected = saved.texts.get(article.id, article)
    old, new = (["".join(line.split()) for line in a.sentences] for a in (article, corrected))
    if old == new or "".join(old) != "".join(new):
        return corpus
    plan, chosen = resplit(corpus, article, "\n".join(corrected.sentences)), {}
    answers = {(question.id, question.text): question.answers for question in saved.questions}
    for question, parts in plan.undecided():
        earlier = answers.get((question.id, question.text), ())
        chosen[question.id] = [number for number in parts if number in earlier] or parts
    return plan.result(chosen)


@dataclass(frozen=True)
class Answered:
    """By rater, the sentences picked with the article whole; and the adjudicated ones."""

    picks: dict[str, list[int]] = field(default_factory=dict)
    decided: list[int] | None = None


def raters_answers(user: User, article: Article, question: AnchorQuestion) -> Answered:
    """From the studies that split the article alike. Of a rater's two answers, the newer counts."""
    with user.read() as connection:
        answering = [
            (study, picks)
            for study in reversed(studies.visible(connection))
            if (picks := study.contract.responses.picks)
            for group, shown in studies.read_groups(connection, study.id).items()
            if group == article.id and tuple(shown["article"]) == article.sentences
        ]
    wanted = (question.id, article.id, {"anchor": question.anchor, "question": question.text})
    answered = Answered()
    for study, picks in answering:
        for judged in judged_now(user, study).values():
            if (judged.item.key, judged.item.group, judged.item.shown) == wanted:
                decided = judged.decision["sentences"] if judged.decision else answered.decided
                answered = Answered(answered.picks | picks(judged), decided)
    return answered
