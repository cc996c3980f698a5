"""How well a run's readings agree with people, beside how well people agree with each other."""

from dataclasses import replace
from typing import Any

import numpy as np

from disq_core.probes.open.reading import READING_SCORES
from disq_core.probes.relations import RELATIONS
from disq_core.probes.summary.metrics import Measure, Metric, Totals, WholeRun
from disq_core.probes.summary.tallies import Index, Tallies
from disq_core.statistics.auc import auc_of
from disq_core.statistics.bootstrap import Floats, divide

LEAST_PAIRS = 8
"""A relation enters the mean AUC once people chose it for this many pairs."""
_UNVOTED = "no pair that counts has people's votes or a PDTB-3 sense with a direction"

AGREEMENT = Metric(
    "agreement",
    "Agreement with a person",
    lambda totals: totals.share("agreement", "voted", empty=_UNVOTED),
    percent=True,
    baselines={
        "the commonest relation": "commonest",
        "another person": "two_people",
        "the panel": "panel",
    },
)
MEAN_AUC = Metric("mean_auc", "Mean AUC", baselines={"guessing": 0.5})
_YARDSTICKS = {
    "commonest": "… of the commonest relation",
    "two_people": "… of another person",
    "panel": "… of the panel",
}
READING_METRICS = (
    AGREEMENT,
    *(Metric(name, title, percent=True, compared=False) for name, title in _YARDSTICKS.items()),
    MEAN_AUC,
)


def _kept_score(tallies: Tallies, name: str, index: Index) -> Floats:
    """A pair that is held back counts as one that nobody voted on."""
    return tallies.score(name, index) * ~tallies.outcomes["held_back"][index]


def agreement_columns(tallies: Tallies, index: Index) -> dict[str, Floats]:
    voted = np.minimum(_kept_score(tallies, "voters", index), 1)
    return {"agreement": _kept_score(tallies, "agreement", index), "voted": voted}


def people_figures(tallies: Tallies) -> WholeRun:
    """Each of `READING_METRICS`, and what they rest on."""
    everyone, bootstrap = np.arange(len(tallies.rows)), tallies.rows.bootstrap
    scores = {name: _kept_score(tallies, name, everyone) for name in READING_SCORES}
    voters = scores["voters"]
    shares = {name: np.nan_to_num(divide(scores[f"votes {name}"], voters)) for name in RELATIONS}
    # A baseline that gives a relation which the run never asked would be out of its reach.
    asked = [name for name in RELATIONS if not np.isnan(scores[f"reading {name}"]).all()]
    commonest = max(asked or shares, key=lambda name: shares[name].sum())
    columns: dict[str, Any] = agreement_columns(tallies, everyone) | {"several": voters > 1}
    columns |= {name: scores[name] for name in ("two_people", "panel")}
    columns["rival"] = scores["agreement"] * columns["several"]
    totals = Totals(bootstrap, columns | {"commonest": shares[commonest]})
    alone = "no pair has two or more votes"
    figures = {
        "agreement": totals.share("agreement", "voted", empty=_UNVOTED),
        "commonest": totals.share("commonest", "voted", empty=_UNVOTED),
        "two_people": totals.share("two_people", "several", empty=alone),
        "panel": totals.share("panel", "several", empty=alone),
    }
    rival = divide(totals.sums["rival"], totals.sums["several"])
    figures |= {name: replace(figures[name], rival=rival) for name in ("two_people", "panel")}
    aucs = _aucs(tallies, scores)
    few = f"no relation that was asked was chosen for {LEAST_PAIRS} pairs, and not for others"
    figures["mean_auc"] = totals.measure(
        np.mean([one.draws for one in aucs.values()] or [figures["panel"].draws * np.nan], axis=0),
        "voted",
        empty=few if voters.any() else _UNVOTED,
    )
    details: dict[str, Any] = {name: measure.estimate for name, measure in figures.items()}
    details["commonest_relation"] = commonest if shares[commonest].any() else None
    details["auc"] = {name: measure.estimate for name, measure in aucs.items()}
    return figures, {"reading": details}


def _aucs(tallies: Tallies, scores: dict[str, Floats]) -> dict[str, Measure]:
    """A relation is chosen for a pair by two of its voters, or by its only one."""
    voted = np.flatnonzero(scores["voters"])
    bootstrap, needed = tallies.rows.bootstrap.part(voted), np.minimum(scores["voters"][voted], 2)
    found = {}
    for name in RELATIONS:
        chances, chosen = scores[f"reading {name}"][voted], scores[f"votes {name}"][voted] >= needed
        if LEAST_PAIRS <= chosen.sum() < len(voted) and not np.isnan(chances).any():
            draws = auc_of(bootstrap, chances, chosen)
            found[name] = Totals(bootstrap, {"chosen": chosen}).measure(draws, "chosen", empty="")
    return found
