"""Putting an item to a model, with what a rater gets and no more."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

from disq_core.models.contract import Choice, Picked, Refusal
from disq_core.studies.contract import Briefing, Shown
from disq_core.studies.items import Value
from disq_core.studies.label.labels import BROKEN, TEXTS, FollowUp, Scheme

_BROKEN = "the question itself makes no sense"
_EXAMPLE = "Example: {text}\nQuestion: {question}\nAnswer: {answer}\nLabel: {label}. {why}"


def judge_items(
    scheme: Scheme, briefing: Briefing, items: Sequence[Shown], model: Any
) -> list[Value]:
    """An item that the model refuses, or names no label for, has the label None."""
    head, names = _head(briefing), list(_options(scheme))
    picks = model.choose([_label_choice(scheme, head, shown) for shown in items])
    values = [_value(names, picked) for picked in picks]
    if asked := scheme.follow_up:
        again = [n for n, value in enumerate(values) if value["label"] == asked.label]
        choices = [_follow_up_choice(scheme, asked, head, items[n]) for n in again]
        more = model.choose(choices) if choices else []
        for n, picked in zip(again, more, strict=True):
            values[n]["follow_up"] = _value(asked.options, picked)["label"]
    return list(values)


def judge_wording(scheme: Scheme, briefing: Briefing, family: str) -> str:
    """What a model of this family is given, with a {slot} for each text of an item."""
    head, slots = _head(briefing), {name: f"{{{name}}}" for name in TEXTS}
    text = _as_given(_label_choice(scheme, head, slots), family)
    if asked := scheme.follow_up:
        then = _as_given(_follow_up_choice(scheme, asked, head, slots), family)
        text += f"\n\n-- Then, after the label {asked.label} --\n\n{then}"
    return text


def _as_given(choice: Choice, family: str) -> str:
    if family == "nli":
        return "\n".join([f"Premise:\n{choice.passage}", "Hypotheses:", *choice.statements])
    return f"Prompt:\n{choice.question}"


def _head(briefing: Briefing) -> str:
    return "\n\n".join([briefing.instructions, *map(_EXAMPLE.format_map, briefing.examples)])


def _options(scheme: Scheme) -> dict[str, str]:
    return {label.name: label.definition for label in scheme.labels} | {BROKEN: _BROKEN}


def _label_choice(scheme: Scheme, head: str, shown: Shown) -> Choice:
    # Raters find the usual labels explained in the instructions, and nowhere else.
    return _choice(head, shown, "Which label fits?", _options(scheme), with_meanings=scheme.own)


def _follow_up_choice(scheme: Scheme, asked: FollowUp, head: str, shown: Shown) -> Choice:
    definition = _options(scheme)[asked.label]
    meant = f" ({definition})" if scheme.own and definition else ""
    question = f"The label is {asked.label}{meant}. {asked.question}"
    return _choice(head, shown, question, dict.fromkeys(asked.options, ""))


def _choice(
    head: str,
    shown: Shown,
    question: str,
    options: Mapping[str, str],
    *,
    with_meanings: bool = False,
) -> Choice:
    """Model-written. Options that begin alike get letters, so that one token tells them apart."""
    item = (
        "Sentence 1: {sentence1}\nSentence 2: {sentence2}\nQuestion: {question}\nAnswer: {answer}"
    )
    item, names = item.format_map(shown), tuple(options)
    initials = {name[0].casefold() for name in names if name[0].isascii() and name[0].isalpha()}
    apart = len(initials) == len(names)
    words = names if apart else tuple(ascii_uppercase[: len(names)])
    meant = [f"{name}: {meaning}" if meaning else name for name, meaning in options.items()]
    listed = (
        f"{'-' if apart else f'{word})'} {text}"
        for word, text in zip(words, meant if with_meanings else names, strict=True)
    )
    reply = f"Reply with its {'name' if apart else 'letter'} only."
    return Choice(
        question="\n".join([f"{head}\n\n{item}\n\n{question}", *listed, reply]),
        words=words,
        names=names,
        passage=item,
        statements=tuple(f"The answer is {text}." for text in meant),
    )


def _value(names: Sequence[str], picked: Picked | Refusal) -> dict[str, Any]:
    if isinstance(picked, Refusal):
        return {"label": None, "refusal": picked.reason}
    chances = picked.chances and {
        n: round(p, 6) for n, p in zip(names, picked.chances, strict=True)
    }
    thought = {"thinking": picked.thinking, "cut": picked.cut} if picked.thinking else {}
    reply = {"reply": picked.reply} if picked.reply else {}
    return {"label": names[picked.option], "probabilities": chances} | thought | reply
