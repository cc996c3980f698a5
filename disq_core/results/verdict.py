"""The verdict of a comparison: who is ahead, on what, by how much, and what else may explain it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scipy.special import ndtri

from disq_core.models.spec import Provenance
from disq_core.probes.flags import FLAGS
from disq_core.probes.metrics import Metric
from disq_core.probes.spec import RunSpec
from disq_core.report.table import FEW, LEVEL, counted, is_clear, listed
from disq_core.results.figures import Figures, Part
from disq_core.results.findings import held_back_notes, value_text
from disq_core.results.leaderboard import Leaderboard
from disq_core.spec import options_of
from disq_core.statistics.estimate import Difference

# Any other option of a run changes what its model is asked, and so is a condition of a comparison.
_NO_CONDITIONS = {
    *("limit", "endpoint", "device", "dtype", "fresh", "seed"),
    *("relations", "readout_file", "paraphrases", "event_limit", "controls"),
}
ASKING_OPTIONS = {
    name: field.title for name, field in options_of(RunSpec).items() if name not in _NO_CONDITIONS
}
FIT = "the labelled data that they were fitted on"
_POWER = 0.8
_MOST_PAIRS = 1_000_000


class Conditions(NamedTuple):
    """How a run was made. Of `provenance`, its family, read-out, parser and event rules count."""

    spec: RunSpec
    provenance: Provenance

    @property
    def reads_questions(self) -> bool:
        return self.provenance.family != "masked"

    @property
    def fitted_on(self) -> str | None:
        """A read-out's name is what it was fitted on, and then its checksum in brackets."""
        readout = self.provenance.readout
        return readout and readout.rsplit(" (", 1)[0]


def unlike(first: Conditions, second: Conditions) -> list[str]:
    """Each completes "the runs differ in". Read-outs of one recipe and two models are alike."""
    (spec, origin), (other_spec, other_origin) = first, second
    causes = []
    if origin and other_origin:
        refitted = spec.model == other_spec.model and origin.readout != other_origin.readout
        if refitted or first.fitted_on != second.fitted_on:
            causes.append(FIT)
    shared = spec.wording.keys() & other_spec.wording.keys()
    reworded = any(spec.wording[key] != other_spec.wording[key] for key in shared)
    if reworded and first.reads_questions and second.reads_questions:
        causes.append("wording")
    if spec.event_limit != other_spec.event_limit:
        causes.append("the number of events a sentence")
    if origin.parser and other_origin.parser:
        if origin.event_rules != other_origin.event_rules:
            causes.append("the rules that found their events")
        if origin.parser != other_origin.parser:
            causes.append("the parser that found their events")
    return causes + [
        f"the option “{title}”"
        for name, title in ASKING_OPTIONS.items()
        if getattr(spec, name) != getattr(other_spec, name)
    ]


def fit_notes(runs: Mapping[str, Conditions]) -> list[str]:
    """One sentence on which runs have a read-out, or none if no run has."""
    by_source: dict[str | None, list[str]] = {}
    for name, run in runs.items():
        by_source.setdefault(run.fitted_on, []).append(name)
    unfitted = by_source.pop(None, [])
    if not by_source:
        return []
    parts = [f"on {source} for {listed(names)}" for source, names in by_source.items()]
    rest = f", and none for {listed(unfitted)}" if unfitted else ""
    return [
        "A masked model rates relations through a small classifier, its read-out, which was "
        f"fitted {', '.join(parts)}{rest}."
    ]


@dataclass(frozen=True, kw_only=True)
class ComparisonVerdict:
    """`sentence` is the verdict, and `notes` are what its reader should know next.

    `ahead` is the run that is clearly ahead of all the others. Where there is none, `pairs_needed`
    would show the gap between the best two, if it is real. `causes` are what else than the model
    sets the best run apart. `holds` says whether the other wordings agree, if any were asked.
    """

    sentence: str
    notes: Sequence[str] = ()
    ahead: str | None = None
    pairs_needed: int | None = None
    causes: Sequence[str] = ()
    holds: bool | None = None

    @property
    def text(self) -> str:
        return " ".join([self.sentence, *self.notes])


