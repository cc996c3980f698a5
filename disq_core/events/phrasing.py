"""How an event's text can stand in a question. Only the text is read, so any event will do."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from disq_core.english import pipeline
from disq_core.events.clauses import SUBJECTS, children, is_finite, verb_group
from disq_core.events.spelling import detokenise, keeps_capital, spell_out

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Form = Literal["past", "present", "modal", "quoted"]
"""A statement by its verb ("left", "leaves", "may leave"), or any other text, to be quoted."""
FORMS: tuple[Form, ...] = get_args(Form)
# Past this many words, a subject hides the verb of a question: "Why did the man who … leave?"
_LONGEST_INVERTED_SUBJECT = 12
# No clause is this long, and the parser's memory grows with its input.
_LONGEST_STATEMENT = 5000
# Enough characters to tell a name from a word that opens a sentence.
_OPENING = 60
_DO = {"VBD": "did", "VBZ": "does", "VBP": "do"}
# A last full stop stays where it ends an abbreviation such as "U.S.".
_CLOSING_PUNCTUATION = re.compile(r"(?:[,;:! ]|(?<!\.\w)\.)+$")


@dataclass(frozen=True, kw_only=True)
class Phrasing:
    """`event` reads "they left", and `inverted` "did they leave"."""

    form: Form
    event: str
    inverted: str


def phrase_events(texts: Sequence[str]) -> list[Phrasing]:
    """Whatever does not parse as a statement gets the form "quoted", which suits any text."""
    tidy = [_CLOSING_PUNCTUATION.sub("", detokenise(text)) or text for text in texts]
    # The parser was trained on whole sentences, with a capital and a full stop.
    short = (text.replace("’", "'") if len(text) <= _LONGEST_STATEMENT else "" for text in tidy)
    parses = pipeline().pipe((f"{text[:1].upper()}{text[1:]}." for text in short), disable=["ner"])
    return [_phrase(text, parse) for text, parse in zip(tidy, parses, strict=True)]


def continued(texts: Sequence[str]) -> list[str]:
    """Each as it would stand after "However,": with a capital only where its first word has one."""
    openings = list(dict.fromkeys(text[:_OPENING] for text in texts if text[:1].isupper()))
    parses = zip(openings, pipeline().pipe(openings, disable=["ner"]), strict=True)
    lowered = {opening for opening, parse in parses if not keeps_capital(parse[0])}
    return [text[0].lower() + text[1:] if text[:_OPENING] in lowered else text for text in texts]


def _phrase(text: str, parse: Doc) -> Phrasing:
    verb = None if text.endswith("?") or text.startswith("“") else _main_verb(parse)
    if verb is None or len(parse.text) != len(text) + 1:
        quoted = re.sub("^“([^“”]*)”$", r"\1", text).replace("“", "‘").replace("”", "’")
        return Phrasing(form="quoted", event=quoted, inverted=f"is it that {text}")
    # "Snowball" may be a name, whatever this short text suggests.
    if parse[0].tag_ != "NN" and not keeps_capital(parse[0]):
        text = text[0].lower() + text[1:]
    return Phrasing(
        form=_form(verb), event=text, inverted=_invert(text, verb) or f"is it that {text}"
    )


def _main_verb(parse: Doc) -> Token | None:
    """The verb of a single statement whose subject comes first."""
    roots = [token for token in parse if token.dep_ == "ROOT"]
    if len(roots) != 1 or not is_finite(roots[0]):
        return None
    verb = roots[0]
    subjects = children(verb, *SUBJECTS)
    if not subjects or subjects[0].i > verb_group(verb)[0].i:
        return None
    return verb if subjects[0].left_edge.i == 0 and parse[0].tag_[0] != "W" else None


def _form(verb: Token) -> Form:
    tensed = verb_group(verb)[0]
    if tensed.tag_ == "MD":
        return "modal"
    return "past" if tensed.tag_ == "VBD" else "present"


def _invert(text: str, verb: Token) -> str | None:
    """The statement in the word order of a question, where that is safe."""
    tensed = verb_group(verb)[0]
    hidden = tensed.i > _LONGEST_INVERTED_SUBJECT or any(
        word.dep_ in ("acl", "csubj", "relcl") for word in verb.doc[: tensed.i]
    )
    if hidden or children(verb, "conj"):
        return None
    before, after = text[: tensed.idx].rstrip(), text[tensed.idx + len(tensed) :]
    if tensed == verb and verb.lemma_ != "be":
        known = (
            verb.tag_ == "VBP"
            or verb.lemma_ != verb.lower_
            or not verb.lower_.endswith(("ed", "s"))
        )
        if verb.tag_ not in _DO or not known or not verb.is_alpha or children(verb, "neg"):
            return None
        return f"{_DO[verb.tag_]} {before} {verb.lemma_}{after}"
    auxiliary = spell_out(tensed)
    if after[:3] in ("n't", "n’t"):
        return f"{tensed.lower_}{after[:3]} {before}{after[3:]}"
    if after[:3] in ("'ve", "’ve"):
        after = f" have{after[3:]}"
    # "Cannot" is two tokens with no space between them.
    return f"{auxiliary} {before}{' ' if after[:1].isalpha() else ''}{after}"
