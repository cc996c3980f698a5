"""What a rater of Q&A pairs is told, and what they may send."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from disq_core.errors import DisqError
from disq_core.studies.contract import Kind, typed_text
from disq_core.studies.items import Item, Value
from disq_core.studies.label.findings import label_agreement, label_findings
from disq_core.studies.label.from_file import FROM_FILE, read_items, read_labels
from disq_core.studies.label.from_runs import FROM_RUNS
from disq_core.studies.label.labels import (
    BROKEN,
    CORRECT,
    INCORRECT,
    LABELS,
    NON_CONTEXTUAL,
    item_label,
    known_label,
)
from disq_core.studies.label.standings import label_standings

# The steps have no numbers, which raters would take for the keys.
INSTRUCTIONS = """\
Read both sentences, the question, and the answer marked in the text. Decide in this order:
• If it is not a possible answer to the question, or the sentences say otherwise: Incorrect.
• If it could be an answer, but these sentences do not make that link: Non-contextual.
• Otherwise: Correct.
If the question itself makes no sense, choose "Broken question"."""

# Model-written, as the page says.
EXAMPLES = (
    {
        "label": INCORRECT,
        "text": "The ferry stayed in port. A storm had closed the strait.",
        "question": "What happened after the ferry stayed in port?",
        "answer": "A storm had closed the strait",
        "why": "The sentences say that the storm came first.",
    },
    {
        "label": NON_CONTEXTUAL,
        "text": "The bakery opened a second shop. Its owner likes to get up early.",
        "question": "Why did the bakery open a second shop?",
        "answer": "Its owner likes to get up early",
        "why": "It could be a reason, but the sentences do not give it as one.",
    },
    {
        "label": CORRECT,
        "text": "The ferry stayed in port. A storm had closed the strait.",
        "question": "Why did the ferry stay in port?",
        "answer": "A storm had closed the strait",
        "why": "The second sentence is there to explain the first.",
    },
)


def _check(shown: Mapping[str, Any], value: Value) -> Value:
    label = value.get("label")
    if label not in (*LABELS, BROKEN):
        raise DisqError(f"The label must be {', '.join(LABELS)} or {BROKEN}, not {label!r}.")
    return {"label": label, "note": typed_text(value, "note")}


def _columns(item: Item) -> Mapping[str, Any]:
    origins = item.hidden.get("origins", [])
    return {
        **{key: item.shown[key] for key in ("sentence1", "sentence2", "question", "answer")},
        "start": item.shown["start"],
        "end": item.shown["end"],
        "pair": item.units.get("pairs"),
        "doc": item.units.get("documents"),
        "sense": item.hidden.get("sense"),
        "relation": origins[0]["relation"] if origins else None,
        "models": [origin["model"] for origin in origins],
        "origins": origins,
        "earlier_labels": item.hidden.get("earlier", []),
    }


LABEL = Kind(
    name="label",
    title="Have people label the answers",
    introduction="Raters see a sentence pair, a question and a model's answer, and press one "
    "key: Correct, Incorrect or Non-contextual. They never see which model "
    "answered.",
    usual_name="usability test 2",
    sources={"runs": FROM_RUNS, "file": FROM_FILE},
    form=Path(__file__).with_name("form.js"),
    instructions=INSTRUCTIONS,
    examples=EXAMPLES,
    check=_check,
    field="label",
    summarise=lambda shown: "{sentence1} {sentence2} · {question} → {answer}".format_map(shown),
    describe=lambda value: str(value["label"]),
    parse=lambda text: {"label": known_label(text) or text},
    columns=_columns,
    agreement=label_agreement,
    findings=label_findings,
    outcome=item_label,
    read_gold=read_items,
    read_model_file=read_labels,
    standings=label_standings,
)
