"""What a run's figures say, in sentences. Each "above" and "below" has a test behind it."""

from collections.abc import Mapping, Sequence
from typing import Any

from disq_core.probes.analysis.slices import Slicing
from disq_core.probes.contract import Probe
from disq_core.probes.readings import OTHER, UNDECIDED
from disq_core.probes.summary.metrics import CHANCE, RIGHT_PAIRS, Metric, Summary
from disq_core.probes.summary.outcomes import Confusion, mistakes
from disq_core.report.table import FEW, LEVEL, cell_parts, cell_text, counted, p_text, some_of
from disq_core.statistics.estimate import Difference, Estimate

_ABOVE, _LEVEL, _BELOW = "above", "not clearly different from", "below"
_ANSWER = "people's votes or a PDTB-3 sense with a direction"
_HELD_BACK = "a read-out was fitted on, or that not every run could get right"


def run_findings(probe: Probe, summary: Summary, name: str) -> list[str]:
    if not summary.overall.pairs:
        return []
    leader = probe.leader([summary])
    found = [] if leader.chance else [_standing(leader, summary, name)]
    if probe.reads:
        found += _readings(summary.details["reading"], summary.overall.pairs)
    return [sentence for sentence in (*found, _flags(probe, summary)) if sentence]


def _value(metric: Metric, estimate: Estimate) -> str:
    return cell_parts(metric.cell(estimate))[0]


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _side(test: Difference) -> str | None:
    """None where there is too little to test."""
    gap = test.estimate.value
    if gap is None or test.p is None or test.estimate.n < FEW:
        return None
    return _LEVEL if test.p >= LEVEL else _ABOVE if gap > 0 else _BELOW


def baselines_of(metric: Metric, summary: Summary) -> dict[str, Estimate]:
    known = {
        name: summary.overall.figures[at] if isinstance(at, str) else Estimate(value=at)
        for name, at in metric.baselines.items()
    }
    return {name: own for name, own in known.items() if own.value is not None}


def _standing(metric: Metric, summary: Summary, name: str) -> str:
    own, baselines = summary.overall.figures[metric.name], baselines_of(metric, summary)
    if own.value is None:
        return ""
    sides: dict[str | None, list[str]] = {side: [] for side in (_ABOVE, _LEVEL, _BELOW, None)}
    for test in summary.against[metric.name]:
        if other := baselines.get(test.second):
            shown, side = _value(metric, other), _side(test)
            if 0 < other.n < own.n and other.value is not None:
                there = Estimate(value=other.value + (test.estimate.value or 0))
                shown += f" on {counted(other.n, 'pair')}, where it gets {_value(metric, there)}"
                side = side if other.n >= FEW else None
            sides[side].append(f"{test.second} ({shown})")
    clauses = [f"{side} {_listed(names)}" for side, names in sides.items() if names and side]
    pairs = counted(summary.overall.pairs, "pair")
    text = f"{metric.title}: {name} gets {cell_text(metric.cell(own))}, in a run of {pairs}."
    text += f" That is {'; '.join(clauses)}." if clauses else ""
    return text + (
        f" It rests on too little to set against {_listed(sides[None])}." if sides[None] else ""
    )


def _readings(reading: Mapping[str, Any], pairs: int) -> list[str]:
    right, unasked, counts = reading["right"], reading["unasked"], reading["confusion"]
    held_back = reading["held_back"]
    if right.value is None and held_back:
        return [f"The reading is not scored: there are only pairs that {_HELD_BACK}."]
    if right.value is None:
        return [f"No pair has {_ANSWER}, so none is right or wrong."]
    hits = round(right.value * right.n)
    found = [
        f"It reads {hits:,} of {counted(right.n, 'pair')} rightly ({right.value:.1%})."
        + f" On {reading['reversed']:,} it has the direction reversed." * bool(reading["reversed"])
        + f" {commonest_mistake(counts)}" * (hits < right.n)
    ]
    if 0 < (tied := reading["tied"]) < right.n:
        rest = (hits - reading["tied_right"]) / (right.n - tied)
        found.append(
            f"On {counted(tied, 'pair')} people's votes tie, and several readings are right. "
            f"Of the others it reads {rest:.1%} rightly."
        )
    if unasked:
        found.append(
            f"On {counted(unasked, 'pair')} it could not be right: the run asked about no relation "
            "that people chose most."
        )
    if held_back:
        found.append(f"These figures leave out {counted(held_back, 'pair')} that {_HELD_BACK}.")
    if unjudged := pairs - right.n - held_back:
        found.append(f"Not judged, for want of {_ANSWER}: {counted(unjudged, 'pair')}.")
    return found


