"""Runs side by side, on the pairs that all of them answered."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from disq_core.errors import DisqError
from disq_core.probes.answers import THRESHOLDS
from disq_core.probes.contract import Probe
from disq_core.probes.summary.metrics import Measured, Summary
from disq_core.probes.summary.tallies import Tallies
from disq_core.report.plain import plain
from disq_core.statistics.estimate import Difference, Estimate


@dataclass(frozen=True, kw_only=True)
class Standings:
    """For each figure, every run's value, and the paired test between every two runs."""

    pairs: int
    figures: Mapping[str, Mapping[str, Estimate]]
    differences: Mapping[str, tuple[Difference, ...]]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`notes` say in what the runs are not alike."""

    probe: Probe
    overall: Standings
    slices: Mapping[str, Mapping[str, Standings]]
    summaries: Mapping[str, Summary]
    notes: Sequence[str] = ()

    def leading(self, *preferred: str) -> str:
        """The figure that a leaderboard takes unless it is told another."""
        names, figures = (*preferred, *self.probe.leading), self.overall.figures
        known = (f for f in names if any(e.value is not None for e in figures[f].values()))
        return next(known, names[-1])

    @property
    def first(self) -> Summary:
        return next(iter(self.summaries.values()))

    def record(self) -> dict[str, Any]:
        """The keys are public."""
        slices = {f"by_{by}": parts for by, parts in {"type": {}, **self.slices}.items()}
        summaries = {name: self.probe.summary_record(own) for name, own in self.summaries.items()}
        more: dict[str, Any] = {"unit": self.first.overall.unit, **slices, "summaries": summaries}
        more["notes"] = self.notes
        return dict(plain(self.overall), **plain(more))


def compare(
    probe: Probe, runs: Mapping[str, Tallies], threshold: float, *, match_links: bool = False
) -> Comparison:
    """With `match_links`, each later run takes the threshold nearest the first's link rate."""
    if match_links and probe.one_threshold:
        raise DisqError(f"Link rates cannot be matched between runs of the {probe.label} probe.")
    runs, threshold = _on_shared_pairs(runs), probe.checked_threshold(threshold)
    first = next(iter(runs))
    summaries, whole, slices = {}, {}, {}
    for name, own in runs.items():
        at = _nearest(own, runs[first], threshold) if match_links else threshold
        summaries[name], whole[name], slices[name] = probe.measure(own, at)
    names = list(dict.fromkeys([*probe.leading, *(m.name for m in probe.metrics if m.compared)]))
    return Comparison(
        probe=probe,
        overall=_standings(whole, names),
        slices={
            by: {part: _standings({n: slices[n][by][part] for n in runs}, names) for part in parts}
            for by, parts in slices[first].items()
            # Documents are slices only where they are too few to be resampled.
            if by != "document"
        },
        summaries=summaries,
    )


def _standings(runs: Mapping[str, Measured], figures: Sequence[str]) -> Standings:
    """The runs were measured on the same pairs, under the same resamples."""
    first = next(iter(runs.values()))
    known = {figure: first.figures[figure] for figure in figures if figure in first.figures}
    return Standings(
        pairs=first.pairs,
        figures={f: {name: run.figures[f].estimate for name, run in runs.items()} for f in known},
        differences={
            figure: own.bootstrap.differences(
                {name: run.figures[figure].draws for name, run in runs.items()},
                np.ones(own.pairs, dtype=bool),
                empty="the figure is undefined for one of the runs",
                n=own.pairs,
            )
            for figure, own in known.items()
        },
    )


def _on_shared_pairs(runs: Mapping[str, Tallies]) -> dict[str, Tallies]:
    name, first = next(iter(runs.items()))
    if all(np.array_equal(run.rows.positions, first.rows.positions) for run in runs.values()):
        return {name: replace(tallies, rows=first.rows) for name, tallies in runs.items()}
    shared = reduce(np.intersect1d, [tallies.rows.positions for tallies in runs.values()])
    places = {name: np.searchsorted(run.rows.positions, shared) for name, run in runs.items()}
    rows = first.rows if len(first.rows) == len(shared) else first.rows.only(places[name])
    return {name: tallies.only(places[name], rows) for name, tallies in runs.items()}


def _nearest(tallies: Tallies, first: Tallies, preferred: float) -> float:
    own, links = (run.count("links").sum(axis=0, dtype=np.int64) for run in (tallies, first))
    gaps = dict(zip(THRESHOLDS, abs(own - links[THRESHOLDS.index(preferred)]), strict=True))
    return min(THRESHOLDS, key=lambda t: (gaps[t], abs(t - preferred)))


def disputed_links(runs: Sequence[Mapping[int, str]], relations: Collection[str]) -> dict[int, int]:
    """By shared pair, most first: how many of its links some runs make and others do not.

    Each run has its pairs' links by position, a line a link. Only those of `relations` count.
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
    asked = np.array([not set(relations).isdisjoint(line.split()) for line in numbers], dtype=bool)
    disputed = links[(makers < len(runs)) & asked[links % max(1, len(numbers))]]
    counts = np.bincount(disputed // max(1, len(numbers)), minlength=len(shared))
    order = np.argsort(-counts, kind="stable")
    return dict(zip(np.array(shared)[order].tolist(), counts[order].tolist(), strict=True))
