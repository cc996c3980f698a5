"""The simple tenses of an English verb."""

import re

_IRREGULAR = """
    arise arose, bear bore, beat beat, become became, begin began, bend bent, bet bet, bid bid,
    bind bound, bite bit, bleed bled, blow blew, break broke, breed bred, bring brought,
    broadcast broadcast, build built, burst burst, buy bought, cast cast, catch caught,
    choose chose, cling clung, come came, cost cost, creep crept, cut cut, deal dealt, die died,
    dig dug, do did, draw drew, drink drank, drive drove, eat ate, fall fell, feed fed, feel felt,
    fight fought, find found, flee fled, fling flung, fly flew, forbid forbade, forecast forecast,
    forget forgot, forgive forgave, freeze froze, get got, give gave, go went, grow grew,
    hang hung, have had, hear heard, hide hid, hit hit, hold held, hurt hurt, keep kept,
    kneel knelt, know knew, lay laid, lead led, leave left, lend lent, let let, lie lay, light lit,
    lose lost, make made, mean meant, meet met, pay paid, put put, quit quit, read read, ride rode,
    ring rang, rise rose, run ran, say said, see saw, seek sought, sell sold, send sent, set set,
    shake shook, shed shed, shine shone, shoot shot, shrink shrank, shut shut, sing sang,
    sink sank, sit sat, sleep slept, slide slid, speak spoke, speed sped, spend spent, spin spun,
    split split, spread spread, spring sprang, stand stood, steal stole, stick stuck, sting stung,
    strike struck, swear swore, sweep swept, swim swam, swing swung, take took, teach taught,
    tear tore, tell told, think thought, throw threw, tie tied, wake woke, wear wore, weep wept,
    win won, write wrote
"""
_PAST = dict(entry.split() for entry in _IRREGULAR.split(","))
_PREFIXES = ("", "fore", "mis", "out", "over", "re", "un", "under", "up", "with")


def past_tense(lemma: str, participle: str) -> str:
    """The -ing `participle` shows whether the last consonant doubles."""
    for prefix in _PREFIXES:
        if lemma.startswith(prefix) and (past := _PAST.get(lemma.removeprefix(prefix))):
            return prefix + past
    stem = participle.removesuffix("ing")
    if re.search("[^aeiou]y$", stem):
        return f"{stem[:-1]}ied"
    return f"{stem.removesuffix('e')}ed"


def third_person(lemma: str) -> str:
    if lemma == "have":
        return "has"
    if re.search("[^aeiou]y$", lemma):
        return f"{lemma[:-1]}ies"
    return f"{lemma}es" if re.search("(s|x|z|ch|sh|[^o]o)$", lemma) else f"{lemma}s"
