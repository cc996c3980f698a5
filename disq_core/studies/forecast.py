"""How wide a study's intervals will be, before anyone is paid to fill it."""

from collections import defaultdict
from collections.abc import Sequence
from math import sqrt

import numpy as np
from scipy import special

from disq_core.report.table import Cell, Table
from disq_core.statistics.bootstrap import MIN_UNITS, effective_size, levels_of
from disq_core.studies.items import Item

# The assumptions: labels in one document are a little alike, and a share is 50%.
CORRELATION = 0.05
RAW_AGREEMENT, CHANCE_AGREEMENT = 0.75, 0.4


def forecast_table(items: Sequence[Item], raters: int) -> Table:
    parts, items = defaultdict(list), [item for item in items if not item.is_foil]
    for item in items:
        links = (origin for origin in item.hidden.get("origins", ()) if origin["link"])
        for model in {link["model"] for link in links if link["model"]}:
            parts[f"Percentages for {model}"].append(item)
    rows: list[list[Cell]] = []
    for name, part in sorted(parts.items()) or [("Percentages", list(items))]:
        weights = [1 / item.probability for item in part]
        rows.append([name, len(part), _reach(part, weights, 50, "± {:.0f} points")])
    if raters > 1:
        spread = sqrt(RAW_AGREEMENT * (1 - RAW_AGREEMENT)) / (1 - CHANCE_AGREEMENT)
        reach = _reach(items, [1] * len(items), spread, "± {:.2f}")
        rows.append(["Raters' agreement (α)", len(items), reach])
    return Table(
        key="forecast",
        title="How precise the results will be",
        columns=["Result", "Items", "95% interval"],
        rows=rows,
        note="This is a rough guide. More items and more documents narrow the intervals.",
    )


def _reach(items: Sequence[Item], weights: Sequence[float], deviation: float, form: str) -> str:
    """Half an interval, from Kish's design effects for weights and for clusters."""
    counts = (len(set(keys)) for keys in levels_of([item.units for item in items]).values())
    units = next((count for count in counts if count >= MIN_UNITS), len(items))
    if units < 2:
        return "too few items"
    effective = effective_size(np.array(weights, float))
    effective /= 1 + (len(items) / units - 1) * CORRELATION
    factor = special.stdtrit(units - 1, 0.975) / sqrt(effective)
    return form.format(factor * deviation) if factor < 1 else "too few items"
