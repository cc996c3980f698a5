"""A run's summary: rates of links and flags beside chance, and how well it tells senses apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from disq_core.probing.answers import THRESHOLD
from disq_core.probing.relations import gold_relation
from disq_core.probing.sense_auc import AUC_RELATIONS
from disq_core.probing.tally import COUNTS, SHUFFLES, THRESHOLDS
from disq_core.statistics.auc import auc_draws
from disq_core.statistics.bootstrap import Bootstrap, Floats, divide
from disq_core.statistics.estimate import Estimate

RATES = {
    "symmetric": "links",
    "contradiction": "links",
    "symmetric_uncontradicted": "links",
    "hallucination": "checked",
    "unsupported": "checked",
    "control": "checked",
}
"""Each rate, and the count that it is a share of."""


@dataclass(frozen=True, kw_only=True)
class Tallies:
    """The tallies of a run's answered pairs, a row each."""

    positions: NDArray[np.int64]
    docs: Sequence[str | None]
    senses: Sequence[str | None]
    counts: NDArray[np.uint32]
    scores: Floats

    def column(self, name: str, threshold: float) -> Floats:
        return self.counts[:, COUNTS.index(name), THRESHOLDS.index(threshold)].astype(float)

    def only(self, keep: NDArray[np.bool_]) -> "Tallies":
        rows = np.flatnonzero(keep).tolist()
        return Tallies(
            positions=self.positions[rows],
            docs=[self.docs[row] for row in rows],
            senses=[self.senses[row] for row in rows],
            counts=self.counts[rows],
            scores=self.scores[rows],
        )

    def bootstrap(self, seed: int) -> Bootstrap:
        """Pairs with no document may all come from one text, so they count as one."""
        levels = {"documents": self.docs} if all(self.docs) else {}
        return Bootstrap({**levels, "pairs": range(len(self.docs))}, seed)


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


def summarise(tallies: Tallies, threshold: float = THRESHOLD, seed: int = 0) -> RunSummary:
    overall = _rates(tallies, threshold, seed)

    def split(keys: Sequence[str | None]) -> dict[str, Rates]:
        column = np.array(keys, dtype=object)
        return {
            key: _rates(tallies.only(column == key), threshold, seed)
            for key in sorted({key for key in keys if key})
        }

    few_documents = overall.unit != "documents" and all(tallies.docs) and len(set(tallies.docs)) > 1
    scored, draws, bootstrap = sense_auc_draws(tallies, seed)
    return RunSummary(
        threshold=threshold,
        overall=overall,
        sense_auc={
            name: bootstrap.estimate(values, [True] * scored, empty=_no_auc(name), n=scored)
            for name, values in draws.items()
        },
        by_sense=split(tallies.senses),
        by_document=split(tallies.docs) if few_documents else {},
        curves=_curves(tallies),
    )


def sense_auc_draws(tallies: Tallies, seed: int) -> tuple[int, dict[str, Floats], Bootstrap]:
    """The count of pairs with one of the four senses, each AUC and their mean, and the units."""
    relation_of = {sense: gold_relation(sense) for sense in set(tallies.senses)}
    gold = np.array([relation_of[sense] or "" for sense in tallies.senses], dtype=str)
    keep = np.isin(gold, AUC_RELATIONS)
    scored, gold = tallies.only(keep), gold[keep]
    bootstrap = scored.bootstrap(seed)
    draws = {
        relation: auc_draws(bootstrap, scored.scores[:, index], gold == relation, gold != relation)
        for index, relation in enumerate(AUC_RELATIONS)
    }
    return len(gold), {"mean": np.mean(list(draws.values()), axis=0), **draws}, bootstrap


def _no_auc(name: str) -> str:
    if name == "mean":
        return (
            "it needs pairs of each of the senses Reason, Result, Precedence and Arg2-as-instance"
        )
    return f"it needs pairs whose gold relation is {name}, and pairs of one of the other three"


def _rates(tallies: Tallies, threshold: float, seed: int) -> Rates:
    bootstrap = tallies.bootstrap(seed)
    links = tallies.column("links", threshold)
    each = np.ones(len(links))

    def share(part: Floats, of: str) -> Estimate:
        whole = tallies.column(of, threshold)
        empty = "there are no links" if not links.any() else "no link was checked"
        return bootstrap.share(part, whole, empty=empty, n=int(whole.sum()))

    return Rates(
        pairs=len(links),
        unit=bootstrap.unit,
        links_per_pair=bootstrap.estimate(
            bootstrap.ratio_draws(links, each), each, empty="no pair was probed", n=len(links)
        ),
        rates={name: share(tallies.column(name, threshold), of) for name, of in RATES.items()},
        chance={
            name: share(tallies.column(f"shuffled_{name}", threshold) / SHUFFLES, of)
            for name, of in RATES.items()
            if f"shuffled_{name}" in COUNTS
        },
    )


def _curves(tallies: Tallies) -> dict[str, list[float | None]]:
    totals = dict(zip(COUNTS, tallies.counts.sum(axis=0, dtype=float), strict=True))
    curves = {
        "threshold": np.array(THRESHOLDS),
        "links_per_pair": divide(totals["links"], len(tallies.docs)),
    }
    for name, of in RATES.items():
        curves[name] = divide(totals[name], totals[of])
        if f"shuffled_{name}" in totals:
            curves[f"{name}_chance"] = divide(totals[f"shuffled_{name}"] / SHUFFLES, totals[of])
    return {
        name: [None if np.isnan(value) else float(value) for value in values]
        for name, values in curves.items()
    }