def verdict(board: Leaderboard, runs: Mapping[str, Conditions]) -> ComparisonVerdict:
    """On the figure that `board` ranks by. `runs` has the same names as its figures."""
    figures, metric, best = board.figures, board.metric, board.ranking[0]
    notes = held_back_notes(figures)
    if not figures.whole.pairs:
        return ComparisonVerdict(sentence="These runs have no scored pair in common yet.")
    tests = _tests_of(best, board, figures.whole)
    if not tests:
        return ComparisonVerdict(
            sentence=f"These runs cannot be ranked on {_named(metric)}, as fewer than two have it.",
            notes=notes,
        )
    leads = {rival: _lead(figures.whole, metric, test) for rival, test in tests.items()}
    beaten = [rival for rival in tests if leads[rival] > 0]
    rival = next((rival for rival in tests if rival not in beaten), beaten[0] if beaten else "")
    needed = None if rival in beaten else _pairs_needed(figures, metric, tests[rival])
    sentence = _finding(figures, metric, tests[rival], beaten, needed)

    differing = {other: unlike(runs[best], runs[other]) for other in tests}
    causes = list(dict.fromkeys(cause for ways in differing.values() for cause in ways))
    if causes:
        others = listed([other for other, ways in differing.items() if ways])
        who = "the runs differ" if len(runs) == 2 else f"{best} differs from {others}"
        sentence += f" {'But' if rival in beaten else 'Besides,'} {who} in {listed(causes)}, "
        sentence += "which may be the cause rather than the model."
        notes[:0] = fit_notes(runs) if FIT in causes else []
    gap = tests[rival].estimate
    if needed and len(runs) > 2 and (gap.low or 0) * (gap.high or 0) > 0:
        notes.insert(0, "The test allows for the number of runs compared; the interval does not.")
    if caveat := metric.caveat([figures.summary(run) for run in board.ranking]):
        sentence += f" {caveat}"
    if lacking := [run for run in board.ranking[1:] if run not in tests]:
        notes.append(f"This figure has no value for {listed(lacking)}.")
    holds, wording_notes = _under_wordings(board, runs, leads)
    return ComparisonVerdict(
        sentence=sentence,
        notes=[*wording_notes, *_worth(figures, metric, best), *notes],
        ahead=best if len(beaten) == len(runs) - 1 else None,
        pairs_needed=needed,
        causes=causes,
        holds=holds,
    )


def _named(metric: Metric) -> str:
    if metric.chance or metric.name in FLAGS:
        return f"the flag “{metric.title}”"
    first_word = metric.title.split()[0]
    return metric.title[0].lower() + metric.title[1:] if first_word[1:].islower() else metric.title


def _tests_of(best: str, board: Leaderboard, part: Part) -> dict[str, Difference]:
    """The best run minus each other that has the figure, by the other's name and rank."""
    tests = board.in_order(part.differences[board.metric.name])
    return {t.second: t for t in tests if t.first == best and t.estimate.value is not None}


def _is_testable(part: Part, metric: Metric, test: Difference) -> bool:
    cases = min(part.figures[metric.name][run].n for run in (test.first, test.second))
    return test.p is not None and cases >= FEW


def _lead(part: Part, metric: Metric, test: Difference | None) -> int:
    """1 where the test's first run is clearly ahead, -1 where its second is, and else 0."""
    if test is None or not _is_testable(part, metric, test) or not is_clear(test.p):
        return 0
    return 1 if ((test.estimate.value or 0) < 0) == metric.lower_is_better else -1


def _pairs(figures: Figures, metric: Metric, run: str) -> int:
    """A reading is scored only on the pairs that have an answer. Labels are counted as such."""
    whole = figures.whole
    is_counted = metric.group == "reading" or metric.case
    return whole.figures[metric.name][run].n if is_counted else whole.pairs


def _pairs_needed(figures: Figures, metric: Metric, test: Difference) -> int | None:
    """For the test to find a true gap of this size four times in five.

    The error shrinks with the root of the pairs, which holds if they come from new documents.
    Holm's correction divides the level among the tests that are still open.
    """
    gap, low, high = test.estimate.value, test.estimate.low, test.estimate.high
    if not gap or low is None or high is None or not _is_testable(figures.whole, metric, test):
        return None
    still_open = sum((t.p or 0) >= LEVEL for t in figures.whole.differences[metric.name])
    error = (high - low) / (2 * ndtri(1 - LEVEL / 2))
    reach = ndtri(1 - LEVEL / (2 * max(1, still_open))) + ndtri(_POWER)
    pairs = _pairs(figures, metric, test.first) * max(2, (reach * error / gap) ** 2)
    return int(round(pairs, 1 - math.floor(math.log10(pairs)))) if pairs < _MOST_PAIRS else None


