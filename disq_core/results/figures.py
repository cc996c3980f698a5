"""The one table of figures: by slice, by metric and by run, with the tests between them.

A summary, a comparison, a leaderboard and a view of slices all select from it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from disq_core.errors import DisqError
from disq_core.probes.answers import THRESHOLD, THRESHOLDS
from disq_core.probes.contract import Probe, Summary
from disq_core.probes.metrics import Measure, Metric, Totals
from disq_core.probes.readings import REVERSED, RIGHT, Outcomes, confusion, having, judged, scored
from disq_core.probes.tallies import Index, Tallies
from disq_core.report.table import FEW
from disq_core.statistics.bootstrap import Floats, holm
from disq_core.statistics.estimate import Difference, Estimate

CHANCE = "chance"
Slices = Mapping[str, Mapping[str, Index]]
"""By each way to cut the pairs, the rows of each slice."""


@dataclass(frozen=True, kw_only=True)
class Part:
    """The figures on some pairs, by metric and then by run. `unit` is what intervals resample.

    `differences` test every two runs. Where one run is sliced in a chosen way, `unusual` has
    the p of a slice against the whole. `tied` counts the pairs that have several right readings.
    """

    pairs: int
    unit: str
    tied: int
    figures: Mapping[str, Mapping[str, Estimate]]
    chance: Mapping[str, Mapping[str, Estimate]]
    differences: Mapping[str, tuple[Difference, ...]]
    unusual: Mapping[str, float | None]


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
class Figures:
    """One run or several, on the pairs that all of them answered.

    `against` tests each run's figures against their baselines and `CHANCE`. `wordings` has the
    whole again in each wording, where some run has more than one. A run with one keeps its figures
    there. `wording_means` has each of the others' mean of the leading figure.
    """

    probe: Probe
    metrics: Mapping[str, Metric]
    thresholds: Mapping[str, float]
    whole: Part
    slices: Mapping[str, Mapping[str, Part]]
    details: Mapping[str, Mapping[str, Any]]
    against: Mapping[str, Mapping[str, tuple[Difference, ...]]]
    wordings: Sequence[Part]
    wording_means: Mapping[str, Estimate]
    duels: Sequence[Duel]

    @property
    def runs(self) -> list[str]:
        return list(self.thresholds)

    @property
    def reworded(self) -> list[str]:
        return list(self.wording_means)

    @property
    def compared(self) -> list[Metric]:
        """Those that runs can be ranked by."""
        return [metric for metric in self.metrics.values() if metric.compared]

    def has_value(self, metric: Metric) -> bool:
        return any(figure.value is not None for figure in self.whole.figures[metric.name].values())

    @property
    def leader(self) -> Metric:
        """What the runs are ranked by, unless the user says otherwise."""

        def can_lead(metric: Metric) -> bool:
            cases = max(figure.n for figure in self.whole.figures[metric.name].values())
            return self.has_value(metric) and (cases >= FEW or not metric.case)

        leading = [metric for metric in self.metrics.values() if metric.leads]
        return next(filter(can_lead, leading), leading[-1])

    def beside(self, first: Metric) -> list[Metric]:
        """The figures that a table of runs has after `first`, in the probe's order."""
        shown = (m for m in self.metrics.values() if m.tabled and (m.compared or m.meaning))
        return [metric for metric in shown if metric is not first and self.has_value(metric)]

    def summary(self, run: str) -> Summary:
        figures = {name: runs[run] for name, runs in self.whole.figures.items() if run in runs}
        return Summary(run, figures, self.details[run])

    def baselines(self, metric: Metric, run: str) -> dict[str, Estimate]:
        """Those that have a value, by their titles."""
        estimates = {
            title: self.whole.figures[at][run] if isinstance(at, str) else Estimate(value=at)
            for title, at in metric.baselines.items()
        }
        return {title: value for title, value in estimates.items() if value.value is not None}

    @property
    def warnings(self) -> list[str]:
        of_runs = (self.probe.scoring.warnings(self.summary(run)) for run in self.runs)
        return list(dict.fromkeys(text for texts in of_runs for text in texts))


def in_all(positions: Iterable[ArrayLike]) -> Index:
    """None of the lists names a position twice, and knowing so saves most of the time."""
    return reduce(partial(np.intersect1d, assume_unique=True), map(np.asarray, positions))


def on_shared_pairs(runs: Mapping[str, Tallies], *, unlike_relations: bool) -> dict[str, Tallies]:
    """Under the same resamples. A pair that is held back from one run is held back from all.

    Where the runs asked `unlike_relations`, so is a pair that one of them could not get right.
    """
    if len(runs) == 1:
        return dict(runs)
    name, first = next(iter(runs.items()))
    shared = in_all([run.rows.positions for run in runs.values()])
    places = {name: np.searchsorted(run.rows.positions, shared) for name, run in runs.items()}
    rows = first.rows if len(first.rows) == len(shared) else first.rows.only(places[name])
    if (seed := min(run.rows.seed for run in runs.values())) != rows.seed:
        rows = replace(rows, seed=seed)
    runs = {name: run.only(places[name], rows) for name, run in runs.items()}
    reasons = ("held_back", "unasked") if unlike_relations else ("held_back",)
    held_back = np.any([run.outcomes[why] for run in runs.values() for why in reasons], axis=0)
    return {name: run.holding_back(held_back) for name, run in runs.items()}


