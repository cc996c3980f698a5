"""How well a run's readings agree with people, beside how well people agree with each other."""

from collections import Counter
from dataclasses import replace
from functools import partial
from math import nan
from statistics import fmean
from typing import Any

import numpy as np

from disq_core.probes.answers import ProbedPair
from disq_core.probes.contract import Summary
from disq_core.probes.metrics import Measure, Metric, Totals
from disq_core.probes.open.reading import open_reading
from disq_core.probes.readings import highest, top_relations
from disq_core.probes.relations import RELATIONS
from disq_core.probes.tallies import Index, Tallies
from disq_core.report.table import counted
from disq_core.statistics.auc import auc_of
from disq_core.statistics.bootstrap import Floats, divide

LEAST_PAIRS = 8
"""A relation enters the mean AUC once people chose it for this many pairs."""

SCORES = (
    "voters", "agreement", "two_people", "panel",
    *(f"{kind} {name}" for kind in ("reading", "votes") for name in RELATIONS),
)  # fmt: skip
_UNVOTED = "no pair that counts has people's votes or a PDTB-3 sense with a direction"


def reading_scores(probed: ProbedPair) -> list[float]:
    """One for each of `SCORES`, and NaN for a relation that was not asked."""
    reading = open_reading(probed)
    chances, votes = (reading.chances, reading.votes) if reading else ({}, Counter())
    voters = votes.total()
    agreement = two_people = panel = 0.0
    if voters:
        agreement = fmean(votes[name] for name in top_relations(chances)) / voters
    if voters > 1:
        two_people = sum(n * (n - 1) for n in votes.values()) / (voters * (voters - 1))
        for name, count in votes.items():
            others_choice = highest({**votes, name: count - 1})
            panel += (name in others_choice) / len(others_choice) * count / voters
    by_relation = [chances.get(name, nan) for name in RELATIONS], [votes[n] for n in RELATIONS]
    return [voters, agreement, two_people, panel, *by_relation[0], *by_relation[1]]


def _score(tallies: Tallies, name: str, index: Index) -> Floats:
    """A pair that is held back counts as one that nobody voted on."""
    return tallies.score(name, index) * ~tallies.outcomes["held_back"][index]


def columns(tallies: Tallies, index: Index) -> dict[str, Floats]:
    voted = np.minimum(_score(tallies, "voters", index), 1)
    return {"agreement": _score(tallies, "agreement", index), "voted": voted}


def _commonest(totals: Totals) -> tuple[str | None, Measure]:
    """The best relation to give to every pair. One that the run never asked is out of its reach."""
    score = partial(_score, totals.tallies, index=totals.index)
    asked = [name for name in RELATIONS if not np.isnan(score(f"reading {name}")).all()]
    voters = score("voters")
    shares = {name: np.nan_to_num(divide(score(f"votes {name}"), voters)) for name in RELATIONS}
    best = max(asked or shares, key=lambda name: shares[name].sum())
    sums = totals.with_columns(commonest=shares[best], voted=totals.columns["voted"])
    return best if shares[best].any() else None, sums.share("commonest", "voted", empty=_UNVOTED)


def _among_people(name: str, totals: Totals) -> Measure:
    """Only pairs with several votes have it, so the model is tested against it on those."""
    several = _score(totals.tallies, "voters", totals.index) > 1
    sums = totals.with_columns(
        people=_score(totals.tallies, name, totals.index),
        model=totals.columns["agreement"] * several,
        several=several,
    )
    people = sums.share("people", "several", empty="no pair has two or more votes")
    return replace(people, rival=divide(sums.sums["model"], sums.sums["several"]))


def _aucs(totals: Totals) -> dict[str, Measure]:
    """By relation. One is chosen for a pair by two of its voters, or by its only one."""
    voted = np.flatnonzero(totals.columns["voted"])
    tallies, index, bootstrap = totals.tallies, totals.index[voted], totals.bootstrap.part(voted)
    needed, aucs = np.minimum(tallies.score("voters", index), 2), {}
    for name in RELATIONS:
        chances = tallies.score(f"reading {name}", index)
        chosen = tallies.score(f"votes {name}", index) >= needed
        if LEAST_PAIRS <= chosen.sum() < len(voted) and not np.isnan(chances).any():
            sums = Totals(tallies, index, bootstrap, {"chosen": chosen})
            aucs[name] = sums.measure(auc_of(bootstrap, chances, chosen), "chosen", empty="")
    return aucs


def _mean_auc(totals: Totals) -> Measure:
    draws = [auc.draws for auc in totals.cached(_aucs).values()] or [totals.sums["voted"] * nan]
    too_few = f"it needs a relation that people chose for {LEAST_PAIRS} pairs or more, but not all"
    empty = too_few if totals.columns["voted"].any() else _UNVOTED
    return totals.measure(np.mean(draws, axis=0), "voted", empty=empty)


_yardstick = partial(Metric, shown_as="share", compared=False, slow=True, group="reading")
METRICS = (
    Metric(
        "agreement",
        "Agreement with the data",
        lambda totals: totals.share("agreement", "voted", empty=_UNVOTED),
        shown_as="share",
        meaning="Agreement with the data is how often the model's reading of a pair is the "
        "relation that the data gives it, as its sense or as one person's vote. The commonest "
        "relation is the baseline: of the run's relations, it always guesses the one that the "
        "data gives most often.",
        leads=True,
        counts_right_pairs=lambda t: bool(np.all(_score(t.tallies, "voters", t.index) <= 1)),
        baselines={
            "the commonest relation": "commonest",
            "another person": "two_people",
            "the other voters' choice": "panel",
        },
        group="reading",
    ),
    _yardstick("commonest", "… of the commonest relation", lambda t: t.cached(_commonest)[1]),
    _yardstick("two_people", "… of another person", partial(_among_people, "two_people")),
    _yardstick("panel", "… of the other voters' choice", partial(_among_people, "panel")),
    Metric(
        "mean_auc",
        "Mean AUC",
        _mean_auc,
        meaning="Mean AUC is how often a relation gets more belief on a pair that people gave it "
        "than on another pair. Guessing gets 0.5.",
        baselines={"guessing": 0.5},
        slow=True,
        group="reading",
    ),
)


def details(totals: Totals) -> dict[str, Any]:
    aucs = {name: auc.estimate for name, auc in totals.cached(_aucs).items()}
    return {"commonest_relation": totals.cached(_commonest)[0], "auc": aucs}


def note(summary: Summary) -> str:
    reading = summary.details["reading"]
    voted, several = summary.figures["agreement"].n, summary.figures["two_people"].n
    if not voted:
        return "No pair that counts has votes or a PDTB-3 sense, so the readings are not scored."
    text = (
        f"Agreement is the share of a pair's votes that go to the model's top relation, on "
        f"{counted(voted, 'pair')}, of which {several:,} have several votes; a sense is one "
        f"vote. The baseline always guesses {reading['commonest_relation'] or 'none of ours'}."
    )
    return f"{text} Mean AUC is over {', '.join(reading['auc'])}." if reading["auc"] else text