def _gap_text(metric: Metric, test: Difference) -> str:
    gap = (test.turned() if metric.lower_is_better else test).estimate
    scale, digits, unit = (100, 1, " points") if metric.shown_as == "share" else (1, 3, "")
    value, low, high = (
        f"{(end or 0) * scale:z.{digits}f}" for end in (gap.value, gap.low, gap.high)
    )
    return f"{value}{unit}" + ("" if gap.low is None else f" (95% interval {low} to {high})")


def _finding(
    figures: Figures, metric: Metric, test: Difference, beaten: Sequence[str], needed: int | None
) -> str:
    """`test` is between the best run and the first that it does not beat, or else the second."""
    best, rival, name, gap = test.first, test.second, _named(metric), _gap_text(metric, test)
    values = figures.whole.figures[metric.name]
    unit = metric.case or "pair"
    pairs = counted(_pairs(figures, metric, best), unit)
    both = f"{value_text(metric, values[best])} against {value_text(metric, values[rival])}"
    if rival in beaten:
        whom = "all the others" if 1 < len(beaten) == len(figures.runs) - 1 else listed(beaten)
        second = "" if len(beaten) == 1 else f" for the next, {rival}"
        return (
            f"{best} is ahead of {whom} on {name}. On {pairs}, it gets {both}{second}. "
            f"The gap is {gap}."
        )
    opening = f"On {name}, {best} is ahead of {listed(beaten)}, but" if beaten else f"On {name},"
    if not _is_testable(figures.whole, metric, test):
        return f"{opening} there are too few cases in {pairs} to tell {best} from {rival} ({both})."
    if needed is None:
        return f"{opening} {best} and {rival} are level. On {pairs}, they get {both}."
    return (
        f"{opening} {pairs} cannot tell {best} from {rival}. They get {both}, a gap of {gap}. "
        f"It would take about {counted(needed, unit)} to show a gap of that size, with "
        f"{_POWER:.0%} power."
    )


def _worth(figures: Figures, metric: Metric, best: str) -> Iterator[str]:
    """Being ahead says little without gold, or where a trivial answer does as well."""
    if figures.leader.chance and metric in figures.probe.scoring.metrics:
        yield (
            "These pairs have no votes or senses, and little or no gold, so this does not show "
            "which run is right more often."
        )
    for title, baseline in list(figures.baselines(metric, best).items())[:1]:
        (test,) = (t for t in figures.against[best][metric.name] if t.second == title)
        if not is_clear(test.p) or (test.estimate.value or 0) < 0:
            yield f"Even {best} is not clearly above {title} ({value_text(metric, baseline)})."


def _under_wordings(
    board: Leaderboard, runs: Mapping[str, Conditions], leads: Mapping[str, int]
) -> tuple[bool | None, list[str]]:
    """Whether each other wording gives the same `leads`, and the sentences that say so."""
    metric, best, parts = board.metric, board.ranking[0], board.figures.wordings
    if not parts or metric.name not in parts[0].differences or not _tests_of(best, board, parts[1]):
        return None, []
    masked = [name for name, run in runs.items() if not run.reads_questions]
    if len(masked) == len(runs):
        return True, ["Masked models read no question, so the wording cannot change this verdict."]
    if lacking := [name for name in runs if name not in (*masked, *board.figures.reworded)]:
        return None, [f"Only one wording was put to {listed(lacking)}, so no other is compared."]
    changes = []
    for number, part in enumerate(parts[1:], 1):
        tests = _tests_of(best, board, part)
        now = {rival: _lead(part, metric, tests.get(rival)) for rival in leads}
        for lead, state in ((1, "ahead of"), (0, "not clearly ahead of"), (-1, "behind")):
            if rivals := [rival for rival in leads if leads[rival] != now[rival] == lead]:
                changes.append(f"under paraphrase {number}, {best} is {state} {listed(rivals)}")
    notes = [f"This holds under each of the {len(parts)} wordings."]
    if changes:
        notes = [f"This does not hold under every wording: {'; '.join(changes)}."]
    if masked:
        notes.append(f"A masked model reads no question, so nothing changes for {listed(masked)}.")
    return not changes, notes