def checked_threshold(probe: Probe, threshold: float, *, match_links: bool = False) -> float:
    threshold = round(threshold, 6)
    if not probe.asks_every_cell and (match_links or threshold != THRESHOLD):
        raise DisqError(
            f"The {probe.name} probe's figures are defined at the threshold {THRESHOLD}."
        )
    if threshold not in THRESHOLDS:
        raise DisqError(f"The threshold is one of 0.05, 0.1 … 0.95, not {threshold}.")
    return threshold


def choose_thresholds(
    probe: Probe, runs: Mapping[str, Tallies], threshold: float, *, match_links: bool = False
) -> dict[str, float]:
    """With `match_links`, those at which the runs make most nearly as many links.

    One run stays at `threshold`: the one that the others can come closest to.
    """
    threshold = checked_threshold(probe, threshold, match_links=match_links)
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


def measure(
    probe: Probe,
    runs: Mapping[str, Tallies],
    thresholds: Mapping[str, float],
    slices: Slices,
    *,
    slow_too: bool = False,
    unusual: bool = False,
) -> Figures:
    """The runs are as `on_shared_pairs` gives them. `slow_too` gives the slices every metric.

    With `unusual`, one run's slices are tested against the whole, which doubles their cost.
    """
    metrics, first = probe.scoring.metrics, next(iter(runs.values()))
    quick = [metric for metric in metrics if slow_too or not metric.slow]
    counts = {name: run.layout.wordings for name, run in runs.items() if run.layout.wordings > 1}

    def on(index: Index, chosen: Sequence[Metric], wording: int = 0) -> _Measured:
        bootstrap = first.rows.bootstrap_of(index)
        worded = {
            name: replace(run, wording=wording) if wording and name in counts else run
            for name, run in runs.items()
        }
        tables = [probe.scoring.columns(worded[name], index, thresholds[name]) for name in runs]
        totals = {
            name: Totals(worded[name], index, bootstrap, columns, sums)
            for name, columns, sums in zip(
                runs, tables, bootstrap.sums_of_tables(tables), strict=True
            )
        }
        return _Measured(totals, chosen)

    whole = on(first.everyone, metrics)
    wordings = min(counts.values(), default=1)
    reworded = [on(first.everyone, quick, number) for number in range(1, wordings)]
    figures = Figures(
        probe=probe,
        metrics={metric.name: metric for metric in metrics},
        thresholds=thresholds,
        whole=whole.part(),
        slices={
            way: _corrected(
                {
                    name: on(rows, quick).part(whole, unusual=unusual and len(runs) == 1)
                    for name, rows in parts.items()
                    if len(rows)
                }
            )
            for way, parts in slices.items()
        },
        details={name: _details(probe, totals) for name, totals in whole.totals.items()},
        against={name: whole.against(name) for name in runs},
        wordings=[],
        wording_means={},
        duels=[_duel(runs, first, second) for first, second in combinations(runs, 2)],
    )
    if not reworded:
        return figures
    worded, leader = [whole, *reworded], figures.leader.name
    return replace(
        figures,
        wordings=[wording.part() for wording in worded],
        wording_means={run: whole.mean([w.figures[leader][run] for w in worded]) for run in counts},
    )


