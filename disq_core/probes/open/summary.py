"""The open probe's figures: links and flags beside chance."""

from functools import partial

import numpy as np

from disq_core.probes.answers import THRESHOLDS
from disq_core.probes.flags import FLAG_TITLES
from disq_core.probes.open.agreement import agreement_columns, people_figures
from disq_core.probes.open.tally import COUNTS, SHUFFLES
from disq_core.probes.summary.metrics import Measure, Metric, Slices, Totals, WholeRun
from disq_core.probes.summary.tallies import Index, Tallies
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
    figures, details = people_figures(tallies)
    return figures, {**details, "curves": _curves(tallies)}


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
