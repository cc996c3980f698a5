"""What a probe gives the rest of the product, which never asks for a probe by name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from disq_core.corpus.pair import Pair
from disq_core.models.loading import Capability
from disq_core.probes.answers import ProbedPair
from disq_core.probes.flags import FLAGS
from disq_core.probes.metrics import RIGHT_PAIRS, Metric, Totals
from disq_core.probes.readings import OUTCOME, Reading, outcome_row
from disq_core.probes.spec import RunSpec
from disq_core.probes.tallies import Index, Layout, PackedTally, Tallies, Tally
from disq_core.report.table import Table
from disq_core.statistics.bootstrap import Floats
from disq_core.statistics.estimate import Estimate

AllPairs = Callable[[], Iterable[Pair]]
"""Gives all the pairs that a run's own are among, for controls and context."""

Ask = Callable[[Sequence[Pair], Any], list[ProbedPair]]
"""Puts pairs to a model, and gives one result for each, in order."""

PairTables = Callable[[Mapping[str, ProbedPair], float, str | None], list[Table]]


class Summary(NamedTuple):
    """One run's figures on all its pairs, by their metrics' names, and its probe's details."""

    name: str
    figures: Mapping[str, Estimate]
    details: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """How a probe's answers become figures."""

    layout: Layout
    tallier: Callable[[RunSpec, AllPairs], Callable[[ProbedPair], Tally]]
    """Gives what counts one pair's answers to one wording."""
    metrics: tuple[Metric, ...]
    columns: Callable[[Tallies, Index, float], Mapping[str, Floats]] = Tallies.columns
    """What the metrics add up, for some pairs at a threshold."""
    slices: Callable[[Tallies], Mapping[str, Mapping[str, Index]]] = lambda tallies: {
        "sense": tallies.rows.by_sense
    }
    """The slices of every summary."""
    details: Callable[[Totals], Mapping[str, Any]] = lambda _: {}
    """What a summary's JSON has beside its figures."""
    note: Callable[[Summary], str] = lambda _: ""
    """Explains the figures, under a table of them."""
    warnings: Callable[[Summary], list[str]] = lambda _: []
    """Reasons not to take a run's figures at their face value."""

    @property
    def reads(self) -> bool:
        """Whether a pair can be right or wrong."""
        return RIGHT_PAIRS in self.metrics

    @property
    def flags(self) -> list[str]:
        return [metric.name for metric in self.metrics if metric.name in FLAGS]


@dataclass(frozen=True, kw_only=True)
class Probe:
    """A way to question a model on a pair."""

    name: str
    title: str
    purpose: str
    capability: Capability
    options: tuple[str, ...] = ()
    """The fields of `RunSpec` that it alone reads."""
    asks_every_cell: bool = False
    """If so, its threshold can move and raters can label its links. If not, a run asks only what
    it scores, and a pair's whole matrix is filled on demand."""
    complete: Callable[[RunSpec], RunSpec] = lambda spec: spec
    """Checks a spec and writes its wording out, so that a run does not change with the defaults."""
    check_pairs: Callable[[RunSpec, AllPairs], None] = lambda *_: None
    """Raises if these pairs lack what the spec needs."""
    equip: Callable[[RunSpec, Any], Any] = lambda _, model: model
    """Gives a loaded model what else it needs to be asked."""
    asker: Callable[[RunSpec, AllPairs, bool], Ask]
    """Its last argument asks for whole matrices."""
    reading: Callable[[ProbedPair], Reading | None] = lambda _: None
    pair_tables: PairTables = lambda *_: []
    """What follows a pair's heatmaps, for runs with the same events, a threshold and a relation."""
    scoring: Scoring

    def layout(self, spec: RunSpec) -> Layout:
        return replace(self.scoring.layout, wordings=len(spec.wordings))

    def tallier(self, spec: RunSpec, pairs: AllPairs) -> Callable[[ProbedPair], PackedTally]:
        layout, tally = self.layout(spec), self.scoring.tallier(spec, pairs)

        def packed(probed: ProbedPair) -> PackedTally:
            worded = [probed.in_wording(number) for number in range(layout.wordings)]
            outcomes = [outcome_row(pair, self.reading(pair)) for pair in worded]
            return layout.pack(list(map(tally, worded)), np.array(outcomes, OUTCOME))

        return packed
