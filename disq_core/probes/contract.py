"""What a probe gives the rest of the product, which never asks for a probe by name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.models.loading import Capability
from disq_core.options import Option
from disq_core.probes.answers import THRESHOLD, THRESHOLDS, ProbedPair
from disq_core.probes.flags import FLAGS
from disq_core.probes.readings import REVERSED, RIGHT, Reading
from disq_core.probes.relations import RELATIONS
from disq_core.probes.summary import tables
from disq_core.probes.summary.metrics import (
    RIGHT_PAIRS,
    Measured,
    Metric,
    Part,
    Slices,
    Summary,
    Totals,
    WholeRun,
)
from disq_core.probes.summary.outcomes import confusion, having, judged, scored
from disq_core.probes.summary.tallies import Index, Layout, Tallies, Tally
from disq_core.report.plain import plain
from disq_core.report.table import Cell, Table, resampled

Settings = Mapping[str, Any]
"""As a run stores them: `event_limit`, `seed`, and what `Probe.settings` gave.

Once a run has begun, its *facts* are these with its provenance laid over them."""
AllPairs = Callable[[], Iterable[Pair]]
"""Gives all the pairs that a run's own are among, for controls and context."""
Ask = Callable[[Sequence[Pair], Any], list[ProbedPair]]
"""Puts pairs to a model, and gives one result for each, in order."""


class Chart(NamedTuple):
    figure: go.Figure
    file_name: str
    caption: str = ""


