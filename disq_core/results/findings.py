"""What a run's figures say, in sentences. Each "above" and "below" has a test behind it."""

import math
from collections.abc import Iterable

from disq_core.probes.flags import FLAGS
from disq_core.probes.metrics import RIGHT_PAIRS, Metric
from disq_core.probes.readings import OTHER, UNDECIDED, Confusion, mistakes
from disq_core.report.table import (
    FEW,
    LEVEL,
    cell_parts,
    cell_text,
    counted,
    is_clear,
    listed,
    some_of,
)
from disq_core.results.figures import CHANCE, Figures
from disq_core.results.tables import by_gap, widest
from disq_core.statistics.estimate import Difference, Estimate

_ABOVE, _LEVEL, _BELOW = "above", "not clearly different from", "below"
_ANSWER = "people's votes or a PDTB-3 sense with a direction"
_HELD_BACK = "a read-out was fitted on, or that not every run could get right"


def run_findings(figures: Figures, run: str) -> list[str]:
    if not figures.whole.pairs:
        return []
    standing = "" if figures.leader.chance else _standing(figures, figures.leader, run)
    flags = f"{_flags(figures, run)} {_hallucinated(figures, run)}".strip()
    return [text for text in (standing, *_readings(figures, run), flags) if text]


def value_text(metric: Metric, estimate: Estimate) -> str:
    return cell_parts(metric.cell(estimate))[0]


def _side(test: Difference) -> str | None:
    """None where there is too little to test."""
    gap = test.estimate.value
    if gap is None or test.p is None or test.estimate.n < FEW:
        return None
    return _LEVEL if test.p >= LEVEL else _ABOVE if gap > 0 else _BELOW


def _standing(figures: Figures, metric: Metric, run: str) -> str:
    """The figure beside its baselines."""
    estimate, baselines = figures.whole.figures[metric.name][run], figures.baselines(metric, run)
    if estimate.value is None:
        return ""
    sides: dict[str | None, list[str]] = {side: [] for side in (_ABOVE, _LEVEL, _BELOW, None)}
    for test in figures.against[run][metric.name]:
        if baseline := baselines.get(test.second):
            shown, side = value_text(metric, baseline), _side(test)
            if 0 < baseline.n < estimate.n and baseline.value is not None:
                there = Estimate(value=baseline.value + (test.estimate.value or 0))
                shown += (
                    f" on {counted(baseline.n, 'pair')}, where it gets {value_text(metric, there)}"
                )
                side = side if baseline.n >= FEW else None
            sides[side].append(f"{test.second} ({shown})")
    pairs = counted(figures.whole.pairs, "pair")
    text = f"{metric.title}: {run} gets {cell_text(metric.cell(estimate))}, in a run of {pairs}."
    if clauses := [f"{side} {listed(names)}" for side, names in sides.items() if names and side]:
        text += f" That is {'; '.join(clauses)}."
    if sides[None]:
        text += f" It rests on too little to set against {listed(sides[None])}."
    return text


def _readings(figures: Figures, run: str) -> list[str]:
    if RIGHT_PAIRS.name not in figures.metrics:
        return []
    reading, right = figures.details[run]["reading"], figures.whole.figures[RIGHT_PAIRS.name][run]
    held_back, tied = reading["held_back"], reading["tied"]
    if right.value is None and held_back:
        return [f"The reading is not scored: there are only pairs that {_HELD_BACK}."]
    if right.value is None:
        return [f"No pair has {_ANSWER}, so none is right or wrong."]
    hits = round(right.value * right.n)
    first = f"It reads {hits:,} of {counted(right.n, 'pair')} rightly ({right.value:.1%})."
    if reading["reversed"]:
        first += f" On {reading['reversed']:,} it picks the opposite relation"
        first += ", such as reason for result."
    sentences = [f"{first} {commonest_mistake(reading['confusion'])}".strip()]
    if 0 < tied < right.n:
        rest = (hits - reading["tied_right"]) / (right.n - tied)
        sentences.append(
            f"On {counted(tied, 'pair')} people's votes tie, and several readings are right. "
            f"Of the others it reads {rest:.1%} rightly."
        )
    if reading["unasked"]:
        sentences.append(
            f"On {counted(reading['unasked'], 'pair')} it could not be right: the run asked about "
            "no relation that people chose most."
        )
    if held_back:
        sentences.append(f"These figures leave out {counted(held_back, 'pair')} that {_HELD_BACK}.")
    if unjudged := figures.whole.pairs - right.n - held_back:
        sentences.append(f"Not judged, for want of {_ANSWER}: {counted(unjudged, 'pair')}.")
    return sentences


def held_back_notes(figures: Figures) -> list[str]:
    """For a comparison: one sentence, or none if every pair counts."""
    run = figures.runs[0]
    if not (held_back := figures.details[run]["reading"]["held_back"]):
        return []
    pairs = counted(figures.whole.figures[RIGHT_PAIRS.name][run].n, "pair")
    return [
        f"The readings and their baselines are scored on {pairs} that every run could get right "
        f"and no read-out was fitted on. That leaves out {held_back:,}."
    ]


def mistake_text(people: str, top: str) -> str:
    said = "a sense that has no relation" if people == OTHER else f"“{people}”"
    read = "the model is undecided" if top == UNDECIDED else f"the model reads “{top}”"
    return f"the data says {said} and {read}"


