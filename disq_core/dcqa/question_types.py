"""The type of a question, by the built-in rules or by a user's classifier."""

from collections import defaultdict
from collections.abc import Sequence

from disq_core import english
from disq_core.dcqa.type_rules import type_by_rules

PUBLISHED = {
    "verification": (4.0, 7.9, 15.5),
    "disjunctive": (0.1, 1.0, 1.3),
    "concept": (31.3, 32.5, 23.3),
    "extent": (7.7, 5.7, 4.9),
    "example": (13.7, 6.9, 15.0),
    "comparison": (0.6, 0.5, 0.8),
    "cause": (14.1, 31.8, 13.8),
    "consequence": (4.2, 0.6, 1.5),
    "procedural": (14.3, 10.8, 14.7),
    "judgmental": (9.9, 2.4, 9.2),
}
"""Table 2 of Ko et al. (2022), in percent, for each of `PUBLISHED_CORPORA`."""
PUBLISHED_CORPORA = ("INQUISITIVE", "DCQA", "TED-Q")
TYPES = tuple(PUBLISHED)

_known: dict[str | None, dict[str, str]] = defaultdict(dict)


def question_types(questions: Sequence[str], classifier: str | None = None) -> list[str]:
    """`classifier` is a Hugging Face id or a folder. A process classifies each question once."""
    known = _known[classifier]
    new = [text for text in dict.fromkeys(questions) if text not in known]
    if new and classifier:
        from disq_core.models.families.classifier import classify

        known.update(zip(new, classify(classifier, new, TYPES), strict=True))
    elif new:
        parses = english.pipeline().pipe(new, disable=["ner"], batch_size=256)
        known.update(zip(new, map(type_by_rules, parses), strict=True))
    return [known[text] for text in questions]


def classified_by(classifier: str | None) -> str:
    by = f"the classifier {classifier}" if classifier else "rules over spaCy's parse"
    return f"Question types are automatic, from {by}."
