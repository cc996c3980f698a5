"""Words put back together as text, with ordinary spacing and no stray punctuation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Token

_TOKENISED = re.compile(r" (?:[,.?!]|n['’]t|['’]s)(?: |$)")
_SPACE_BEFORE = re.compile(r" (?=(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b|[,;:.?!%)\]”](?!\w))")
_SPACE_AFTER = re.compile(r"(?<=[(\[“$£€#]) ")
_CITATION = re.compile(r" ?\[[\d ,–-]+\]?[–-]?")
_SPELLED_OUT = {"'ll": "will", "'re": "are", "'ve": "have", "'m": "am"}


def is_word(token: Token) -> bool:
    symbol = token.text in ("%", "&", "#", "@") or token.tag_ == "POS"
    return symbol or not (token.is_punct or token.is_space or token.is_quote)


def detokenise(text: str) -> str:
    """Turns "do n't stop , please" into "don't stop, please"."""
    text = " ".join(text.split())
    if _TOKENISED.search(text):
        text = _close_hyphens(text)
    return _SPACE_AFTER.sub("", _SPACE_BEFORE.sub("", text))


def spell(pieces: Sequence[Token | str]) -> str:
    """The pieces as text. Words that were neighbours keep the punctuation between them."""
    text = ""
    previous: Token | None = None
    for piece in pieces:
        if isinstance(piece, str):
            text += f" {piece}"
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
        return None
    if word.tag_ == "POS":
        return ""
    if between.text in ("'", "’") and word.lower_ in ("m", "re", "ve", "ll", "d", "s"):
        return between.text
    kept = [t.whitespace_ if t.is_quote or t.is_bracket else t.text_with_ws for t in between]
    return previous.whitespace_ + "".join(kept)


def _alone(word: Token, *, quoted: bool) -> str:
    """A word that no longer follows its neighbour."""
    spelled_out = _SPELLED_OUT.get(word.lower_.replace("’", "'"))
    if spelled_out and word.pos_ == "AUX":
        return spelled_out
    opens = not any(map(is_word, word.doc[max(word.sent.start, word.i - 3) : word.i]))
    return word.lower_ if opens and not (quoted or keeps_capital(word)) else word.text


def keeps_capital(word: Token) -> bool:
    """Whether the first word of a sentence is written the same way in the middle of one."""
    name = word.pos_ == "PROPN" or word.text == "I" or not word.text.istitle()
    national = word.pos_ == "ADJ" and word.lower_.endswith(("can", "ian", "ean", "ese", "ish", "i"))
    titled = word.head.pos_ == "PROPN" and word.dep_ in ("amod", "compound")
    return name or national or titled
