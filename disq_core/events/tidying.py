"""A sentence without the debris that misleads the parser, and the way back to its own offsets."""

import re
from dataclasses import dataclass

from disq_core.corpus.pair import Range

_TITLED = r"(?:(?:Mr|Madam)\.? (?:President(?:-in-Office)?|Chair(?:man)?|Speaker)|Commissioner)"
_DEBRIS = re.compile(
    "|".join(
        (
            # Who is addressed, which the parser takes for the subject.
            rf"^(?:(?:{_TITLED}|[Ll]adies and gentlemen), )+(?=\w)",
            r"^(?:Commissioner|Mrs?|Ms) \w+, (?=(?:you|I|we) )",
            # A backslash before a quotation mark, and a byte that was not decoded.
            r"\\+(?=[\"'])|\ufffd+",
            # What marked italics.
            r"(?<!\S)_ | _(?=[,.;:)]|$)",
            # The space in "anti- inflammatory", but not that in "pre- and post-war".
            r"(?<=[a-z]{2}-) (?!(?:and|or|to|but|as)\b)(?=[A-Za-z])",
            # A citation by number.
            r" ?\[\d[\d ,–-]*\](?:[,–-] ?\[\d[\d ,–-]*\])*",
        )
    )
)


@dataclass(frozen=True)
class Tidied:
    """`places` has, for each character of `text`, its place in the sentence."""

    text: str
    places: tuple[int, ...]

    def original(self, span: Range) -> Range:
        return self.places[span[0]], self.places[span[1] - 1] + 1


def tidied(sentence: str) -> Tidied:
    # An escaped quotation mark may have lost the space after it, and an apostrophe its bytes.
    sentence = re.sub(r'(?<=\w)\\"(?=[\w(])', '" ', sentence)
    sentence = re.sub(r"(?<=[a-zA-Z])\ufffd(?=\ufffd*(?:[stdm]|ll|re|ve)\b)", "'", sentence)
    dropped = {at for found in _DEBRIS.finditer(sentence) for at in range(*found.span())}
    places = tuple(at for at in range(len(sentence)) if at not in dropped)
    return Tidied("".join(sentence[at] for at in places), places)
