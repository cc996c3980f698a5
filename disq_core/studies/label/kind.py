"""What a rater of Q&A pairs is told, and what they may send."""

from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from disq_core.studies.contract import (
    Introduction,
    ItemSource,
    Judging,
    Kind,
    Reporting,
    Responses,
    Task,
    typed_text,
)
from disq_core.studies.items import Item, rated_by
from disq_core.studies.label.asking import judge_items, judge_wording
from disq_core.studies.label.findings import label_agreement, label_findings
from disq_core.studies.label.from_file import draw_from_file, read_items, read_labels
from disq_core.studies.label.from_runs import FROM_RUNS, all_links
from disq_core.studies.label.judges import judge_warning, with_judges
from disq_core.studies.label.labels import (
    BROKEN,
    CORRECT,
    INCORRECT,
    LABELS,
    NON_CONTEXTUAL,
    TEXTS,
    described,
    item_follow_up,
    item_label,
    read_scheme,
)
from disq_core.studies.label.shares import label_standings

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
        "label": CORRECT,
        "text": "The ferry left with the mail that a van had brought. It docked at noon.",
        "question": "What happened before it docked at noon?",
        "answer": "“the mail that a van had brought”",
        "why": "For before and after, the right order is enough, even if nothing else links the "
        "events. In quotation marks, judge the event inside: a van had brought the mail.",
    },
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


OWN_INSTRUCTIONS = """\
Read both sentences, the question, and the answer marked in the text. Choose the label that fits \
best. If the question itself makes no sense, choose "Broken question"."""


def _columns(item: Item) -> Mapping[str, Any]:
    origins = item.hidden.get("origins", [])
    return {
        **{key: item.shown[key] for key in TEXTS},
        "start": item.shown["start"],
        "end": item.shown["end"],
        "pair": item.units.get("pairs"),
        "doc": item.units.get("documents"),
        "sense": item.hidden.get("sense"),
        "relation": (origins[0] if origins else item.hidden.get("foil", {})).get("relation"),
        "foil": item.is_foil,
        "models": [origin["model"] for origin in origins],
        "origins": origins,
        "earlier_labels": item.hidden.get("earlier", []),
    }


@lru_cache(32)
def label_kind(labels: tuple[str, ...], follow_up: str) -> Kind:
    """With a study's own labels and follow-up, as it stores them."""
    scheme = read_scheme(labels, follow_up)
    # The instructions explain the usual labels.
    keys = [vars(label) | ({} if scheme.own else {"definition": ""}) for label in scheme.labels]
    form = {"labels": keys, "broken_key": "0" if scheme.own else "4"}
    form_fields = form | {"follow_up": scheme.follow_up and vars(scheme.follow_up)}
    more = {"follow_up": item_follow_up} if scheme.follow_up else {}
    from_file = ItemSource(
        what="a file of Q&A pairs",
        draw=partial(draw_from_file, scheme),
        hint="A table with the columns sentence1, sentence2, question and answer. Optional: id, "
        "doc, model, relation, and label for earlier labels",
    )
    return Kind(
        name="label",
        introduction=Introduction(
            title="Have people label the answers",
            text="Raters see a sentence pair, a question and a model's answer, and press one "
            "key: Correct, Incorrect or Non-contextual, or a label of your own. They never see "
            "which model answered.",
            usual_name="labelling",
        ),
        sources={"runs": FROM_RUNS, "file": from_file},
        task=Task(
            form=Path(__file__).with_name("form.js"),
            instructions=OWN_INSTRUCTIONS if scheme.own else INSTRUCTIONS,
            examples=() if scheme.own else EXAMPLES,
            present=lambda shown, _: {**shown, **form_fields},
            check=lambda _, value: scheme.checked(value) | {"note": typed_text(value, "note")},
            summarise="{sentence1} {sentence2} · {question} → {answer}".format_map,
        ),
        responses=Responses(
            field="label",
            describe=described,
            parse=scheme.parse,
            outcome=item_label,
            other_outcomes=more,
            link_holds={label: label == CORRECT for label in LABELS if label in scheme.names},
        ),
        reporting=Reporting(
            agreement=partial(label_agreement, scheme=scheme),
            findings=partial(label_findings, scheme=scheme),
            columns=_columns,
            rated=partial(rated_by, field="label", scale=scheme.names),
            standings=partial(label_standings, labels=scheme.names)
            if CORRECT in scheme.names
            else None,
        ),
        read_gold=partial(read_items, scheme),
        with_labels=label_kind,
        judging=Judging(
            ask=partial(judge_items, scheme),
            wording=partial(judge_wording, scheme),
            read_file=partial(read_labels, scheme),
            population=all_links,
            warning=partial(judge_warning, scheme),
            report=partial(with_judges, scheme),
            knows=lambda value: value["label"] in (*scheme.names, BROKEN),
            definitions=["{name} [{key}] {definition}".format_map(label).strip() for label in keys],
        ),
    )


LABEL = label_kind((), "")