class Probe(ABC):
    """A way to question a model on a pair. Only what has no default here has to be written.

    - `title` and `purpose` are for the page's form; `label` completes "the … probe".
    - `metrics` are its figures. The leaderboard ranks by the first of `leading` that has a value.
    - `conditions` names the options whose values make runs unlike.
    - `one_threshold` says why its figures hold at the default threshold alone. Left empty, its
      layout's steps are `THRESHOLDS`, and it counts `links`.
    - With `matrix_on_demand`, a run asks only what it scores, and a pair's matrix when wanted.
    - `unasked` is said of a pair with a sense that it has no question for.
    - `unrated` says why a study cannot draw its answers; it is empty where one can.
    - `export_keys` are added to each pair in a run's export and frames.
    """

    name: str
    title: str
    label: str
    purpose: str
    capability: Capability
    default_models: tuple[str, ...] = ()
    options: tuple[Option, ...] = ()
    conditions: Mapping[str, str] = MappingProxyType({})
    metrics: tuple[Metric, ...]
    leading: tuple[str, ...]
    flags: tuple[str, ...] = tuple(FLAGS)
    one_threshold: str = f"This probe's figures are defined at the threshold {THRESHOLD}."
    chart_title: str = "By sense, as a chart"
    matrix_on_demand: bool = False
    unasked: str = "This probe asks nothing of this pair."
    unrated: str = "whose answers are not passages of the text"
    export_keys: Mapping[str, Callable[[ProbedPair], Any]] = MappingProxyType({})

    def settings(self, wording: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
        """Checked and complete, so that a stored run does not change with the defaults."""
        if wording:
            raise DisqError(f"The {self.label} probe takes no wording file.")
        return dict(options)

    def check_senses(self, dataset: str, senses: Collection[str]) -> None:  # noqa: B027
        """Raises if pairs with these senses leave nothing to ask."""

    def check_pairs(self, settings: Settings, pairs: AllPairs) -> None:  # noqa: B027
        """Raises if the settings name something that no pair has."""

    def provenance(self, settings: Settings, pairs: AllPairs, model: Any) -> dict[str, Any]:
        """What is settled only once the model is known. It may hold more `warnings`."""
        return {}

    def relations(self, facts: Settings) -> Sequence[str]:
        """Those that a run asks."""
        return tuple(RELATIONS)

    @abstractmethod
    def asker(self, settings: Settings, pairs: AllPairs, *, whole_matrix: bool) -> Ask: ...

    @abstractmethod
    def layout(self, settings: Settings) -> Layout: ...

    @abstractmethod
    def tallier(self, settings: Settings, pairs: AllPairs) -> Callable[[ProbedPair], Tally]: ...

    def scored(self, tallies: Tallies) -> Tallies:
        """Those that enter its figures."""
        return tallies

    def slices(self, tallies: Tallies) -> Mapping[str, Mapping[str, Index]]:
        return {"sense": tallies.rows.by_sense, "document": tallies.rows.by_document}

    def totals(self, tallies: Tallies, index: Index, threshold: float) -> Totals:
        """What its metrics are measured on: at least `Tallies.columns`."""
        return Totals(tallies.rows.bootstrap.part(index), tallies.columns(index, threshold))

    def whole_run(self, tallies: Tallies, slices: Slices) -> WholeRun:
        return {}, {}

    def measure(
        self, tallies: Tallies, threshold: float = THRESHOLD
    ) -> tuple[Summary, Measured, Slices]:
        """The summary, and for paired tests its resamples: of all pairs, and of each slice."""

        def on(index: Index) -> Measured:
            return Measured(self.metrics, self.totals(tallies, index, threshold))

        threshold = self.checked_threshold(threshold)
        overall = on(np.arange(len(tallies.rows)))
        slices = {
            by: {name: on(index) for name, index in parts.items() if len(index)}
            for by, parts in self.slices(tallies).items()
        }
        figures, details = self.whole_run(tallies, slices)
        overall.figures |= figures
        if self.reads:
            details = {**details, "reading": details.get("reading", {}) | _rights(tallies, overall)}
        parts = {by: {name: own.part() for name, own in cut.items()} for by, cut in slices.items()}
        summary = Summary(
            threshold=threshold,
            overall=overall.part(),
            slices=parts,
            details=details,
            against=overall.against(),
        )
        return summary, overall, slices

    def metric(self, name: str) -> Metric:
        return next(metric for metric in self.metrics if metric.name == name)

    def leader(self, summaries: Collection[Summary]) -> Metric:
        """The first of `leading` that has a value."""
        names, runs = self.leading, [own.overall.figures for own in summaries]
        known = (name for name in names if any(run[name].value is not None for run in runs))
        return self.metric(next(known, names[-1]))

    def checked_threshold(self, threshold: float) -> float:
        if self.one_threshold and threshold != THRESHOLD:
            raise DisqError(self.one_threshold)
        if round(threshold, 6) not in THRESHOLDS:
            raise DisqError(f"The threshold is one of 0.05, 0.1 … 0.95, not {threshold}.")
        return round(threshold, 6)

    def summary_record(self, summary: Summary) -> dict[str, Any]:
        """The `summary` of a command's JSON, whose keys are public."""
        slices = {
            f"by_{by}": {name: self.part_record(part) for name, part in parts.items()}
            for by, parts in summary.slices.items()
        }
        return dict(
            plain({"overall": self.part_record(summary.overall), **slices, **summary.details})
        )

    def part_record(self, part: Part) -> dict[str, Any]:
        return {"pairs": part.pairs, **part.figures}

    def summary_table(self, summaries: Mapping[str, Summary]) -> Table:
        runs = [summary.overall for summary in summaries.values()]
        rows = tables.metric_rows(summaries, self.metrics)
        rows.append(["Pairs", *(run.pairs for run in runs)])
        return tables.summary_table(summaries, rows, resampled(runs[0].unit))

    def slice_tables(self, summary: Summary, run: str = "") -> list[Table]:
        return tables.slice_tables(summary, run, self.part_cells)

    def part_cells(self, part: Part) -> dict[str, Cell]:
        """A slice's row, by column."""
        return {"Pairs": part.pairs} | tables.metric_cells(part, self.metrics)

    def chart(self, summaries: Mapping[str, Summary]) -> Chart:
        metric = self.metric(self.leading[0])
        return Chart(tables.sense_figure(summaries, metric), f"{metric.name}-by-sense")

    def warnings(self, summaries: Mapping[str, Summary]) -> list[str]:
        """Reasons not to take these runs' figures, all on the same pairs, at their face value."""
        return []

    def leaderboard_note(self, first: Summary) -> str:
        return ""

    def leaderboard_tables(self, ranked: Mapping[str, Summary]) -> list[Table]:
        return []

    def pair_tables(
        self, probed: Mapping[str, ProbedPair], threshold: float, relation: str | None
    ) -> list[Table]:
        """What follows a pair's heatmaps. The runs have the same events."""
        return []

    def reading(self, probed: ProbedPair) -> Reading | None:
        """A probe that has one gives it to `Tally.of` too, and lists `RIGHT_PAIRS`."""
        return None

    @property
    def reads(self) -> bool:
        """Whether its pairs can be right and wrong."""
        return RIGHT_PAIRS in self.metrics

    def facts(self, facts: Settings) -> list[str]:
        """Its options, for a run's provenance."""
        return [f"{option.name} {facts[option.name]}" for option in self.options]


def _rights(tallies: Tallies, overall: Measured) -> dict[str, Any]:
    outcomes = tallies.outcomes[scored(tallies.outcomes)]
    return {
        "right": overall.figures[RIGHT_PAIRS.name].estimate,
        "reversed": int(having(outcomes, REVERSED).sum()),
        "unasked": int(outcomes["unasked"].sum()),
        "tied": int(outcomes["tied"].sum()),
        "tied_right": int((outcomes["tied"] & having(outcomes, RIGHT)).sum()),
        "held_back": int(np.sum(judged(tallies.outcomes) & tallies.outcomes["held_back"])),
        "confusion": confusion(outcomes),
    }