class _Measured:
    """A `Part` with its resamples, which are too large to be kept."""

    def __init__(self, totals: Mapping[str, Totals], metrics: Sequence[Metric]) -> None:
        self.totals, self._metrics = totals, metrics
        self._first = next(iter(totals.values()))
        self._present = np.ones(len(self._first.index), dtype=bool)
        self.figures = {m.name: {run: m.measure(t) for run, t in totals.items()} for m in metrics}
        self._chance = {
            m.name: {run: m.chance(t) for run, t in totals.items()} for m in metrics if m.chance
        }

    def part(self, whole: "_Measured | None" = None, *, unusual: bool = False) -> Part:
        """The tests of a slice of `whole` are left to be corrected with the other slices'."""
        compared = [metric for metric in self._metrics if metric.compared]
        return Part(
            pairs=len(self._present),
            unit=self._first.bootstrap.unit,
            tied=int(self._first.tallies.outcomes["tied"][self._first.index].sum()),
            figures=_estimates(self.figures),
            chance=_estimates(self._chance),
            differences={m.name: self._differences(m, is_slice=bool(whole)) for m in compared},
            unusual=self._unusual(compared, whole) if whole and unusual else {},
        )

    def _differences(self, metric: Metric, *, is_slice: bool) -> tuple[Difference, ...]:
        measures = self.figures[metric.name]
        tests = self._first.bootstrap.differences(
            {run: measure.draws for run, measure in measures.items()},
            self._present,
            empty="the figure is undefined for one of the runs",
            n=len(self._present),
            corrected=not is_slice,
            floor=self._mcnemar if metric.counts_right_pairs(self._first) else None,
        )

        def too_few(test: Difference) -> bool:
            return min(measures[run].estimate.n for run in (test.first, test.second)) < FEW

        return tuple(replace(t, p=None) if is_slice and too_few(t) else t for t in tests)

    def _mcnemar(self, first: str, second: str) -> float:
        """The exact p: a few pairs that all fall one way resample as if that were certain."""
        gap = self.totals[first].columns["right"] - self.totals[second].columns["right"]
        wins, losses = np.sum(gap > 0), np.sum(gap < 0)
        return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))

    def _unusual(self, metrics: Iterable[Metric], whole: "_Measured") -> dict[str, float | None]:
        """The slice is measured again under the whole run's resamples, so that they are paired."""
        ((run, totals),), bootstrap = self.totals.items(), whole._first.bootstrap
        paired = Totals(totals.tallies, totals.index, bootstrap.part(totals.index), totals.columns)
        tests: dict[str, float | None] = {}
        for metric in (metric for metric in metrics if not metric.slow):
            here, everywhere = metric.measure(paired), whole.figures[metric.name][run]
            tests[metric.name] = None
            if FEW <= here.estimate.n <= everywhere.estimate.n - FEW:
                share = here.estimate.n / everywhere.estimate.n
                tests[metric.name] = bootstrap.p_of_part(here.draws, everywhere.draws, share)
        return tests

    def mean(self, measures: Sequence[Measure]) -> Estimate:
        draws = np.mean([measure.draws for measure in measures], axis=0)
        cases = measures[0].estimate.n
        return self._first.bootstrap.estimate(draws, self._present, empty="", n=cases)

    def against(self, run: str) -> dict[str, tuple[Difference, ...]]:
        tests = {}
        for metric in self._metrics:
            figure = self.figures[metric.name][run]
            gaps = {title: self._gap(run, figure, at) for title, at in metric.baselines.items()}
            if metric.chance:
                gaps[CHANCE] = figure.draws - self._chance[metric.name][run].draws
            named = {(metric.name, title): gap for title, gap in gaps.items()}
            tests[metric.name] = self._first.bootstrap.tests(
                named, self._present, empty="", n=figure.estimate.n
            )
        return tests

    def _gap(self, run: str, figure: Measure, baseline: float | str) -> Floats:
        if not isinstance(baseline, str):
            return figure.draws - baseline
        other = self.figures[baseline][run]
        return (figure.draws if other.rival is None else other.rival) - other.draws


def _estimates(measures: Mapping[str, Mapping[str, Measure]]) -> dict[str, dict[str, Estimate]]:
    return {
        name: {run: measure.estimate for run, measure in runs.items()}
        for name, runs in measures.items()
    }


def _corrected(parts: Mapping[str, Part]) -> dict[str, Part]:
    """A metric's tests on all the slices of one way to cut are Holm-corrected together."""
    differences: dict[str, dict[str, tuple[Difference, ...]]] = {name: {} for name in parts}
    unusual: dict[str, dict[str, float | None]] = {name: {} for name in parts}
    first = next(iter(parts.values()), None)
    for metric in first.differences if first else ():
        tests = {name: part.differences[metric] for name, part in parts.items()}
        corrected = iter(holm([test.p for name in parts for test in tests[name]]))
        for name in parts:
            differences[name][metric] = tuple(replace(t, p=next(corrected)) for t in tests[name])
    for metric in first.unusual if first else ():
        for name, p in zip(parts, holm([p.unusual[metric] for p in parts.values()]), strict=True):
            unusual[name][metric] = p
    return {
        name: replace(part, differences=differences[name], unusual=unusual[name])
        for name, part in parts.items()
    }


def _details(probe: Probe, totals: Totals) -> dict[str, Any]:
    details = dict(probe.scoring.details(totals))
    details["reading"] = details.get("reading", {}) | _reading_counts(totals.tallies.outcomes)
    return details


def _reading_counts(everyone: Outcomes) -> dict[str, Any]:
    outcomes = everyone[scored(everyone)]
    return {
        "reversed": int(having(outcomes, REVERSED).sum()),
        "unasked": int(outcomes["unasked"].sum()),
        "tied": int(outcomes["tied"].sum()),
        "tied_right": int(np.sum(outcomes["tied"] & having(outcomes, RIGHT))),
        "held_back": int(np.sum(judged(everyone) & everyone["held_back"])),
        "confusion": confusion(outcomes),
    }


def _duel(runs: Mapping[str, Tallies], first: str, second: str) -> Duel:
    counts = scored(runs[first].outcomes) & scored(runs[second].outcomes)
    a, b = (having(runs[name].outcomes[counts], RIGHT) for name in (first, second))
    return Duel(
        first=first,
        second=second,
        both=int(np.sum(a & b)),
        only_first=int(np.sum(a & ~b)),
        only_second=int(np.sum(~a & b)),
        neither=int(np.sum(~a & ~b)),
    )
