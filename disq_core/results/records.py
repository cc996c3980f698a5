"""Figures as the JSON of the command and of Python. The keys are public."""

from statistics import stdev
from typing import Any

from disq_core.probes.metrics import Metric
from disq_core.report.plain import plain
from disq_core.results.figures import Figures, Part
from disq_core.statistics.estimate import Estimate


def _value(metric: Metric, estimate: Estimate) -> Any:
    return estimate.n if metric.shown_as == "count" else estimate


def _part_record(figures: Figures, part: Part, run: str) -> dict[str, Any]:
    record: dict[str, Any] = {"pairs": part.pairs, "unit": part.unit}
    for metric in figures.probe.scoring.metrics:
        if not metric.slow:
            home = record.setdefault("rates", {}) if metric.group == "rates" else record
            home[metric.name] = _value(metric, part.figures[metric.name][run])
    return record | {"chance": {name: runs[run] for name, runs in part.chance.items()}}


def summary_record(figures: Figures, run: str) -> dict[str, Any]:
    record: dict[str, Any] = {
        "threshold": figures.thresholds[run],
        "unit": figures.whole.unit,
        "overall": _part_record(figures, figures.whole, run),
        **figures.details[run],
        "paraphrases": wording_spread(figures, run),
    }
    for way, parts in figures.slices.items():
        record[f"by_{way}"] = {name: _part_record(figures, p, run) for name, p in parts.items()}
    for metric in figures.probe.scoring.metrics:
        estimate = figures.whole.figures[metric.name][run]
        if metric.group == "reading":
            record["reading"] = record["reading"] | {metric.name: estimate}
        elif metric.slow:
            record[metric.name] = estimate
    return dict(plain(record))


def wording_spread(figures: Figures, run: str) -> dict[str, Any] | None:
    """The leading figure in each wording. All the other figures are the first wording's."""
    scores = [part.figures[figures.leader.name][run] for part in figures.wordings]
    values = [score.value for score in scores if score.value is not None]
    if len(values) < 2 or run not in figures.reworded:
        return None
    return {
        "scores": scores,
        "mean": figures.wording_means[run],
        "lowest": min(values),
        "highest": max(values),
        "standard_deviation": stdev(values),
    }


def standings_record(part: Part) -> dict[str, Any]:
    """Every run's value of each figure, and the paired test between every two runs."""
    compared = {name: part.figures[name] for name in part.differences}
    return dict(plain({"pairs": part.pairs, "figures": compared, "differences": part.differences}))


def comparison_record(figures: Figures) -> dict[str, Any]:
    record = standings_record(figures.whole) | {"unit": figures.whole.unit, "by_type": {}}
    for way, parts in figures.slices.items():
        record[f"by_{way}"] = {name: standings_record(part) for name, part in parts.items()}
    summaries = {run: summary_record(figures, run) for run in figures.runs}
    return record | {"summaries": summaries, "duels": plain(figures.duels)}


def slices_record(figures: Figures) -> dict[str, Any]:
    """What the JSON gains beside its summaries, where `figures` are cut in one chosen way."""
    ((way, parts),) = figures.slices.items()
    if len(figures.runs) > 1:
        return {"sliced_by": way, "slices": {n: standings_record(p) for n, p in parts.items()}}
    tests: dict[str, dict[str, float | None]] = {}
    for name, part in parts.items():
        for metric, p in part.unusual.items():
            tests.setdefault(metric, {})[name] = p
    return {"sliced_by": way, "slice_tests": tests}
