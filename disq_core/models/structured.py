"""Reading a reply that was asked for in a given form. Prose is never searched for an answer."""

import json
import re
from collections.abc import Sequence
from typing import Any

from disq_core.models.contract import Choice, Refusal, StructuredPrompt

_FENCE = re.compile(r"```(?:\w*\n|json)?(.*)```", re.DOTALL)
_WRAPPING = " \t\r\n*_`\"'“”‘’[]()"
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_])[\s,_\-‐‑–]+(?=[^\W\d_])")


def read_fields(text: str, asked: StructuredPrompt, *, cut: bool = False) -> dict[str, Any] | None:
    """From a JSON object that fits. A single field may also be the whole reply, unless `cut`."""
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
