"""The templates that turn a pair, two of its events and a relation into a claim."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from disq_core.errors import DisqError
from disq_core.probes.relations import RELATIONS

_SLOT = re.compile(r"\{(\w+)\}")
_EVENTS = ("a", "b", "a_side", "b_side", "relation")
# For each template: the slots that it must hold, and those that it may.
_SLOTS = {
    "passage": (("sentence1", "sentence2"), ()),
    "connective": (("passage", "connective"), ()),
    "context": (("passage",), ("before", "after")),
    "preamble": (("passage",), ("event1", "event2")),
    "question": ((), _EVENTS),
    "statement": (("a", "b"), _EVENTS),
}
MAX_PARAPHRASES = 20


@dataclass(frozen=True, kw_only=True)
class ClaimWording:
    """`context` and `connective` wrap the passage, in that order, where a run asks for them.

    Each of `relations` has the `phrase` for the slot {relation}, and may have a `question` and a
    `statement` of its own.
    """

    passage: str
    connective: str
    context: str
    preamble: str
    question: str
    statement: str
    relations: Mapping[str, Mapping[str, str]]

    def template(self, name: str, relation: str) -> str:
        return self.relations[relation].get(name) or getattr(self, name)

    def changed(self, data: Mapping[str, Any]) -> "ClaimWording":
        """With the templates and relations that `data` sets."""
        changes: dict[str, Any] = {}
        for key, given in data.items():
            if key == "relations":
                changes[key] = {**self.relations, **self._relations(given)}
            elif key in _SLOTS:
                changes[key] = _checked(key, given)
            else:
                raise DisqError(
                    f"{key!r} is not part of the true/false probe's wording. "
                    f"Use {', '.join(_SLOTS)}, relations or paraphrases."
                )
        wording = replace(self, **changes)
        wording._check_questions()
        return wording

    def _relations(self, given: object) -> dict[str, dict[str, str]]:
        if not isinstance(given, Mapping):
            raise DisqError(
                'relations must be a table, with lines such as: reason = "the cause of"'
            )
        found = {}
        for name, entry in given.items():
            if name not in RELATIONS:
                raise DisqError(f"{name!r} is not a relation. Use {', '.join(RELATIONS)}.")
            parts = entry if isinstance(entry, Mapping) else {"phrase": entry}
            found[name] = {"phrase": self.relations[name]["phrase"]}
            for part, text in parts.items():
                if part in ("question", "statement"):
                    found[name][part] = _checked(part, text, f" for {name}")
                elif part == "phrase" and isinstance(text, str) and text.strip():
                    found[name][part] = text
                else:
                    raise DisqError(
                        f"The relation {name} takes a phrase, or a table of phrase, question and "
                        f"statement, each of them text: not {part} = {text!r}."
                    )
        return found

    def _check_questions(self) -> None:
        """Without these, a model could not tell one question from another."""
        listed = {"event1", "event2"} <= set(_SLOT.findall(self.preamble))
        for relation, changes in self.relations.items():
            for name in ("question", "statement"):
                slots = set(_SLOT.findall(self.template(name, relation)))
                if "relation" not in slots and name not in changes:
                    raise DisqError(f"The {name} must hold {{relation}}.")
                if not ({"a", "b"} <= slots or (listed and {"a_side", "b_side"} <= slots)):
                    raise DisqError(
                        f"The {name} for {relation} must hold {{a}} and {{b}}, or else {{a_side}} "
                        "and {b_side} after a preamble with {event1} and {event2}."
                    )


def fill(template: str, **slots: object) -> str:
    """In one pass, so that braces in a sentence stay text."""
    return _SLOT.sub(lambda slot: str(slots[slot[1]]), template)


def _phrases(number: int) -> dict[str, dict[str, str]]:
    return {name: {"phrase": relation.phrases[number]} for name, relation in RELATIONS.items()}


DEFAULT_CLAIMS = ClaimWording(
    passage="{sentence1} {sentence2}",
    connective="{passage} The two parts are joined by “{connective}”.",
    context="{before} {passage} {after}",
    preamble="{passage}\n\n",
    question='Based on the text above, is it true that "{b}" is {relation} "{a}"? '
    "Answer yes or no.",
    statement='"{b}" is {relation} "{a}".',
    relations=_phrases(0),
)


def claim_wordings(data: Mapping[str, Any], *, paraphrases: bool) -> tuple[ClaimWording, ...]:
    """The wording that `data` sets, then its paraphrases: its own, else if wanted the built-in."""
    listed = data.get("paraphrases", [])
    if not isinstance(listed, list) or not all(
        isinstance(entry, Mapping) and entry for entry in listed
    ):
        raise DisqError("paraphrases must be a list of tables, each of which changes the wording.")
    if len(listed) > MAX_PARAPHRASES:
        raise DisqError(f"There can be at most {MAX_PARAPHRASES} paraphrases, not {len(listed)}.")
    first = DEFAULT_CLAIMS.changed({k: v for k, v in data.items() if k != "paraphrases"})
    if paraphrases and not listed:
        listed = [{"relations": _phrases(number)} for number in (1, 2)]
    return (first, *map(first.changed, listed))


def _checked(name: str, template: object, where: str = "") -> str:
    needed, optional = _SLOTS[name]
    if not isinstance(template, str):
        raise DisqError(f"The {name}{where} must be text, not {template!r}.")
    slots, allowed = _SLOT.findall(template), dict.fromkeys((*needed, *optional))
    if missing := [slot for slot in needed if slot not in slots]:
        raise DisqError(f"The {name}{where} must hold {{{missing[0]}}}.")
    if unknown := [slot for slot in slots if slot not in allowed]:
        known = ", ".join(f"{{{slot}}}" for slot in allowed)
        raise DisqError(f"The {name}{where} holds {{{unknown[0]}}}. It may hold {known}.")
    return template
