"""Runs side by side, on the pairs that all of them answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Generic, TypeVar

import numpy as np

from disq_core.probes.answers import THRESHOLD
from disq_core.probes.open.summary import OpenMeasures, RunSummary, Tallies
from disq_core.probes.open.tally import COUNTS, THRESHOLDS
from disq_core.probes.summary.metrics import Standings, standings
from disq_core.probes.true_false.score import ScoreMeasures, ScoreSummary, VerdictTallies
from disq_core.statistics.estimate import Difference, Estimate

OPEN_FIGURES = (
    "symmetric_uncontradicted", "symmetric", "contradiction", "hallucination", "links_per_pair",
)  # fmt: skip
SCORE_FIGURES = (
    "score", "mean_over_senses", "targeted", "counterfactual", "consistency", "yes_rate", "auc",
    "symmetric", "contradiction",
)  # fmt: skip

Summary = TypeVar("Summary", RunSummary, ScoreSummary)
_Tallies = TypeVar("_Tallies", Tallies, VerdictTallies)


@dataclass(frozen=True, kw_only=True)
class Comparison(Generic[Summary]):
    """`figures` has every run's value of each figure, and `differences` the paired tests.

    `ranked_by` is the figure that a leaderboard takes unless it is told another.
    """

    pairs: int
    unit: str
    ranked_by: str
    figures: Mapping[str, Mapping[str, Estimate]]
    differences: Mapping[str, tuple[Difference, ...]]
    by_sense: Mapping[str, Standings]
    by_type: Mapping[str, Standings]
    summaries: Mapping[str, Summary]


def compare_open(
    runs: Mapping[str, Tallies], threshold: float = THRESHOLD, *, match_links: bool = False
) -> Comparison[RunSummary]:
    """With `match_links`, each later run takes the threshold nearest the first's link rate."""
    runs = _on_shared_pairs(runs)
    links = _links(next(iter(runs.values())))[threshold]
    measured = {
        name: OpenMeasures(
            tallies, _nearest(tallies, links, threshold) if match_links else threshold
        )
        for name, tallies in runs.items()
    }
    overall = standings({name: run.overall for name, run in measured.items()}, OPEN_FIGURES)
    auc = standings({name: run.aucs for name, run in measured.items()}, ("mean",))
    figures = {"sense_auc": auc.figures["mean"], **overall.figures}
    has_auc = any(estimate.value is not None for estimate in figures["sense_auc"].values())
    ranked_by, first = "sense_auc" if has_auc else OPEN_FIGURES[0], next(iter(measured.values()))
    return Comparison(
        pairs=overall.pairs,
        unit=first.overall.bootstrap.unit,
        ranked_by=ranked_by,
        figures=figures,
        differences={"sense_auc": auc.differences["mean"], **overall.differences},
        by_sense={
            sense: standings({n: run.by_sense[sense] for n, run in measured.items()}, OPEN_FIGURES)
            for sense in first.by_sense
        },
        by_type={},
        summaries={name: run.summary() for name, run in measured.items()},
    )


def compare_scores(runs: Mapping[str, VerdictTallies]) -> Comparison[ScoreSummary]:
    measured = {name: ScoreMeasures(tallies) for name, tallies in _on_shared_pairs(runs).items()}
    overall = standings({name: run.overall for name, run in measured.items()}, SCORE_FIGURES)
    first = next(iter(measured.values()))
    return Comparison(
        pairs=overall.pairs,
        unit=first.overall.bootstrap.unit,
        ranked_by="score",
        figures=overall.figures,
        differences=overall.differences,
        by_sense={
            sense: standings({n: run.by_sense[sense] for n, run in measured.items()}, SCORE_FIGURES)
            for sense in first.by_sense
        },
        by_type={
            kind: standings({n: run.by_type[kind] for n, run in measured.items()}, SCORE_FIGURES)
            for kind in first.by_type
        },
        summaries={name: run.summary() for name, run in measured.items()},
    )


def _on_shared_pairs(runs: Mapping[str, _Tallies]) -> dict[str, _Tallies]:
    name, first = next(iter(runs.items()))
    if all(np.array_equal(run.rows.positions, first.rows.positions) for run in runs.values()):
        return {name: replace(tallies, rows=first.rows) for name, tallies in runs.items()}
    shared = reduce(np.intersect1d, [tallies.rows.positions for tallies in runs.values()])
    places = {name: np.searchsorted(run.rows.positions, shared) for name, run in runs.items()}
    rows = first.rows if len(first.rows) == len(shared) else first.rows.only(places[name])
    return {name: tallies.only(places[name], rows) for name, tallies in runs.items()}


def _links(tallies: Tallies) -> dict[float, int]:
    totals = tallies.counts[:, COUNTS.index("links")].sum(axis=0, dtype=np.int64)
    return dict(zip(THRESHOLDS, totals.tolist(), strict=True))


def _nearest(tallies: Tallies, links: int, preferred: float) -> float:
    own = _links(tallies)
    return min(THRESHOLDS, key=lambda t: (abs(own[t] - links), abs(t - preferred)))


def disputed_links(runs: Sequence[Mapping[int, str]]) -> dict[int, int]:
    """By shared pair, most first: how many of its links some runs make and others do not.

    Each run has its pairs' links by position, a line a link.
    """
    shared = sorted(set(runs[0]).intersection(*runs))
    lines = ["\n".join(filter(None, map(run.__getitem__, shared))).splitlines() for run in runs]
    numbers = {line: n for n, line in enumerate(set().union(*lines))}
    made = []
    for run, own in zip(runs, lines, strict=True):
        sizes = [text.count("\n") + 1 if text else 0 for text in map(run.__getitem__, shared)]
        links = np.fromiter(map(numbers.__getitem__, own), np.int64, len(own))
        made.append(np.repeat(np.arange(len(shared)), sizes) * len(numbers) + links)
    links, makers = np.unique(np.concatenate(made), return_counts=True)
    counts = np.bincount(links[makers < len(runs)] // max(1, len(numbers)), minlength=len(shared))
    order = np.argsort(-counts, kind="stable")
    return dict(zip(np.array(shared)[order].tolist(), counts[order].tolist(), strict=True))
