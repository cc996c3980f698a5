"""What a probe found, as DataFrames, charts and plain values."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from html import escape
from typing import Any, overload

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from disq_core.corpus.own_columns import own_names
from disq_core.corpus.pair import Pair
from disq_core.corpus.records import event_record
from disq_core.drawing.heatmaps import heatmap_parts
from disq_core.drawing.panels import link_stripes
from disq_core.drawing.tiles import tile_chart
from disq_core.errors import DisqError
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.contract import Probe
from disq_core.probes.flags import FLAGS, find_links
from disq_core.probes.matrix import Matrix, build_matrix
from disq_core.probes.records import AnswerTable
from disq_core.probes.registry import PROBES
from disq_core.probes.relations import RELATIONS
from disq_core.probes.spec import RunSpec
from disq_core.probes.tallies import PackedTally, Rows, Tallies
from disq_core.report.render import table_html
from disq_core.report.table import counted
from disq_core.results.charts import detail_chart
from disq_core.results.figures import Figures
from disq_core.results.findings import run_findings
from disq_core.results.records import slices_record, summary_record
from disq_core.results.slices import Columns, measure_runs, slice_summaries, users_columns
from disq_core.results.tables import summary_table

_NO_EVENT = "no event"
_LINK_COLUMNS = ("source", "relation", "target", "strength", "question", "answer")


def _checked(threshold: float) -> float:
    if not 0 <= threshold <= 1:
        raise DisqError(f"The threshold is a strength from 0 to 1, not {threshold}.")
    return threshold


def _frame(probe: Probe, probed: Sequence[ProbedPair], threshold: float) -> pd.DataFrame:
    table = AnswerTable(probe, own_names(pair.pair.meta for pair in probed))
    return pd.DataFrame(table.rows(probed, _checked(threshold)), columns=table.columns)


class PairResult:
    """A model's answers on one pair."""

    def __init__(self, probe: Probe, probed: ProbedPair) -> None:
        self._probe, self._probed = probe, probed

    @property
    def pair(self) -> Pair:
        return self._probed.pair

    @property
    def refusal(self) -> str | None:
        """Why the model could not take the pair, if it could not."""
        return self._probed.refusal

    @property
    def reading(self) -> dict[str, float] | None:
        """Of the open probe: each relation's probability from sentence 1 to 2, and none's."""
        reading = self._probe.reading(self._probed)
        return dict(reading.chances) if reading and self._probe.asks_every_cell else None

    @property
    def outcome(self) -> str | None:
        """One of right, wrong and reversed; None where nothing says which."""
        found = self._probe.reading(self._probed)
        return found.outcome if found else None

    def events(self) -> pd.DataFrame:
        return pd.DataFrame(map(event_record, self._probed.events)).set_index("id")

    def matrix(self, threshold: float = THRESHOLD, relation: str | None = None) -> pd.DataFrame:
        """Each cell's strongest link, or 0. A cell within one sentence is NaN."""
        matrix, ids = self._matrix(threshold, relation), [e.id for e in self._probed.events]
        frame = pd.DataFrame(np.nan, index=ids, columns=[*ids, _NO_EVENT])
        for source, target in matrix.places():
            frame.loc[source, target or _NO_EVENT] = matrix.value((source, target))
        return frame.rename_axis(index="asked about", columns="holds the answer")

    def flags(self, threshold: float = THRESHOLD) -> pd.DataFrame:
        """A row a link. Its hallucination is missing where it was not checked."""
        rows = [
            (
                *(a.source, a.relation, a.target, a.strength, a.question, a.text),
                link.mirror is not None,
                bool(link.conflicts),
                link.hallucination is not None if link.checked else None,
            )
            for link in find_links(self._probed, _checked(threshold))
            if not (a := link.answer).paraphrase
        ]
        frame = pd.DataFrame(rows, columns=[*_LINK_COLUMNS, *FLAGS])
        return frame.astype(dict.fromkeys(FLAGS, "boolean"))

    def to_frame(self, threshold: float = THRESHOLD) -> pd.DataFrame:
        """A row an answer, with the columns of a run's CSV export."""
        return _frame(self._probe, [self._probed], threshold)

    def figure(self, threshold: float = THRESHOLD, relation: str | None = None) -> go.Figure:
        stripes = link_stripes(self._probed, self._matrix(threshold, relation))
        parts = heatmap_parts(self._probed, stripes, "Strength", threshold)
        return tile_chart(parts["data"], **parts["layout"])

    def _matrix(self, threshold: float, relation: str | None) -> Matrix:
        if relation is not None and relation not in RELATIONS:
            raise DisqError(f"{relation!r} is not a relation. Use {', '.join(RELATIONS)}.")
        return build_matrix(
            self._probed, _checked(threshold), lambda a: relation in (None, a.relation)
        )

    def __repr__(self) -> str:
        answers = counted(len(self._probed.answers), "answer")
        return f"<PairResult {self.pair.id!r}: {self.refusal or answers}>"


