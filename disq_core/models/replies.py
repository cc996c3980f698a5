"""Reading what a model wrote: its thought, its yes or no, or the fields that were asked for."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from disq_core.models.contract import (
    CERTAIN,
    THINKING_TOKENS,
    Choice,
    Refusal,
    Said,
    StructuredPrompt,
    Verdict,
    bounded,
    sigmoid,
)


class Marks(NamedTuple):
    """A thought ends at `closing`, and `bridge` leads from there to the answer."""

    opening: str
    closing: str
    bridge: str = ""


HARMONY = Marks(
    "<|channel|>analysis<|message|>", "<|end|>", "<|start|>assistant<|channel|>final<|message|>"
)
MARKS = (
    Marks("<think>", "</think>"),
    Marks("<thinking>", "</thinking>"),
    Marks("<thought>", "</thought>"),
    Marks("<seed:think>", "</seed:think>"),
    Marks("[THINK]", "[/THINK]"),
    Marks("<|channel>thought", "<channel|>"),
    HARMONY,
)
ALWAYS_THINKS = (
    f"This model thinks before it answers, here for at most {THINKING_TOKENS:,} tokens a question. "
    "Set another limit with --thinking-tokens."
)


def left_open(text: str) -> Marks | None:
    """The marks of a thought that `text` has begun and not ended."""
    return next((m for m in MARKS if text.rfind(m.opening) > text.rfind(m.closing)), None)


def split_thought(reply: str) -> tuple[str | None, str]:
    """The thought, if any, and the answer. A template may have opened the thought."""
    for marks in MARKS:
        thought, ended, answer = reply.partition(marks.closing + marks.bridge)
        if ended or reply.startswith(marks.opening):
            return thought.removeprefix(marks.opening).strip(), answer.strip()
    return None, reply


YES = ("yes", "true")
NO = ("no", "false")
VERDICT_TOKENS = 16
"""Enough for "The answer is **yes**", and the least that some hosts allow."""
_SLIGHTEST = 1e-3
_ANY = re.compile(rf"\b(?:{'|'.join(YES + NO)})\b", re.IGNORECASE)
_ECHO = re.compile(r"\b(?:yes|true)\W*(?:or|/)\W*(?:no|false)\b", re.IGNORECASE)
_WORD = rf"(?P<not>not\W+)?(?P<word>{'|'.join(YES + NO)})\b"
_ENDS = r"(?= *(?:$|[^\w ]|_|because|since))"
_PLACES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # As the answer, in so many words.
        r"(?:\b(?:answer|verdict)(?: to \w+ \w+)?(?:\W+(?:is|would be)\b|\W*:)|\\boxed(?:\W+text)?)"
        rf"[\W_]*{_WORD}(?! (?:one|doubt|longer)\b)",
        # At the start. "No" can also begin a phrase.
        rf"^[\W_]*{_WORD}(?:(?<!no)|{_ENDS}|(?= (?:it|the|this|that|there|they|i)\b))",
        # As the model's own view, in a sentence that holds nothing else.
        r"(?:^|[.!?\n])\W*I(?: would|['’]d| will|['’]ll)?(?: have to)? "
        rf"(?:say|answer|go with|think|believe|guess)[\W_]+{_WORD}{_ENDS}",
        # As a clause of its own.
        rf"(?:[,.:;?!\n]|\b(?:so|probably|therefore|likely)\b)[\W_]*{_WORD}{_ENDS}",
        # As what something is.
        rf"(?:\b(?:is|was)|['’]s)(?P<short>n['’]t)?[\W_]+{_WORD}{_ENDS}",
    )
]
_HEDGE = re.compile(r"n['’]t\b|\b(?:not|cannot|unlikely|whether|if|doubt|although|unclear)\b", re.I)
_DENIAL = re.compile(r"\W*I (?:do not|don['’]t) (?:think|believe)\b", re.IGNORECASE)


class Stated(NamedTuple):
    """`at` is where the word starts; None where a "not" turns it, so its chances say nothing."""

    yes: bool
    at: int | None


def stated_verdict(text: str) -> Stated | None:
    """By the plainest way in which it is said. None where two such places differ."""
    text = _ECHO.sub(lambda echo: "?" * len(echo[0]), text)
    for place in _PLACES:
        verdicts = []
        for match in place.finditer(text):
            turns = bool(match["not"]) + bool(match.groupdict().get("short"))
            if place is _PLACES[-1]:
                unquoted = re.sub('["“][^"”]*["”]', "", text[: match.start()])
                clause = re.split(r"[.!?\n]", unquoted)[-1]
                if _DENIAL.match(clause):
                    turns += 1
                elif _HEDGE.search(clause):
                    continue
            yes = (match["word"].lower() in YES) != turns % 2
            verdicts.append(Stated(yes, None if turns else match.start("word")))
        if verdicts:
            return verdicts[0] if len({verdict.yes for verdict in verdicts}) == 1 else None
    return None


def verdict_of(
    text: str, chances: tuple[float, float] | None, mass: float | None, how: Said, *, graded: bool
) -> Verdict | Refusal:
    """`chances` are the logarithms of P(yes) and P(no). They never overrule the text.

    Among the verdicts of a `graded` model, one without them would pass for a certain one.
    """
    stated = stated_verdict(text)
    if stated is None and (chances is None or _ANY.search(_ECHO.sub("", text))):
        reason = f"the reply {text!r} is neither yes nor no, or not plainly"
        return Refusal(reason=reason, reply=text)
    if graded and chances is None:
        reason = f"the reply {text!r} has no probability for its yes or no"
        return Refusal(reason=reason, reply=text)
    logit = bounded(chances[0] - chances[1]) if chances else CERTAIN
    if stated and (logit == 0 or (logit > 0) != stated.yes):
        logit = math.copysign(_SLIGHTEST if chances else CERTAIN, stated.yes - 0.5)
    how = replace(how, reply=text or None, cut=None if stated and how.cut == "answer" else how.cut)
    return Verdict(strength=sigmoid(logit), logit=logit, mass=mass, **how.said)


_FENCE = re.compile(r"```(?:\w*\n|json)?(.*)```", re.DOTALL)
_WRAPPING = " \t\r\n*_`\"'“”‘’[]()"
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_])[\s,_\-‐‑–]+(?=[^\W\d_])")


def read_fields(text: str, asked: StructuredPrompt, *, cut: bool = False) -> dict[str, Any] | None:
    """From a JSON object that fits. A single field may also be the whole reply, unless `cut`.

    Prose is never searched for an answer.
    """
    from jsonschema import Draft202012Validator  # type: ignore[import-untyped]

    text = text.strip()
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1].strip()
    parsed = _json_object(text)
    if parsed is None and len(asked.fields) == 1 and not cut:
        parsed = dict.fromkeys(asked.fields, text)
    fields = {name: value for name, value in (parsed or {}).items() if name in asked.fields}
    if len(asked.fields) == 1:
        fields = {name: _short_answer(value, asked) for name, value in fields.items()}
    return fields if Draft202012Validator(asked.schema).is_valid(fields) else None


def _json_object(text: str) -> dict[str, Any] | None:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a field has two values")
        return dict(pairs)

    try:
        value = json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _short_answer(value: Any, asked: StructuredPrompt) -> Any:
    """What a text stands for, whatever its case, its emphasis and its lead-in."""
    if not isinstance(value, str):
        return value
    if value in asked.spellings:
        return asked.spellings[value]
    for text in (_unwrapped(value), _unwrapped(value[_lead_in(value, asked) :])):
        meant = {
            meaning
            for spelling, meaning in asked.spellings.items()
            if _comparable(spelling) == _comparable(text)
        }
        if text and len(meant) == 1:
            return meant.pop()
    (schema,) = asked.fields.values()
    if "integer" in schema.get("type", ()) and re.fullmatch(r"[0-9]{1,9}", text):
        return int(text)
    return value


def _lead_in(text: str, asked: StructuredPrompt) -> int:
    """The length of an opening such as `**Label:**`, `The label is` or `{"label":`."""
    names = "|".join(map(re.escape, [*asked.fields, *asked.lead_words]))
    opening = rf'(?:[\s*_{{"]*(?:the )?(?:{names})(?: is)?[\s:*_"]+)+'
    match = re.match(opening, text, re.IGNORECASE)
    return match.end() if match else 0


def _unwrapped(text: str) -> str:
    return text.lstrip(_WRAPPING).rstrip(_WRAPPING + ".!")


def _comparable(text: str) -> str:
    return _BETWEEN_LETTERS.sub("", _unwrapped(text)).casefold()


def choice_prompt(choice: Choice) -> StructuredPrompt:
    """An option may be given by its word, its name, or both as they are listed."""
    named = dict(zip(choice.names, choice.words, strict=True))
    listed = {f"{word}) {name}": word for name, word in named.items()}
    return StructuredPrompt(
        prompt=choice.question,
        fields={"label": {"type": "string", "enum": list(choice.words)}},
        spellings=named | listed | {word: word for word in choice.words},
    )


def named_option(text: str, choice: Choice, *, cut: bool = False) -> tuple[int, int] | None:
    """The option that a reply is, and where in the reply it starts."""
    asked = choice_prompt(choice)
    fields = read_fields(text, asked, cut=cut)
    if fields is None:
        return None
    return choice.words.index(fields["label"]), _lead_in(text, asked)


def no_option(text: str) -> Refusal:
    return Refusal(reason=f"the reply {text!r} is not one of the labels", reply=text)


def shares(weights: Sequence[float]) -> list[float] | None:
    return [weight / sum(weights) for weight in weights] if sum(weights) > 0 else None
