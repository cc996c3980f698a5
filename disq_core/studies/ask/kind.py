"""An item for each sentence of an article but the first, and the question that raters may send."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from disq_core.corpus.article import Article
from disq_core.dcqa.material import Material
from disq_core.dcqa.question_types import question_types
from disq_core.errors import DisqError
from disq_core.studies.ask.findings import ask_agreement, ask_findings, asked_questions
from disq_core.studies.contract import (
    Introduction,
    ItemSource,
    Kind,
    Reporting,
    Responses,
    Shown,
    Task,
    typed_text,
)
from disq_core.studies.items import Design, Item, Sample, Value
from disq_core.studies.sampling import draw_simple

INSTRUCTIONS = """\
The article appears one sentence at a time. Take each new sentence as the answer to a question \
that a reader had in mind. Write it, and pick its anchor: the earlier sentence that raises it.
1. Ask about the main purpose of the new sentence, not about a detail in it.
2. Keep it open-ended. A question that needs an explanation is better than one that a name, a date \
or a yes would settle.
3. Use nothing that is first said in the new sentence. The reader has not seen it yet.
4. If several sentences raise the question, pick the earliest.
If the new sentence answers nothing, as with a date line or a sudden change of topic, choose \
"No natural question" and say why."""

# Model-written, as the page says.
_TEXT = "1. The ferry stayed in port all day. 2. A storm had closed the strait."
EXAMPLES = tuple(
    {"label": label, "text": _TEXT, "question": question, "answer": "anchor 1", "why": why}
    for label, question, why in (
        (
            "Good",
            "Why did the ferry not sail?",
            "Sentence 1 raises it, and 2 is there to answer it.",
        ),
        ("Gives it away", "What did the storm close?", "Nobody has heard of a storm yet."),
        ("Too narrow", "Was it the weather?", "A yes would settle it."),
    )
)


def article_items(article: Article, last: int) -> list[Item]:
    text_hash = article.text_hash
    return [
        Item(
            key=f"{article.id}-{number}",
            shown={"target": number},
            hidden={"sentence": sentence},
            units={"documents": article.id},
            group=article.id,
            text_hash=text_hash,
        )
        for number, sentence in enumerate(article.sentences[1:last], 2)
        if sentence
    ]


def qualification_items(article: Article, last: int) -> tuple[Item, ...]:
    """Each carries the article, as it belongs to no group."""
    return tuple(
        replace(item, shown={**item.shown, "article": list(article.sentences)}, group=None)
        for item in article_items(article, last)
    )


def draw_articles(
    material: Material,
    *,
    size: int | None,
    seed: int,
    leave_out: Collection[str],
    last: int,
    classifier: str | None,
) -> Sample:
    """`size` counts articles. One that was used before, even in part, is left out whole."""
    if classifier:
        # Only the report will need it, which is too late to learn that it does not load.
        question_types(["Why?"], classifier)
    by_text = {article.text_hash: article for article in reversed(material.articles)}
    fresh = [
        items
        for article in reversed(by_text.values())
        if (items := article_items(article, last))
        and not any(i.content in leave_out for i in items)
    ]
    if not fresh:
        raise DisqError(
            f"{material.name} has no unused article. Import articles as numbered sentences, plain "
            "text or CoNLL-U."
        )
    drawn, chance = draw_simple(fresh, size, seed)
    names = [items[0].units["documents"] for items in drawn]
    return Sample(
        items=tuple(replace(item, probability=chance) for items in drawn for item in items),
        groups={name: {"article": list(material.texts[name].sentences)} for name in names},
        design=Design(population=len(fresh)).changed(**{material.origin: material.name}),
    )


def _present(shown: Shown, _: str | None) -> Shown:
    return {"target": shown["target"], "article": shown["article"][: shown["target"]]}


def _check(shown: Shown, value: Value) -> Value:
    question, reason = typed_text(value, "question"), typed_text(value, "reason")
    anchor = value.get("anchor")
    if not question:
        if not reason:
            raise DisqError("Write a question, or say why there is no natural one.")
        return {"question": None, "anchor": None, "reason": reason}
    if type(anchor) is not int or not 1 <= anchor < shown["target"]:
        raise DisqError(f"Pick the anchor among the sentences 1 to {shown['target'] - 1}.")
    return {"question": question, "anchor": anchor, "reason": None}


def _describe(value: Value) -> str:
    if value["question"] is None:
        return f"No natural question: {value['reason']}"
    return f"{value['question']} (anchor {value['anchor']})"


ASK = Kind(
    name="ask",
    introduction=Introduction(
        title="Have people ask anchor questions",
        text="Raters read an article one sentence at a time. For each they write the "
        "question that it answers, and click its **anchor**: the earlier sentence that "
        "raises the question.",
        usual_name="asking",
    ),
    sources={
        "dataset": ItemSource(
            what="a dataset of articles", draw=draw_articles, options=("last", "classifier")
        )
    },
    rules=("fresh_raters",),
    task=Task(
        form=Path(__file__).with_name("form.js"),
        instructions=INSTRUCTIONS,
        examples=EXAMPLES,
        present=_present,
        check=_check,
        summarise=lambda shown: f"{shown['target']}. {shown['article'][shown['target'] - 1]}",
        in_order=True,
    ),
    responses=Responses(
        field="question",
        describe=_describe,
    ),
    reporting=Reporting(
        agreement=ask_agreement,
        findings=ask_findings,
        columns=lambda item: {
            "article": item.units["documents"],
            "sentence": item.shown["target"],
            "sentence_text": item.hidden["sentence"],
        },
        questions=asked_questions,
    ),
    trial=qualification_items,
    asks=True,
)
