"""Runs side by side, on the pairs that all of them answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import bdtr

from disq_core.errors import DisqError
from disq_core.probes.answers import THRESHOLDS
from disq_core.probes.contract import Probe
from disq_core.probes.readings import RIGHT, WRONG
from disq_core.probes.summary.metrics import RIGHT_PAIRS, Measured, Summary
from disq_core.probes.summary.outcomes import Outcomes, having, judged, scored
from disq_core.probes.summary.tallies import Tallies
from disq_core.report.plain import plain
from disq_core.report.table import counted
from disq_core.statistics.estimate import Difference, Estimate


@dataclass(frozen=True, kw_only=True)
class Standings:
    """For each figure, every run's value, and the paired test between every two runs."""

    pairs: int
    figures: Mapping[str, Mapping[str, Estimate]]
    differences: Mapping[str, tuple[Difference, ...]]


@dataclass(frozen=True, kw_only=True)
class Duel:
    """Of the pairs that have a right answer, how many each of two runs reads rightly."""

    first: str
    second: str
    both: int
    only_first: int
    only_second: int
    neither: int


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`notes` say in what the runs are not alike."""

    probe: Probe
    overall: Standings
    slices: Mapping[str, Mapping[str, Standings]]
    summaries: Mapping[str, Summary]
    duels: Sequence[Duel] = ()
    notes: Sequence[str] = ()

    def leading(self) -> str:
        """The figure that a leaderboard takes unless it is told another."""
        return self.probe.leader(self.summaries.values()).name

    @property
    def first(self) -> Summary:
        return next(iter(self.summaries.values()))

    def record(self) -> dict[str, Any]:
        """The keys are public."""
        slices = {f"by_{by}": parts for by, parts in {"type": {}, **self.slices}.items()}
        summaries = {name: self.probe.summary_record(own) for name, own in self.summaries.items()}
        more: dict[str, Any] = {"unit": self.first.overall.unit, **slices, "summaries": summaries}
        more |= {"notes": self.notes, "duels": self.duels}
        return dict(plain(self.overall), **plain(more))


def compare(
    probe: Probe, runs: Mapping[str, Tallies], threshold: float, *, match_links: bool = False
) -> Comparison:
    """The runs are as `on_shared_pairs` gives them."""
    first = next(iter(runs))
    summaries, whole, slices = {}, {}, {}
    for name, at in thresholds(probe, runs, threshold, match_links=match_links).items():
        summaries[name], whole[name], slices[name] = probe.measure(runs[name], at)
    names = compared_figures(probe)
    return Comparison(
        probe=probe,
        overall=standings(whole, names),
        slices={
            by: {part: standings({n: slices[n][by][part] for n in runs}, names) for part in parts}
            for by, parts in slices[first].items()
            # Documents are slices only where they are too few to be resampled.
            if by != "document"
        },
        summaries=summaries,
        duels=_duels(runs) if probe.reads else (),
        notes=_held_back_notes(runs[first].outcomes),
    )


def _held_back_notes(outcomes: Outcomes) -> list[str]:
    held_back = int(np.sum(judged(outcomes) & outcomes["held_back"]))
    if not held_back:
        return []
    pairs = counted(int(scored(outcomes).sum()), "pair")
    return [
        f"The readings and their baselines are scored on {pairs} that every run could get right "
        f"and no read-out was fitted on. That leaves out {held_back:,}."
    ]


def _duels(runs: Mapping[str, Tallies]) -> list[Duel]:
    counts = np.all([scored(run.outcomes) for run in runs.values()], axis=0)
    outcomes = {name: run.outcomes[counts] for name, run in runs.items()}
    right = {name: having(outcomes[name], RIGHT) for name in runs}
    wrong = {name: having(outcomes[name], WRONG) for name in runs}
    return [
        Duel(
            first=a,
            second=b,
            both=int(np.sum(right[a] & right[b])),
            only_first=int(np.sum(right[a] & wrong[b])),
            only_second=int(np.sum(wrong[a] & right[b])),
            neither=int(np.sum(wrong[a] & wrong[b])),
        )
        for a, b in combinations(runs, 2)
    ]


def thresholds(
    probe: Probe, runs: Mapping[str, Tallies], threshold: float, *, match_links: bool
) -> dict[str, float]:
    """With `match_links`, those at which the runs make most nearly as many links.

    One run stays at `threshold`: the one that the others can come closest to.
    """
    if match_links and probe.one_threshold:
        raise DisqError(f"Link rates cannot be matched between runs of the {probe.label} probe.")
    threshold = probe.checked_threshold(threshold)
    if not match_links:
        return dict.fromkeys(runs, threshold)
    links = {
        name: dict(zip(THRESHOLDS, run.count("links").sum(axis=0).tolist(), strict=True))
        for name, run in runs.items()
    }

    def nearest(target: int) -> dict[str, float]:
        return {
            name: min(counts, key=lambda at: (abs(counts[at] - target), abs(at - threshold)))
            for name, counts in links.items()
        }

    def spread(matched: Mapping[str, float]) -> int:
        counts = [links[name][at] for name, at in matched.items()]
        return int(max(counts) - min(counts))

    targets = sorted(counts[threshold] for counts in links.values())
    return min(map(nearest, targets), key=spread)


def compared_figures(probe: Probe) -> list[str]:
    return list(dict.fromkeys([*probe.leading, *(m.name for m in probe.metrics if m.compared)]))


def standings(
    runs: Mapping[str, Measured], figures: Sequence[str], *, corrected: bool = True
) -> Standings:
    """The runs were measured on the same pairs, under the same resamples."""
    first = next(iter(runs.values()))
    known = {figure: first.figures[figure] for figure in figures if figure in first.figures}

    def floor(figure: str, a: str, b: str) -> float:
        """McNemar's exact p: a few pairs that all fall one way resample as if that were certain."""
        if figure != RIGHT_PAIRS.name:
            return 0.0
        gap = runs[a].totals.columns["right"] - runs[b].totals.columns["right"]
        wins, losses = np.sum(gap > 0), np.sum(gap < 0)
        return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))

    return Standings(
        pairs=first.pairs,
        figures={f: {name: run.figures[f].estimate for name, run in runs.items()} for f in known},
        differences={
            figure: own.bootstrap.differences(
                {name: run.figures[figure].draws for name, run in runs.items()},
                np.ones(own.pairs, dtype=bool),
                empty="the figure is undefined for one of the runs",
                n=own.pairs,
                corrected=corrected,
                floor=partial(floor, figure),
            )
            for figure, own in known.items()
        },
    )


def on_shared_pairs(runs: Mapping[str, Tallies], *, unlike_relations: bool) -> dict[str, Tallies]:
    """Under the same resamples. A pair that is held back from one run is held back from all.

    Where the runs asked `unlike_relations`, so is a pair that one of them could not get right.
    """
    name, first = next(iter(runs.items()))
    shared = reduce(np.intersect1d, [run.rows.positions for run in runs.values()])
    places = {name: np.searchsorted(run.rows.positions, shared) for name, run in runs.items()}
    rows = first.rows if len(first.rows) == len(shared) else first.rows.only(places[name])
    if (seed := min(run.rows.seed for run in runs.values())) != rows.seed:
        rows = replace(rows, seed=seed)
    runs = {name: run.only(places[name], rows) for name, run in runs.items()}
    reasons = ("held_back", "unasked") if unlike_relations else ("held_back",)
    held_back = np.any([run.outcomes[why] for run in runs.values() for why in reasons], axis=0)
    return {name: run.holding_back(held_back) for name, run in runs.items()}
