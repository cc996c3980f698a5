"""The ways to cut a run's pairs into slices, and measuring runs on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disq_core.corpus.own_columns import own_names, own_text
from disq_core.errors import DisqError
from disq_core.files.headers import header_key
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.contract import Probe
from disq_core.probes.metrics import RIGHT_PAIRS, Metric
from disq_core.probes.tallies import NO_SENSE, Column, Index, Tallies
from disq_core.results.figures import Figures, choose_thresholds, measure
from disq_core.results.records import summary_record

Columns = Mapping[str, Column]
"""The user's own columns, with a row for each pair of the dataset."""

BUILT_IN = {
    "sense": "Sense",
    "document": "Document",
    "length": "Length",
    "agreement": "How much people agree",
}
MOST_SLICES = 100
_FEW_NUMBERS = 20
_LENGTHS = {
    0: "up to 20 words",
    21: "21 to 40 words",
    41: "41 to 60 words",
    61: "61 to 80 words",
    81: "over 80 words",
}
_CONSENSUS = {
    0: "(fewer than two votes)",
    1: "under 40% agree",
    40: "40 to 59% agree",
    60: "60 to 79% agree",
    80: "80% or more agree",
}


def users_columns(metas: Sequence[Mapping[str, Any]]) -> Columns:
    return {
        name: Column.of([own_text(meta.get(name)) for meta in metas]) for name in own_names(metas)
    }


def ways(columns: Columns) -> dict[str, str]:
    """Their titles by name. A column keeps its name, and ours of that name gives way."""
    titles = {name: name for name in columns}
    for name, title in BUILT_IN.items():
        if name in columns:
            titles[f"built-in {name}"] = f"{title} (built in)"
        else:
            titles[name] = title
    return titles


def known_way(typed: str, columns: Columns) -> str:
    known = ways(columns)
    loose = {"doc": "document"} | {header_key(name): name for name in reversed(known)}
    if found := typed if typed in known else loose.get(header_key(typed)):
        return found
    raise DisqError(f"These pairs have no column {typed!r}. Slice by {', '.join(known)}.")


def usual_way(columns: Columns) -> str:
    """The first column that reads like a grouping."""
    return next((name for name, column in columns.items() if 1 < len(column.names) <= 20), "sense")


def measure_runs(
    probe: Probe,
    runs: Mapping[str, Tallies],
    threshold: float = THRESHOLD,
    *,
    match_links: bool = False,
    by: str | None = None,
    columns: Columns | None = None,
    slow_too: bool = False,
) -> Figures:
    """Cut in the way that `by` names, which may be one of `columns`; else as every summary is."""
    first, columns = next(iter(runs.values())), columns or {}
    thresholds = choose_thresholds(probe, runs, threshold, match_links=match_links)
    if by is None:
        return measure(probe, runs, thresholds, _usual_slices(probe, first))
    way = known_way(by, columns)
    slices = {way: cut(probe, first, way, columns)}
    return measure(probe, runs, thresholds, slices, slow_too=slow_too, unusual=True)


def slice_summaries(
    figures: Figures, runs: Mapping[str, Tallies], columns: Columns
) -> dict[str, dict[str, Any]]:
    """By run, a whole summary's JSON for each slice of the one way that `figures` are cut."""
    (way,), probe, first = figures.slices, figures.probe, next(iter(runs.values()))
    records: dict[str, dict[str, Any]] = {run: {} for run in runs}
    for name, index in cut(probe, first, way, columns).items():
        rows = first.rows.only(index)
        part = {run: replace(runs[run].only(index, rows), left_out={}) for run in runs}
        summary = measure(
            probe, part, figures.thresholds, _usual_slices(probe, part[figures.runs[0]])
        )
        for run in runs:
            records[run][name] = summary_record(summary, run)
    return records


def usual_metric(figures: Figures) -> Metric:
    """What slices open on: the share of right pairs where there is one, else the leading figure."""
    has_right = RIGHT_PAIRS.name in figures.metrics and figures.has_value(RIGHT_PAIRS)
    return RIGHT_PAIRS if has_right else figures.leader


def _usual_slices(probe: Probe, tallies: Tallies) -> dict[str, Mapping[str, Index]]:
    """Those of every summary. Documents are among them where they are too few to be resampled."""
    rows = tallies.rows
    few = rows.bootstrap.unit != "documents" and (rows.docs.codes >= 0).all()
    documents = rows.docs.split() if few else {}
    return {**probe.scoring.slices(tallies), "document": documents if len(documents) > 1 else {}}


def cut(probe: Probe, tallies: Tallies, by: str, columns: Columns) -> dict[str, Index]:
    """Each row is in one slice."""
    if by in columns:
        return _by_column(columns[by].only(tallies.rows.positions))
    match by.removeprefix("built-in "):
        case "document":
            return _pooled(tallies.rows.docs.split("(no document)"))
        case "length":
            return _binned(tallies.outcomes["words"], _LENGTHS).split()
        case "agreement":
            return _binned(tallies.outcomes["consensus"], _CONSENSUS).split()
    parts = {
        **probe.scoring.slices(tallies)["sense"],
        NO_SENSE: np.flatnonzero(tallies.rows.senses.codes < 0),
    }
    return _pooled({name: index for name, index in parts.items() if len(index)})


def _binned(values: NDArray[Any], names: Mapping[Any, str]) -> Column:
    """`names` has each bin's by its least value."""
    return Column(np.digitize(values, list(names)) - 1, list(names.values()))


def _by_column(column: Column) -> dict[str, Index]:
    used, missing = np.unique(column.codes[column.codes >= 0]), "(no value)"
    numbers = np.full(len(column.names) + 1, np.nan)
    try:
        numbers[used] = [float(column.names[code]) for code in used.tolist()]
    except ValueError:
        return _pooled(column.split(missing))
    values = numbers[column.codes]
    if len(used) <= _FEW_NUMBERS or not np.isfinite(numbers[used]).all():
        parts = column.split(missing).items()
        return _pooled(
            dict(sorted(parts, key=lambda part: np.nan_to_num(values[part[1][0]], nan=np.inf)))
        )
    known = np.sort(values[column.codes >= 0])
    starts = known[len(known) * np.arange(4) // 4]
    # A value that fills a quarter stands alone.
    filling = starts[starts == np.append(starts[1:], known[-1])]
    after = np.searchsorted(known, filling, side="right")
    starts = np.union1d(starts, known[after[after < len(known)]])
    ends = [*known[np.searchsorted(known, starts[1:]) - 1], known[-1]]
    text = {numbers[code]: column.names[code] for code in used.tolist()}
    names = {
        low: f"{text[low]} to {text[high]}" if high > low else text[low]
        for low, high in zip(starts, ends, strict=True)
    }
    quarters = _binned(values, names)
    return Column(np.where(column.codes < 0, -1, quarters.codes), quarters.names).split(missing)


def _pooled(parts: dict[str, Index]) -> dict[str, Index]:
    """Past the limit, the smallest slices are taken as one."""
    if len(parts) <= MOST_SLICES:
        return parts
    kept = set(sorted(parts, key=lambda name: -len(parts[name]))[: MOST_SLICES - 1])
    rest = [index for name, index in parts.items() if name not in kept]
    pooled = {f"({len(rest):,} smaller ones)": np.sort(np.concatenate(rest))}
    return {name: index for name, index in parts.items() if name in kept} | pooled
