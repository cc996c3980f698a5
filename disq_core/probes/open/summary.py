"""A run's summary: rates of links and flags beside chance, and how well it tells senses apart."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from disq_core.probes.answers import THRESHOLD
from disq_core.probes.open.sense_auc import AUC_RELATIONS
from disq_core.probes.open.tally import COUNTS, SHUFFLES, THRESHOLDS
from disq_core.probes.relations import gold_relation
from disq_core.probes.summary.metrics import Measure, Measured, Totals
from disq_core.probes.summary.rows import Index, Rows
from disq_core.statistics.auc import auc_draws
from disq_core.statistics.bootstrap import Bootstrap, Floats, divide
from disq_core.statistics.estimate import Estimate
from disq_core.statistics.resampling import Resampling, auc_columns, linear_auc

RATES = {
    "symmetric": "links",
    "contradiction": "links",
    "symmetric_uncontradicted": "links",
    "hallucination": "checked",
    "unsupported": "checked",
    "control": "checked",
}
"""Each rate, and the count that it is a share of."""
_BY_CHANCE = [rate for rate in RATES if f"shuffled_{rate}" in COUNTS]
# A part with this many units takes the whole run's resamples, as drawing its own is slow.
_LARGE_PART = 200
# Past this many pairs, the AUC's resamples are expanded to first order.
_LARGE_AUC = 2000


@dataclass(frozen=True, kw_only=True)
class Tallies:
    """The tallies of a run's answered pairs, a row each."""

    rows: Rows
    counts: NDArray[np.uint32]
    scores: Floats

    def only(self, index: Index, rows: Rows) -> "Tallies":
        """`rows` are those at `index`. Runs that are compared share them."""
        return Tallies(rows=rows, counts=self.counts[index], scores=self.scores[index])


@dataclass(frozen=True, kw_only=True)
class Rates:
    """`chance` has the rates that shuffling the relations can change."""

    pairs: int
    unit: str
    links_per_pair: Estimate
    rates: Mapping[str, Estimate]
    chance: Mapping[str, Estimate]


@dataclass(frozen=True, kw_only=True)
class RunSummary:
    """`by_document` is filled where there are too few documents to resample them."""

    threshold: float
    overall: Rates
    sense_auc: Mapping[str, Estimate]
    by_sense: Mapping[str, Rates]
    by_document: Mapping[str, Rates]
    curves: Mapping[str, list[float | None]]


class OpenMeasures:
    """An open run's figures at one threshold, with their resamples."""

    def __init__(self, tallies: Tallies, threshold: float = THRESHOLD) -> None:
        self._tallies, self._threshold, rows = tallies, threshold, tallies.rows
        self._counts = tallies.counts[:, :, THRESHOLDS.index(threshold)].astype(float)
        self.overall = _rates(rows.bootstrap, self._counts)
        self.by_sense = self._split(rows.by_sense)
        self.aucs = self._sense_aucs()

    def _resampling(self, index: Index) -> Resampling:
        rows = self._tallies.rows
        part = rows.bootstrap.part(index)
        return part if part.groups >= _LARGE_PART else rows.only(index).bootstrap

    def _split(self, parts: Mapping[str, Index]) -> dict[str, Measured]:
        return {key: _rates(self._resampling(at), self._counts[at]) for key, at in parts.items()}

    def _sense_aucs(self) -> Measured:
        rows = self._tallies.rows
        index = rows.with_sense(lambda sense: gold_relation(sense) in AUC_RELATIONS)
        bootstrap, draws = self._resampling(index), {}
        for relation, scores in zip(AUC_RELATIONS, self._tallies.scores[index].T, strict=True):
            gold = np.zeros(len(rows), dtype=bool)
            for sense, own in rows.by_sense.items():
                gold[own] = gold_relation(sense) == relation
            if len(index) > _LARGE_AUC:
                columns = auc_columns(scores, gold[index], np.arange(len(index)), len(index))
                draws[relation] = linear_auc(Totals(bootstrap, columns).sums)
            else:
                draws[relation] = auc_draws(bootstrap, scores, gold[index], ~gold[index])
        draws = {"mean": np.mean(list(draws.values()), axis=0), **draws}
        each = np.ones(len(index), dtype=bool)
        figures = {
            name: Measure(bootstrap.estimate(own, each, empty=_no_auc(name), n=len(index)), own)
            for name, own in draws.items()
        }
        return Measured(bootstrap=bootstrap, pairs=len(index), figures=figures)

    def summary(self) -> RunSummary:
        by_document = self._split(self._tallies.rows.by_document)
        return RunSummary(
            threshold=self._threshold,
            overall=_reported(self.overall),
            sense_auc=self.aucs.estimates(),
            by_sense={key: _reported(part) for key, part in self.by_sense.items()},
            by_document={key: _reported(part) for key, part in by_document.items()},
            curves=_curves(self._tallies),
        )


def _no_auc(name: str) -> str:
    if name == "mean":
        return (
            "it needs pairs of each of the senses Reason, Result, Precedence and Arg2-as-instance"
        )
    return f"it needs pairs whose gold relation is {name}, and pairs of one of the other three"


def _rates(bootstrap: Bootstrap, counts: Floats) -> Measured:
    columns = dict(zip(COUNTS, counts.T, strict=True))
    columns |= {f"shuffled_{rate}": columns[f"shuffled_{rate}"] / SHUFFLES for rate in _BY_CHANCE}
    totals = Totals(bootstrap, columns | {"pairs": np.ones(len(counts))})
    empty = "no link was checked" if columns["links"].any() else "there are no links"
    shares = RATES | {f"shuffled_{rate}": RATES[rate] for rate in _BY_CHANCE}
    return Measured(
        bootstrap=bootstrap,
        pairs=len(counts),
        figures={"links_per_pair": totals.ratio("links", "pairs", empty="no pair was probed")}
        | {name: totals.share(name, of, empty=empty) for name, of in shares.items()},
    )


def _reported(measured: Measured) -> Rates:
    estimates = measured.estimates()
    return Rates(
        pairs=measured.pairs,
        unit=measured.bootstrap.unit,
        links_per_pair=estimates["links_per_pair"],
        rates={rate: estimates[rate] for rate in RATES},
        chance={rate: estimates[f"shuffled_{rate}"] for rate in _BY_CHANCE},
    )


def _curves(tallies: Tallies) -> dict[str, list[float | None]]:
    totals = dict(zip(COUNTS, tallies.counts.sum(axis=0, dtype=np.int64), strict=True))
    curves = {
        "threshold": np.array(THRESHOLDS),
        "links_per_pair": divide(totals["links"], len(tallies.rows)),
    }
    for name, of in RATES.items():
        curves[name] = divide(totals[name], totals[of])
        if name in _BY_CHANCE:
            curves[f"{name}_chance"] = divide(totals[f"shuffled_{name}"] / SHUFFLES, totals[of])
    return {
        name: [None if np.isnan(value) else float(value) for value in values]
        for name, values in curves.items()
    }
