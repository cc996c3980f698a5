"""What a writer of anchor questions is told and shown, and what they may send."""

from pathlib import Path

from disq_core.errors import DisqError
from disq_core.studies.ask.findings import ask_agreement, ask_findings, asked_questions
from disq_core.studies.ask.from_articles import FROM_ARTICLES, qualification_items
from disq_core.studies.contract import (
    Introduction,
    Kind,
    Reporting,
    Responses,
    Shown,
    Task,
    typed_text,
)
from disq_core.studies.items import Value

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
    sources={"dataset": FROM_ARTICLES},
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
