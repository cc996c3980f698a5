"""A guess at a clause's predicate from its words alone, so that an import needs no parser."""

from collections.abc import Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BE = _words("am is are was were be been being 's 're 'm")
_HAVE = _words("have has had 've")
_MODALS = _words("do does did can ca could will wo would shall should may might must 'll 'd")
_AUXILIARIES = _BE | _HAVE | _MODALS
_SUBJECTS = _words("i you he she it we they who")
_BEFORE_NOUNS = _words(
    "a an the my your his her its our their some any no every each of in on at for with from by "
    "about into as"
)
_FUNCTION_WORDS = (
    _SUBJECTS | _BEFORE_NOUNS | _words("and or but that this these those there to if when what")
)
_ADVERBS = _words("not n't also just never still now then even always often already all so very")
_IRREGULAR = _words(
    "became began bought broke brought built came caught chose drew drove fell felt flew found "
    "gave got grew held hit kept knew led left lost made meant met paid put ran rose said sank sat "
    "saw sent set shook shut sold spent spoke stood struck taught thought threw told took went "
    "won wrote done gone given grown known seen shown taken written become becomes come comes get "
    "gets give gives go goes know knows make makes means say says see sees seem seems shows take "
    "takes think thinks want wants"
)


def likely_predicate(words: Sequence[str]) -> int:
    """The position of the first word that looks like a main verb. `words` are in lower case."""
    content = [(n, w) for n, w in enumerate(words) if not _is_adverb(w)]
    spelled = ["", *(word for _, word in content), ""]
    for place, (number, word) in enumerate(content):
        before, after = spelled[place], spelled[place + 2]
        if word in _AUXILIARIES:
            possessive = word == "'s" and before not in _FUNCTION_WORDS
            helps = after in _AUXILIARIES or _is_inflected(after)
            if not (possessive or helps or (word in _MODALS and after)):
                return number
        elif word not in _FUNCTION_WORDS and (
            before in _SUBJECTS | _MODALS or (_is_inflected(word) and before not in _BEFORE_NOUNS)
        ):
            return number
    # With no such word, the verb most often follows a subject of one noun.
    rest = [number for number, word in content if word not in _FUNCTION_WORDS]
    return rest[:2][-1] if rest else 0


def _is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and not word.endswith(("fly", "ply", "rely")))


def _is_inflected(word: str) -> bool:
    regular = len(word) > 3 and word.endswith(("ed", "ing")) and not word.endswith("thing")
    return regular or word in _IRREGULAR
