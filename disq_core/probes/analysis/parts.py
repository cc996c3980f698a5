"""The ways to cut a run's pairs into slices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disq_core.corpus.own_columns import own_names, own_text
from disq_core.errors import DisqError
from disq_core.files.headers import header_key
from disq_core.probes.contract import Probe
from disq_core.probes.summary.tallies import NO_SENSE, Index, Labels, Tallies

Columns = Mapping[str, Labels]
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


def own_labels(metas: Sequence[Mapping[str, Any]]) -> Columns:
    return {
        name: Labels.of([own_text(meta.get(name)) for meta in metas]) for name in own_names(metas)
    }


def ways(columns: Columns) -> dict[str, str]:
    """Their titles by name. A column keeps its name, and ours of that name gives way."""
    ours = {
        f"built-in {name}" if name in columns else name: title + " (built in)" * (name in columns)
        for name, title in BUILT_IN.items()
    }
    return {name: name for name in columns} | ours


def known_way(typed: str, columns: Columns) -> str:
    known = ways(columns)
    loose = {"doc": "document"} | {header_key(name): name for name in reversed(known)}
    if found := typed if typed in known else loose.get(header_key(typed)):
        return found
    raise DisqError(f"These pairs have no column {typed!r}. Slice by {', '.join(known)}.")


def usual_way(columns: Columns) -> str:
    """The first column that reads like a grouping."""
    return next((name for name, own in columns.items() if 1 < len(own.names) <= 20), "sense")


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
        **probe.slices(tallies)["sense"],
        NO_SENSE: np.flatnonzero(tallies.rows.senses.codes < 0),
    }
    return _pooled({name: index for name, index in parts.items() if len(index)})


def _binned(values: NDArray[Any], names: Mapping[Any, str]) -> Labels:
    """`names` has each bin's by its least value."""
    return Labels(np.digitize(values, list(names)) - 1, list(names.values()))


def _by_column(labels: Labels) -> dict[str, Index]:
    used, missing = np.unique(labels.codes[labels.codes >= 0]), "(no value)"
    numbers = np.full(len(labels.names) + 1, np.nan)
    try:
        numbers[used] = [float(labels.names[code]) for code in used.tolist()]
    except ValueError:
        return _pooled(labels.split(missing))
    values = numbers[labels.codes]
    if len(used) <= _FEW_NUMBERS or not np.isfinite(numbers[used]).all():
        parts = labels.split(missing).items()
        return _pooled(
            dict(sorted(parts, key=lambda part: np.nan_to_num(values[part[1][0]], nan=np.inf)))
        )
    known = np.sort(values[labels.codes >= 0])
    starts = known[len(known) * np.arange(4) // 4]
    # A value that fills a quarter stands alone.
    filling = starts[starts == np.append(starts[1:], known[-1])]
    after = np.searchsorted(known, filling, side="right")
    starts = np.union1d(starts, known[after[after < len(known)]])
    ends = [*known[np.searchsorted(known, starts[1:]) - 1], known[-1]]
    text = {numbers[code]: labels.names[code] for code in used.tolist()}
    names = {
        low: text[low] + f" to {text[high]}" * bool(high > low)
        for low, high in zip(starts, ends, strict=True)
    }
    quarters = _binned(values, names)
    return Labels(np.where(labels.codes < 0, -1, quarters.codes), quarters.names).split(missing)


def _pooled(parts: dict[str, Index]) -> dict[str, Index]:
    """Past the limit, the smallest slices are taken as one."""
    if len(parts) <= MOST_SLICES:
        return parts
    kept = set(sorted(parts, key=lambda name: -len(parts[name]))[: MOST_SLICES - 1])
    rest = [index for name, index in parts.items() if name not in kept]
    pooled = {f"({len(rest):,} smaller ones)": np.sort(np.concatenate(rest))}
    return {name: index for name, index in parts.items() if name in kept} | pooled
