"""The pairs of questions that one sentence answers, how raters see them, and what they may send."""

import random
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_core.studies.articles import draw_by_article, question_sources, writer_columns, writers_of
from disq_core.studies.contract import Introduction, Kind, Reporting, Responses, Shown, Task
from disq_core.studies.items import Item, JudgedItem, Sample, Value
from disq_core.studies.similarity.findings import (
    SCALE,
    rated_pairs,
    similarity_agreement,
    similarity_findings,
)

INSTRUCTIONS = (
    "The marked sentence answers both of these questions. Rate how far the two ask "
    "for the same thing. Go by their meaning in this article, not by their words."
)


def draw_question_pairs(
    material: Material, *, size: int | None, seed: int, leave_out: Collection[str]
) -> Sample:
    by_sentence = defaultdict(list)
    for question in material.usable():
        if len(question.answers) == 1:
            by_sentence[question.article, question.answers[0]].append(question)
    items = []
    for (article, target), questions in by_sentence.items():
        for both in combinations(questions, 2):
            key = f"{both[0].id}+{both[1].id}"
            # Seeded by the pair alone, so that another study shows it in the same way.
            first, second = random.Random(key).sample(both, 2)
            items.append(
                Item(
                    key=key,
                    shown={"target": target, "questions": [first.text, second.text]},
                    hidden={"anchors": [first.anchor, second.anchor]}
                    | {"sentence": material.sentence(article, target)}
                    | writers_of(material, first, second),
                    units={"documents": article, "sentences": f"{article}-{target}"},
                    group=article,
                    text_hash=material.hashes[article],
                    authors=material.authors(first, second),
                )
            )
    none = "no unused sentence that answers two questions"
    if material.has_model_questions:
        none += ": a model writes one a sentence, so mix in people's or another model's"
    return draw_by_article(material, items, size=size, seed=seed, leave_out=leave_out, none=none)


def _present(shown: Shown, _: str | None) -> Shown:
    return {**shown, "article": shown["article"][: shown["target"]], "scale": list(SCALE.values())}


def _check(_: Shown, value: Value) -> Value:
    rating = value.get("rating")
    if type(rating) is not int or rating not in SCALE:
        raise DisqError(f"A rating is a whole number from 1 to 5, not {rating!r}.")
    return {"rating": rating}


def _columns(item: Item) -> Mapping[str, Any]:
    return {
        "article": item.units["documents"],
        "sentence": item.shown["target"],
        "sentence_text": item.hidden["sentence"],
        **dict(zip(("question1", "question2"), item.shown["questions"], strict=True)),
        **dict(zip(("anchor1", "anchor2"), item.hidden["anchors"], strict=True)),
        **writer_columns(item),
    }


def _outcome(judged: JudgedItem) -> float | None:
    """The adjudicated rating, else the mean."""
    values = judged.decisive
    return sum(value["rating"] for value in values) / len(values) if values else None


SIMILARITY = Kind(
    name="similarity",
    introduction=Introduction(
        title="Have people compare two questions",
        text="Raters see two questions that were written for the same sentence, neither "
        "their own, and rate from 1 to 5 how far they ask the same.",
        usual_name="similarity",
        next_step="Have their similarity rated",
    ),
    sources=question_sources(draw_question_pairs),
    task=Task(
        form=Path(__file__).with_name("form.js"),
        instructions=INSTRUCTIONS,
        present=_present,
        check=_check,
        summarise=lambda shown: " / ".join(shown["questions"]),
        shows_answers=True,
    ),
    responses=Responses(
        field="rating",
        describe=lambda value: str(value["rating"]),
        noun="the rating",
        parse=lambda text: {"rating": int(text) if text.isdecimal() else text},
        outcome=_outcome,
    ),
    reporting=Reporting(
        agreement=similarity_agreement,
        findings=similarity_findings,
        columns=_columns,
        rated=rated_pairs,
    ),
)
