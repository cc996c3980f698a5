"""Words put back together as text, with ordinary spacing and no stray punctuation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from disq_core.english import pipeline
from disq_core.events.clauses import is_word

if TYPE_CHECKING:
    from spacy.tokens import Token

_TOKENISED = re.compile(r" (?:[,.?!]|n['’]t|['’]s)(?: |$)")
_SPACE_BEFORE = re.compile(r" (?=(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b|[,;:.?!%)\]”](?!\w))")
# Events cut from a parse can lose their auxiliary: "investors n't paying".
_LONE_NOT = re.compile(
    r"\b((?:is|are|was|were|ai|do|does|did|has|have|had|ca|wo|sha|[cw]ould|should|might|must"
    r"|need) )?(?<!\S)n['’]t\b",
    re.IGNORECASE,
)
# DISRPT's, for what was left out of a discontinuous argument.
_GAP_MARK = "<*>"
_SPACE_AFTER = re.compile(r"(?<=[(\[“$£€#]) ")
_CITATION = re.compile(r" ?\[[\d ,–-]+\]?[–-]?")
_SPELLED_OUT = {"'ll": "will", "'re": "are", "'ve": "have", "'m": "am"}


def detokenise(text: str) -> str:
    """Turns "do n't stop , please" into "don't stop, please"."""
    text = " ".join(text.replace(_GAP_MARK, " ").split())
    text = _LONE_NOT.sub(lambda found: found[0] if found[1] else "not", text)
    if _TOKENISED.search(text):
        text = _close_hyphens(text)
    return _SPACE_AFTER.sub("", _SPACE_BEFORE.sub("", text))


def spell(pieces: Sequence[Token | str]) -> str:
    """The pieces as text. Words that were neighbours keep the punctuation between them."""
    text = ""
    previous: Token | None = None
    for piece in pieces:
        if isinstance(piece, str):
            text += piece if piece[0] == "," else f" {piece}"
            previous = None
        else:
            gap = _gap(previous, piece)
            if gap is None:
                text += f" {_alone(piece, quoted=text.endswith('“'))}"
            else:
                text += gap + piece.text
            previous = piece
    if any(not isinstance(p, str) and _TOKENISED.search(p.doc.text) for p in pieces[:1]):
        text = _close_hyphens(text)
    return detokenise(_CITATION.sub("", text)) or text.strip()


def _close_hyphens(text: str) -> str:
    return re.sub(r"(?<=\w) - (?=\w)", "-", text)


def _gap(previous: Token | None, word: Token) -> str | None:
    """What stood between neighbours, less quotes and brackets, whose partners may be gone."""
    if previous is None or previous.i >= word.i:
        return None
    between = word.doc[previous.i + 1 : word.i]
    if any(map(is_word, between)):
        beside_aside = re.fullmatch(r"\(.*\)([,;:])|([,;:]) \(.*\)", between.text)
        return f"{beside_aside[1] or beside_aside[2]} " if beside_aside else None
    if word.tag_ == "POS":
        return ""
    if between.text in ("'", "’") and word.lower_ in ("m", "re", "ve", "ll", "d", "s"):
        return between.text
    kept = [t.whitespace_ if t.is_quote or t.is_bracket else t.text_with_ws for t in between]
    return previous.whitespace_ + "".join(kept)


def _alone(word: Token, *, quoted: bool) -> str:
    """A word that no longer follows its neighbour."""
    if word.pos_ in ("AUX", "VERB") and word.text[0] in "'’":
        return spell_out(word)
    opens = not any(map(is_word, word.doc[max(word.sent.start, word.i - 3) : word.i]))
    return word.lower_ if opens and not (quoted or keeps_capital(word)) else word.text


def spell_out(auxiliary: Token) -> str:
    """A contraction in full: "'s" as "is" or "has". Any other word is only put in lower case."""
    word = auxiliary.lower_.replace("’", "'")
    later = [t for t in (*auxiliary.head.lefts, auxiliary.head) if t.i > auxiliary.i]
    perfect = auxiliary.dep_.startswith("aux") and any(
        t.lower_ in ("been", "got") or (t.tag_ == "VBN" and auxiliary.dep_ == "aux") for t in later
    )
    if word == "'s":
        return "has" if perfect else "is"
    if word == "'d":
        return "had" if perfect else "would"
    return _SPELLED_OUT.get(word, word)


def keeps_capital(word: Token) -> bool:
    """Whether the first word of a sentence is written the same way in the middle of one."""
    name = word.pos_ == "PROPN" or word.text == "I" or not word.text.istitle()
    national = word.pos_ == "ADJ" and word.lower_.endswith(("can", "ian", "ean", "ese", "ish", "i"))
    titled = word.head.pos_ == "PROPN" and word.dep_ in ("amod", "compound")
    # The tagger takes many a surname that opens a sentence for a common word.
    unknown = word.pos_ in ("ADJ", "ADV", "NOUN", "VERB") and not _in_dictionary(word)
    return name or national or titled or unknown


def _in_dictionary(word: Token) -> bool:
    forms = {word.lower_, word.lemma_.lower(), word.lower_.removesuffix("ing")}
    dictionary = _dictionary()
    return word.is_stop or not dictionary or not forms.isdisjoint(dictionary)


@cache
def _dictionary() -> frozenset[str]:
    """The common words that the lemmatizer knows; none for a lemmatizer with no word list."""
    lookups = getattr(pipeline().get_pipe("lemmatizer"), "lookups", None)
    index = lookups.get_table("lemma_index", {}) if lookups else {}
    return frozenset(word for words in index.values() for word in words)
