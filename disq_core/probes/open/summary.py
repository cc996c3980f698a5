"""The open probe's figures: links and flags beside chance, and how well it tells senses apart."""

from functools import partial

import numpy as np

from disq_core.probes.answers import THRESHOLDS
from disq_core.probes.flags import FLAG_TITLES
from disq_core.probes.open.agreement import agreement_columns, people_figures
from disq_core.probes.open.tally import AUC_RELATIONS, COUNTS, SHUFFLES
from disq_core.probes.relations import gold_relation
from disq_core.probes.summary.metrics import Measure, Metric, Slices, Totals, WholeRun
from disq_core.probes.summary.tallies import Index, Tallies
from disq_core.statistics.auc import auc_of
from disq_core.statistics.bootstrap import divide

_RATES = {
    "symmetric": (FLAG_TITLES["symmetric"], "links"),
    "contradiction": (FLAG_TITLES["contradiction"], "links"),
    "symmetric_uncontradicted": ("Symmetric, uncontradicted", "links"),
    "hallucination": (FLAG_TITLES["hallucination"], "checked"),
    "unsupported": ("… not in the text", "checked"),
    "control": ("… by the control test", "checked"),
}
"""Each rate's title, and the count that it is a share of."""


def _share(part: str, whole: str, totals: Totals) -> Measure:
    empty = "no link was checked" if totals.columns["links"].any() else "there are no links"
    return totals.share(part, whole, empty=empty)


SENSE_AUC = Metric("sense_auc", "Sense AUC, mean", baselines={"guessing": 0.5})
LINKS = Metric(
    "links_per_pair",
    "Links per pair",
    lambda t: t.ratio("links", "pairs", empty="no pair was probed"),
)
RATES = tuple(
    Metric(
        name,
        title,
        partial(_share, name, of),
        percent=True,
        lower_is_better=name in ("contradiction", "hallucination"),
        chance=partial(_share, f"shuffled_{name}", of) if f"shuffled_{name}" in COUNTS else None,
        compared=name not in ("unsupported", "control"),
    )
    for name, (title, of) in _RATES.items()
)


def open_totals(tallies: Tallies, index: Index, threshold: float) -> Totals:
    columns = tallies.columns(index, threshold)
    columns |= {name: columns[name] / SHUFFLES for name in COUNTS if name.startswith("shuffled")}
    return Totals(tallies.rows.part(index).bootstrap, columns | agreement_columns(tallies, index))


def open_whole_run(tallies: Tallies, slices: Slices) -> WholeRun:
    aucs = _sense_aucs(tallies)
    each = {name: measure.estimate for name, measure in aucs.items()}
    figures, details = people_figures(tallies)
    more = {"sense_auc": each, "curves": _curves(tallies)}
    return {"sense_auc": aucs["mean"], **figures}, {**details, **more}


def _sense_aucs(tallies: Tallies) -> dict[str, Measure]:
    """Their mean, then each relation's."""
    rows = tallies.rows
    index = rows.with_sense(lambda sense: gold_relation(sense) in AUC_RELATIONS)
    bootstrap, found = rows.part(index).bootstrap, {}
    pairs = Totals(bootstrap, {"pairs": np.ones(len(index))})
    unasked: list[str] = []
    for relation in AUC_RELATIONS:
        scores, gold = tallies.score(relation, index), np.zeros(len(rows), dtype=bool)
        for sense, own in rows.by_sense.items():
            gold[own] = gold_relation(sense) == relation
        unasked += [relation] * bool(np.isnan(scores[gold[index]]).any())
        # With no row marked as gold, the AUC of a relation that was not asked is undefined.
        draws = auc_of(bootstrap, scores, gold[index] & ~np.isnan(scores))
        found[relation] = pairs.auc(
            draws, "pairs", int(gold.sum()), empty=_no_auc(relation, unasked)
        )
    mean = np.mean([own.draws for own in found.values()], axis=0)
    rarest = min(own.estimate.positives or 0 for own in found.values())
    return {"mean": pairs.auc(mean, "pairs", rarest, empty=_no_auc("mean", unasked)), **found}


def _no_auc(name: str, unasked: list[str]) -> str:
    if lacking := [relation for relation in unasked if name in (relation, "mean")]:
        return f"the run did not ask about {', '.join(lacking)}"
    if name == "mean":
        return (
            "it needs pairs of each of the senses Reason, Result, Precedence and Arg2-as-instance"
        )
    return f"it needs pairs whose gold relation is {name}, and pairs of one of the other three"


def _curves(tallies: Tallies) -> dict[str, list[float | None]]:
    totals = dict(
        zip(tallies.layout.counts, tallies.counts.sum(axis=0, dtype=np.int64), strict=True)
    )
    found = {
        "threshold": np.array(THRESHOLDS),
        "links_per_pair": divide(totals["links"], len(tallies.rows)),
    }
    for name, (_, of) in _RATES.items():
        found[name] = divide(totals[name], totals[of])
        if f"shuffled_{name}" in totals:
            found[f"{name}_chance"] = divide(totals[f"shuffled_{name}"] / SHUFFLES, totals[of])
    return {
        name: [None if np.isnan(value) else float(value) for value in values]
        for name, values in found.items()
    }
