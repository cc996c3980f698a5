"""The open probe's figures: its links and flags beside chance, and its agreement with people."""

import random
from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disq_core.probes.answers import THRESHOLDS, ProbedPair
from disq_core.probes.contract import Scoring, Summary
from disq_core.probes.flags import FLAG_TITLES, FLAGS, Link, find_links
from disq_core.probes.metrics import RIGHT_PAIRS, Measure, Metric, Totals, count_metric
from disq_core.probes.open import agreement, gold
from disq_core.probes.tallies import Index, Layout, Tallies, Tally
from disq_core.statistics.bootstrap import Floats, divide

SHUFFLES = 20
_TOPOLOGY = ("symmetric", "contradiction", "symmetric_uncontradicted")
_SHUFFLED = tuple(f"shuffled_{name}" for name in _TOPOLOGY)
"""These are summed over `SHUFFLES` shuffles."""
_CONTROL_PAIRS = ("control_pairs", "linked_control_pairs")

_RATES = {
    "symmetric": (FLAG_TITLES["symmetric"], "links"),
    "contradiction": (FLAG_TITLES["contradiction"], "links"),
    "symmetric_uncontradicted": ("Symmetric, uncontradicted", "links"),
    "hallucination": (FLAG_TITLES["hallucination"], "checked"),
    "unsupported": ("… as the answer is not in the text", "checked"),
    "control": ("… as an unrelated sentence does as well", "checked"),
}
"""Each rate's title, and the count that it is a share of."""
_CHANCE = (
    "For the rate by chance, each event keeps its links and their strengths, but they get random "
    "relations from all that were asked. A model that favours a few relations beats that easily."
)
_MEANINGS = {
    "symmetric": "A link is symmetric if the model also makes it when asked the other way round. "
    + _CHANCE,
    "contradiction": f"A link is contradicted if {FLAGS['contradiction']}.",
    "symmetric_uncontradicted": "A link is symmetric and uncontradicted if the model also makes it "
    "when asked the other way round, and gives no relation that rules it out.",
    "hallucination": "A link is a hallucination if its answer is not in the text, or if the model "
    "is nearly as sure of it with an unrelated sentence in place of the real one.",
}


def tally_pair(probed: ProbedPair, seed: int = 0) -> Tally:
    links = find_links(probed, THRESHOLDS[0])

    def count(chosen: list[Link]) -> NDArray[np.int64]:
        return np.asarray(_above([link.answer.strength for link in chosen]).sum(axis=0))

    counts = {
        "links": count(list(links)),
        "checked": count([link for link in links if link.checked]),
        "hallucination": count([link for link in links if link.hallucination]),
        "unsupported": count([link for link in links if link.hallucination == "unsupported"]),
        "control": count([link for link in links if link.hallucination == "control"]),
    }
    ceilings = gold.gold_ceilings(probed, links) | _control_ceilings(probed)
    constants = [len(ceilings.pop(name)) for name in gold.CONSTANTS]
    counts.update({name: _above(found).sum(axis=0) for name, found in ceilings.items()})
    dice = random.Random(f"{seed} {probed.pair.id}")
    shuffles = [find_links(_shuffle(probed, dice), THRESHOLDS[0]) for _ in range(SHUFFLES)]
    counts.update(zip(_TOPOLOGY, _topology(links), strict=True))
    counts.update(zip(_SHUFFLED, np.sum(list(map(_topology, shuffles)), axis=0), strict=True))
    return Tally(counts, [[*agreement.reading_scores(probed), *constants]])


def _control_ceilings(probed: ProbedPair) -> dict[str, list[float]]:
    if probed.control_pair is None:
        return {"control_pairs": [], "linked_control_pairs": []}
    strongest = max(probed.control_pair.values(), default=0)
    return {"control_pairs": [1], "linked_control_pairs": [strongest]}


def _above(ceilings: list[float]) -> NDArray[np.bool_]:
    return np.array(ceilings).reshape(-1, 1) > np.array(THRESHOLDS)


def _topology(links: tuple[Link, ...]) -> NDArray[np.int64]:
    ceilings = [link.ceilings for link in links]
    symmetric = _above([ceiling["symmetric"] for ceiling in ceilings])
    contradiction = _above([ceiling["contradiction"] for ceiling in ceilings])
    return np.array([symmetric, contradiction, symmetric & ~contradiction]).sum(axis=1)


