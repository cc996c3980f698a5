"""Where in a sentence a written answer lies, if it lies there at all."""

import re
import unicodedata
from difflib import SequenceMatcher

from disq_core.english import stem, word_set

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_NEGATION = re.compile(r"\b(?:not|never|cannot|no(?= \w))\b|n['’]t\b", re.IGNORECASE)
# These say nothing of where an answer comes from. The connectives are among them, as models
# open with one ("Because…") whether the text has it or not.
_FUNCTION_WORDS = word_set(
    """a an the this that these those it its he she they we you i his her their our your my him
    them us me is are was were be been being am has have had do does did s t d ll re ve m of in on
    at to for from by with as and or but so because since while when after before then there which
    who what why how sentence answer 1 2"""
)


def ground(answer: str, sentence: str, *, besides: str = "") -> tuple[int, int] | None:
    """The range of `sentence` that the answer quotes or closely restates.

    It must hold over half of the answer's content words. Those that only echo `besides` (the
    question, say, in "The bridge closed because it rained") do not count. An answer with a
    negation that neither has is not in the sentence, however many words they share.
    """
    if _NEGATION.search(answer) and not _NEGATION.search(f"{sentence} {besides}"):
        return None
    places = [word.span() for word in _WORD.finditer(sentence)]
    words, answer_words = _words(sentence), _words(answer)
    runs = SequenceMatcher(None, answer_words, words, autojunk=False).get_matching_blocks()[:-1]
    if len(runs) == 1 and runs[0].size == len(answer_words):
        return places[runs[0].b][0], places[runs[0].b + len(answer_words) - 1][1]
    content, present = _content(answer), _content(sentence)
    echoed = _content(besides)
    new_words = content - echoed or content
    if 2 * len(new_words & present) <= len(new_words):
        return None
    held = [
        n
        for a, b, size in runs
        if new_words & {*answer_words[a : a + size]}
        for n in range(b, b + size)
    ]
    # Words that were reordered are in no run.
    held += [words.index(word) for word in (new_words & present) - {words[n] for n in held}]
    return places[min(held)][0], places[max(held)][1]


def repeats(answer: str, asked: str, question: str, answering: str) -> bool:
    """Whether the answer only repeats the asked-about sentence, or the question on it."""
    phrase = " ".join(["", *_words(answer), ""])
    if phrase in " ".join(["", *_words(answering), ""]):
        return False
    content, repeated = _content(answer), _content(f"{asked} {question}")
    if not content:
        return phrase in " ".join(["", *_words(asked), ""])
    new = content - repeated
    if not new:
        # Both sentences may have these words: the answer is from the one that has more of them.
        return not content <= _content(answering) or content <= _content(asked)
    # A stray word, such as one cut off by the limit on tokens, does not make a repeat an answer.
    return 5 * len(new) <= len(content) and not new & _content(answering)


def _words(text: str) -> list[str]:
    folded = (unicodedata.normalize("NFKC", word).casefold() for word in _WORD.findall(text))
    return [word if word in _FUNCTION_WORDS else stem(word) for word in folded]


def _content(text: str) -> set[str]:
    return set(_words(text)) - _FUNCTION_WORDS