def mistake_text(people: str, top: str) -> str:
    said = "a sense that has no relation" if people == OTHER else f"“{people}”"
    read = "the model is undecided" if top == UNDECIDED else f"the model reads “{top}”"
    return f"people say {said} and {read}"


def commonest_mistake(counts: Confusion) -> str:
    if not (found := mistakes(counts)):
        return ""
    people, top, count = found[0]
    level = sum(other == count for *_, other in found) - 1
    tie = f", as often as {counted(level, 'other mistake')}" * bool(level)
    return f"Its commonest mistake: {mistake_text(people, top)} ({counted(count, 'pair')}{tie})."


def _flags(probe: Probe, summary: Summary) -> str:
    part, said, sides = summary.overall, [], set()
    for metric in (m for m in probe.metrics if m.chance and m.name in probe.flags):
        own, chance = part.figures[metric.name], part.chance[metric.name]
        if own.value is None:
            return f"It has no link above the threshold {summary.threshold}, and so no flags."
        side = _side(next(test for test in summary.against[metric.name] if test.second == CHANCE))
        rates = f"{metric.title.lower()}, {_value(metric, own)} against {_value(metric, chance)}"
        said.append((rates, side))
        sides.add(side)
    if not said:
        return ""
    if sides <= {_LEVEL, None}:
        lead = (
            "are at chance" if _LEVEL in sides else "rest on too few links to test against chance"
        )
        return f"These flags {lead}: {'; '.join(rates for rates, _ in said)}."
    words = {side: f"{side} chance" if side else "untested" for side in sides}
    return f"Its links' flags: {'; '.join(f'{rates}, is {words[side]}' for rates, side in said)}."


def slice_findings(slicing: Slicing, metric: Metric) -> str:
    if len(next(iter(slicing.parts.values()))) < 2:
        return "All the pairs fall into one slice."
    return _widest_gap(slicing, metric) if len(slicing.parts) > 1 else _extremes(slicing, metric)


def _extremes(slicing: Slicing, metric: Metric) -> str:
    (values,) = slicing.values(metric.name).values()
    known = {name: e for name, e in values.items() if e.value is not None}
    large = {name: e for name, e in known.items() if e.n >= FEW}
    if len(large) < 2:
        return f"Fewer than two slices have {FEW} cases of this figure, too few for a finding."
    order = sorted(large, key=lambda name: large[name].value or 0)
    low, high = (f"“{n}” ({_value(metric, large[n])})" for n in (order[0], order[-1]))
    among = f", among the slices with {FEW} cases or more" * (len(large) < len(known))
    text = f"{metric.title} is lowest on {low} and highest on {high}{among}."
    (parts,) = slicing.parts.values()
    easy = [f"“{name}”" for name in large if 2 * slicing.tied[name] > parts[name].pairs]
    if easy and metric.name == RIGHT_PAIRS.name:
        text += f" On most pairs of {some_of(easy)} people's votes tie, so being right is easier."
    if metric.name not in slicing.unusual:
        return text
    tests = slicing.unusual[metric.name]
    if unusual := [f"“{name}”" for name, p in tests.items() if p is not None and p < LEVEL]:
        return f"{text} Clearly different from the whole run: {some_of(unusual)}."
    return f"{text} No slice differs from the whole run by more than chance would explain."


def _widest_gap(slicing: Slicing, metric: Metric) -> str:
    tested = [(name, d) for name, d in slicing.gaps(metric.name) if d.p is not None]
    if not tested:
        return f"No slice has {FEW} cases of this figure, too few for a finding."
    (name, gap), values = tested[0], slicing.values(metric.name)
    first, second = (
        f"{run} {_value(metric, values[run][name])}" for run in (gap.first, gap.second)
    )
    clear = [f"“{name}”" for name, d in tested if d.p is not None and d.p < LEVEL]
    return (
        f"{metric.title}: they differ most on “{name}”: {first}, "
        f"{second} (p {p_text(gap.p)}). "
        + (f"The difference is clear on {some_of(clear)}." if clear else "It is clear on no slice.")
    )