def _shuffle(probed: ProbedPair, dice: random.Random) -> ProbedPair:
    """What a model that ignores the relation could equally have answered."""
    by_event = defaultdict(list)
    for answer in probed.answers:
        if answer.can_link:
            by_event[answer.source].append(answer)
    shuffled = []
    for answers in by_event.values():
        asked = list(dict.fromkeys(answer.relation for answer in answers))
        taken_for = dict(zip(asked, dice.sample(asked, len(asked)), strict=True))
        shuffled += [
            replace(answer, relation=taken_for[answer.relation])
            for answer in answers
            if answer.is_link(THRESHOLDS[0])
        ]
    return replace(probed, answers=tuple(shuffled))


def _columns(tallies: Tallies, index: Index, threshold: float) -> dict[str, Floats]:
    columns = tallies.columns(index, threshold) | agreement.columns(tallies, index)
    counting = ~tallies.outcomes["held_back"][index]
    columns |= {name: tallies.score(name, index) for name in gold.CONSTANTS}
    columns |= {name: columns[name] * counting for name in (*gold.COUNTS, *gold.CONSTANTS)}
    return columns | {name: columns[name] / SHUFFLES for name in _SHUFFLED}


def _share(part: str, whole: str, totals: Totals) -> Measure:
    empty = "no link was checked" if totals.columns["links"].any() else "there are no links"
    return totals.share(part, whole, empty=empty)


def _rate_metric(name: str, title: str, whole: str) -> Metric:
    return Metric(
        name,
        title,
        partial(_share, name, whole),
        shown_as="share",
        meaning=_MEANINGS.get(name, ""),
        lower_is_better=name in ("contradiction", "hallucination"),
        leads=name == "symmetric_uncontradicted",
        chance=partial(_share, f"shuffled_{name}", whole) if name in _TOPOLOGY else None,
        compared=name not in ("unsupported", "control"),
        group="rates",
    )


def _details(totals: Totals) -> dict[str, Any]:
    return {
        "reading": agreement.details(totals),
        "gold": gold.details(totals),
        "curves": _curves(totals.tallies),
    }


def _curves(tallies: Tallies) -> dict[str, list[float | None]]:
    """Each rate at every threshold."""
    needed = ("links", "checked", *_RATES, *_SHUFFLED)
    sums = {name: tallies.count(name).sum(axis=0) for name in needed}
    curves = {
        "threshold": np.array(THRESHOLDS),
        "links_per_pair": divide(sums["links"], len(tallies.rows)),
    }
    for name, (_, whole) in _RATES.items():
        curves[name] = divide(sums[name], sums[whole])
        if name in _TOPOLOGY:
            curves[f"{name}_chance"] = divide(sums[f"shuffled_{name}"] / SHUFFLES, sums[whole])
    return {
        name: [None if np.isnan(value) else float(value) for value in values]
        for name, values in curves.items()
    }


def _note(summary: Summary) -> str:
    return (
        f"{agreement.note(summary)} Flags are shares of the links above the threshold. "
        f"{_CHANCE} {gold.note(summary)}"
    ).strip()


SCORING = Scoring(
    layout=Layout(
        version=4,
        counts=("links", "checked", *_RATES, *_SHUFFLED, *_CONTROL_PAIRS, *gold.COUNTS),
        thresholds=THRESHOLDS,
        scores=(*agreement.SCORES, *gold.CONSTANTS),
    ),
    tallier=lambda spec, _: partial(tally_pair, seed=spec.seed),
    metrics=(
        *agreement.METRICS,
        RIGHT_PAIRS,
        *gold.METRICS,
        count_metric("links", "Links"),
        Metric(
            "links_per_pair",
            "Links per pair",
            lambda totals: totals.ratio("links", "pairs", empty="no pair was probed"),
            meaning="A link is a relation that the model finds between two events. The two "
            "directions are counted apart, so a symmetric link counts twice.",
        ),
        *(_rate_metric(name, title, whole) for name, (title, whole) in _RATES.items()),
        Metric(
            "unrelated_linked",
            "Unrelated pairs with a link",
            lambda totals: totals.share(
                "linked_control_pairs",
                "control_pairs",
                empty="no pair was tried with an unrelated sentence",
            ),
            shown_as="share",
            meaning="Unrelated pairs with a link are false alarms, in a separate test from "
            "hallucination. Each pair has one chance in four of being probed again with an "
            "unrelated sentence 2. This is the share of those pairs that get any link.",
            lower_is_better=True,
        ),
        count_metric("checked", "Links checked for hallucination"),
    ),
    columns=_columns,
    details=_details,
    note=_note,
    warnings=gold.warnings,
)