def commonest_mistake(counts: Confusion) -> str:
    if not (ranked := mistakes(counts)):
        return ""
    people, top, count = ranked[0]
    as_common = sum(other == count for *_, other in ranked[1:])
    tie = f"; tied with {counted(as_common, 'other mistake')}" if as_common else ""
    return f"Its commonest mistake: {mistake_text(people, top)} ({counted(count, 'pair')}{tie})."


def _flags(figures: Figures, run: str) -> str:
    """Symmetry and contradiction beside chance."""
    whole, rates = figures.whole, {}
    for metric in (m for m in figures.metrics.values() if m.chance and m.name in FLAGS):
        rate, chance = whole.figures[metric.name][run], whole.chance[metric.name][run]
        if rate.value is None:
            return f"It has no link above the threshold {figures.thresholds[run]}, and so no flags."
        (test,) = (test for test in figures.against[run][metric.name] if test.second == CHANCE)
        both = f"{cell_text(metric.cell(rate))} are {metric.title.lower()}"
        side = _side(test)
        # A flag that no link has, or that all have, resamples as if that were certain.
        if side and (rate.low or 0) <= (chance.value or 0) <= (rate.high or 1):
            side = _LEVEL
        rates[f"{both} ({value_text(metric, chance)} by chance)"] = side
    if not rates:
        return ""
    if set(rates.values()) == {None}:
        return f"Of its links, {' and '.join(rates)}. They are too few to test against chance."
    if set(rates.values()) <= {_LEVEL, None}:
        return f"Of its links, {' and '.join(rates)}. Neither is clearly different from chance."
    tested = (
        f"{text}, which is {f'{side} chance' if side else 'untested'}"
        for text, side in rates.items()
    )
    return f"Of its links, {'; '.join(tested)}."


def _hallucinated(figures: Figures, run: str) -> str:
    metric = figures.metrics.get("hallucination")
    if not metric or (rate := figures.whole.figures[metric.name][run]).value is None:
        return ""
    links = counted(rate.n, "link")
    are_all = rate.n == figures.whole.figures["links"][run].n
    which = f"its {links}" if are_all else f"the {links} that could be checked"
    return (
        f"Of {which}, {cell_text(metric.cell(rate))} are flagged as hallucinated: an "
        "unrelated sentence does nearly as well, or the answer is not in the text."
    )


def slice_findings(figures: Figures, way: str, metric: Metric) -> str:
    if len(figures.slices[way]) < 2:
        return "All the pairs fall into one group."
    return (_widest_gap if len(figures.runs) > 1 else _extremes)(figures, way, metric)


def _quoted(names: Iterable[str]) -> str:
    return some_of(f"“{name}”" for name in names)


def _extremes(figures: Figures, way: str, metric: Metric) -> str:
    parts, (run,) = figures.slices[way], figures.runs
    estimates = {name: part.figures[metric.name][run] for name, part in parts.items()}
    known = {name: estimate for name, estimate in estimates.items() if estimate.value is not None}
    large = {name: estimate.value or 0 for name, estimate in known.items() if estimate.n >= FEW}
    if len(large) < 2:
        which = f"Only {_quoted(large)}" if large else "No group"
        return f"{which} has {FEW} cases or more, so the groups are too small to compare."

    def at(value: float) -> str:
        names = [name for name in large if math.isclose(large[name], value)]
        return f"{_quoted(names)} ({value_text(metric, known[names[0]])})"

    lowest, highest = at(min(large.values())), at(max(large.values()))
    text = f"{metric.title} is lowest on {lowest} and highest on {highest}"
    if lowest == highest:
        text = f"{metric.title} is the same on {lowest}"
    text += f", among the groups with {FEW} cases or more." if len(large) < len(known) else "."
    easy = [name for name in large if 2 * parts[name].tied > parts[name].pairs]
    if easy and metric is RIGHT_PAIRS:
        text += f" On most pairs of {_quoted(easy)} people's votes tie, so being right is easier."
    if metric.slow:
        return text
    tests = {name: part.unusual[metric.name] for name, part in parts.items()}
    if unusual := [name for name, p in tests.items() if is_clear(p)]:
        return f"{text} Clearly different from the whole run: {_quoted(unusual)}."
    return f"{text} No group differs from the whole run by more than chance would explain."


def _widest_gap(figures: Figures, way: str, metric: Metric) -> str:
    parts = by_gap(figures.slices[way], metric)
    if (gap := widest(next(iter(parts.values())), metric)).p is None:
        return f"The groups are too small to compare the models on: none has {FEW} cases."
    if not gap.estimate.value:
        return f"{metric.title}: the runs are level on every group that has {FEW} cases."

    def described(name: str) -> str:
        test, values = widest(parts[name], metric), parts[name].figures[metric.name]
        both = (f"{run} {value_text(metric, values[run])}" for run in (test.first, test.second))
        return f"“{name}”: {', '.join(both)}"

    def is_as_wide(test: Difference) -> bool:
        sizes = (abs(difference.estimate.value or 0) for difference in (test, gap))
        return test.p is not None and math.isclose(*sizes)

    tied = [name for name, part in parts.items() if is_as_wide(widest(part, metric))]
    text = (
        f"{metric.title}: they differ most on {'; and as much on '.join(map(described, tied[:3]))}"
    )
    text += f"; and on {counted(len(tied) - 3, 'more group')}." if len(tied) > 3 else "."
    clear = [
        name
        for name, part in parts.items()
        if any(is_clear(test.p) for test in part.differences[metric.name])
    ]
    if clear:
        return f"{text} The difference is clear on {_quoted(clear)}."
    return f"{text} On every group, the difference could be chance."
