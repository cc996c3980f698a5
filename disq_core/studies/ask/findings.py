"""The questions that an ask study collected, and its figures."""

from collections.abc import Sequence
from dataclasses import replace

from disq_core.corpus.article import AnchorQuestion
from disq_core.dcqa.material import ASKER
from disq_core.dcqa.profile import distance_profile, type_profile
from disq_core.dcqa.question_types import classified_by
from disq_core.report.agreement import agreement_tables
from disq_core.report.table import Table, counted
from disq_core.statistics.agreement import Agreement, RatedItem, measure_agreement
from disq_core.studies.items import Design, JudgedItem
from disq_core.studies.report import Findings

_ON_ANCHOR = "Agreement is on the anchor, the earlier sentence from which a question arises."


def asked_questions(items: Sequence[JudgedItem]) -> list[AnchorQuestion]:
    """The sentence that a question was written for is its gold answer."""
    return [
        AnchorQuestion(
            id=f"{judged.item.key}-{rater}",
            article=judged.item.units["documents"],
            text=response["question"],
            anchor=response["anchor"],
            answers=(judged.item.shown["target"],),
            meta={ASKER: rater},
        )
        for judged in items
        for rater, response in judged.responses.items()
        if response["question"]
    ]


def ask_agreement(items: Sequence[JudgedItem], seed: int) -> Agreement:
    """On the anchor. Its label is the distance, so that always picking the sentence before is
    seen as the chance agreement that it is. Sentence 2 has one possible anchor, and is left out."""
    rated = [
        RatedItem(
            labels={
                rater: judged.item.shown["target"] - response["anchor"]
                for rater, response in judged.responses.items()
                if response["question"]
            },
            units=judged.item.units,
        )
        for judged in items
        if judged.item.shown["target"] > 2
    ]
    return measure_agreement(rated, seed=seed)


def ask_findings(items: Sequence[JudgedItem], design: Design, seed: int) -> Findings:
    questions, agreement = asked_questions(items), ask_agreement(items, seed)
    distances = distance_profile(questions, seed)
    types = type_profile(questions, design.classifier, seed)
    counts = {
        "articles": len({question.article for question in questions}),
        "questions": len(questions),
        "no_question": sum(len(judged.responses) for judged in items) - len(questions),
    }
    collected = Table(
        key="collected",
        title="Collected",
        columns=["Articles", "Questions", "No natural question"],
        rows=[list(counts.values())],
    )
    headline, *details = agreement_tables(agreement)
    articles = counted(counts["articles"], "article")
    drawn = len({judged.item.group for judged in items})
    return Findings(
        agreement=agreement,
        figures=counts | {"by_distance": distances.shares, "by_type": types.shares},
        lead=[f"Raters wrote {counted(len(questions), 'question')} on {articles}.", _ON_ANCHOR],
        main=distances.table,
        tables=[
            collected,
            replace(headline, title="Agreement on the anchor"),
            distances.table,
            types.table,
            *(table for table in details if table.key != "confusion"),
        ],
        sample=f"We drew {drawn:,} of the {counted(design.population, 'article')} of "
        f"{design.origin} with seed {design.seed}. An item is one of an article's sentences "
        f"2 to {design.last}. Raters read an article one sentence at a time, never seeing later "
        "ones (but the next, if they undid a question), wrote the question that each new sentence "
        "answers, and picked its anchor.",
        scoring=f"That agreement is on the anchor, as its distance from the sentence, and leaves "
        "out sentence 2, which can have only one. Raters wrote "
        f"{counted(len(questions), 'question')}, and found no natural one "
        f"{counted(counts['no_question'], 'time')}. {classified_by(design.classifier)}",
    )