class Results:
    """A `PairResult` for each pair, in order. With no `tally` there is nothing to score."""

    def __init__(
        self,
        spec: RunSpec,
        tally: Callable[[ProbedPair], PackedTally] | None,
        probed: Sequence[ProbedPair],
    ) -> None:
        self._spec, self._tally, self._probed = spec, tally, probed
        self._model, self._probe = spec.model, PROBES[spec.probe]

    def __len__(self) -> int:
        return len(self._probed)

    @overload
    def __getitem__(self, index: int) -> PairResult: ...
    @overload
    def __getitem__(self, index: slice) -> "Results": ...
    def __getitem__(self, index: int | slice) -> "PairResult | Results":
        if isinstance(index, slice):
            return Results(self._spec, self._tally, self._probed[index])
        return PairResult(self._probe, self._probed[operator.index(index)])

    def __iter__(self) -> Iterator[PairResult]:
        return (PairResult(self._probe, pair) for pair in self._probed)

    def to_frame(self, threshold: float = THRESHOLD) -> pd.DataFrame:
        """A row an answer, with the columns of a run's CSV export."""
        return _frame(self._probe, self._probed, threshold)

    def summary(self, threshold: float = THRESHOLD, slice: str | None = None) -> dict[str, Any]:
        """The `summary` of `disq summary --json`, with its `warnings` among the keys."""
        figures = self._figures(threshold)
        record = summary_record(figures, self._model)
        if slice is not None:
            runs, columns = {self._model: self._tallies()}, self._columns()
            sliced = measure_runs(self._probe, runs, threshold, by=slice, columns=columns)
            record["slices"] = slice_summaries(sliced, runs, columns)[self._model]
            record |= slices_record(sliced)
        return record | {"warnings": figures.warnings}

    def figure(self) -> go.Figure:
        """The DiSQ score by sense, or for the open probe the rates over the threshold."""
        return detail_chart(self._figures())

    def _figures(self, threshold: float = THRESHOLD) -> Figures:
        return measure_runs(self._probe, {self._model: self._tallies()}, threshold)

    def _columns(self) -> Columns:
        return users_columns([pair.pair.meta for pair in self._probed if not pair.refusal])

    def _tallies(self) -> Tallies:
        return self._counted

    @cached_property
    def _counted(self) -> Tallies:
        if self._tally is None:
            raise DisqError("Whole matrices are not scored. Probe without whole_matrix for that.")
        answered = [pair for pair in self._probed if not pair.refusal]
        rows = Rows.of([pair.pair for pair in answered], self._spec.seed)
        return self._probe.layout(self._spec).gather(rows, map(self._tally, answered))

    def __repr__(self) -> str:
        return f"<Results of {self._model} on {counted(len(self), 'pair')}>"

    def _repr_html_(self) -> str | None:
        if self._tally is None:
            return None
        figures = self._figures()
        findings = "".join(f"<p>{escape(text)}</p>" for text in run_findings(figures, self._model))
        return findings + table_html(summary_table(figures))
