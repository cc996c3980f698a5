"""The DiSQ score: targeted accuracy × counterfactual accuracy × consistency."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from disq_core.corpus.senses import COARSE
from disq_core.probes.summary.metrics import Measure, Measured, Totals
from disq_core.probes.summary.rows import Index, Rows
from disq_core.probes.true_false.questions import QUESTIONS
from disq_core.probes.true_false.senses import GROUPS, NEVER_FALSE, SENSE_TESTS
from disq_core.probes.true_false.tally import COUNTS, RELATION_TYPES
from disq_core.statistics.bootstrap import Floats, divide
from disq_core.statistics.estimate import Estimate
from disq_core.statistics.resampling import auc_columns, linear_auc

COIN = 0.125
NO_SENSE = "(no sense)"
_TRUE = 2
"""Of an event pair's questions, the first two are the true ones."""
_NOTHING = "no pair that the model answered has a sense that the true/false probe tests"


@dataclass(frozen=True, kw_only=True)
class VerdictTallies:
    """`counts` is pairs × wordings × `COUNTS`. `logits` and `masses` have a row an event pair.

    `left_out` counts by sense the pairs that were not asked about, which have no row.
    """

    rows: Rows
    counts: NDArray[np.uint32]
    logits: Floats
    masses: Floats
    left_out: Mapping[str, int]

    @classmethod
    def of(cls, rows: Rows, counts: NDArray[np.uint32], scores: Floats) -> "VerdictTallies":
        """From the stored tallies of all pairs that were not refused."""
        logits, masses = scores.reshape(-1, QUESTIONS, 2).transpose(2, 0, 1)
        asked = counts[:, 0, COUNTS.index("event_pairs")] > 0
        left_out = Counter(rows.senses[row] or NO_SENSE for row in np.flatnonzero(~asked).tolist())
        return cls(
            rows=rows if asked.all() else rows.only(np.flatnonzero(asked)),
            counts=counts[asked],
            logits=logits,
            masses=masses,
            left_out=dict(left_out.most_common()),
        )

    def column(self, name: str) -> NDArray[np.int64]:
        return self.counts[:, 0, COUNTS.index(name)].astype(np.int64)

    def event_pairs(self, index: Index) -> NDArray[np.bool_]:
        """Marks the rows of `logits` that belong to these pairs."""
        chosen = np.zeros(len(self.rows), dtype=bool)
        chosen[index] = True
        return np.repeat(chosen, self.column("event_pairs"))

    def only(self, index: Index, rows: Rows) -> "VerdictTallies":
        """`rows` are those at `index`. Runs that are compared share them."""
        own = self.event_pairs(index)
        logits, masses = self.logits[own], self.masses[own]
        return replace(self, rows=rows, counts=self.counts[index], logits=logits, masses=masses)


@dataclass(frozen=True, kw_only=True)
class Score:
    """`text_blind` is the score of saying yes to just the relations that are never false.

    `symmetric` and `contradiction` are shares of the answers of yes.
    """

    pairs: int
    event_pairs: int
    score: Estimate
    targeted: Estimate
    counterfactual: Estimate
    consistency: Estimate
    yes_rate: Estimate
    auc: Estimate
    symmetric: Estimate
    contradiction: Estimate
    text_blind: Estimate


@dataclass(frozen=True, kw_only=True)
class Spread:
    """The score under each wording. All other figures are those of the first."""

    scores: tuple[Estimate, ...]
    mean: Estimate
    lowest: float
    highest: float
    standard_deviation: float


@dataclass(frozen=True, kw_only=True)
class ScoreSummary:
    """`mass` is the mean probability on yes and no together, where the model gives it.

    `undirected` counts the pairs whose sense has no direction, and `added` those that got a
    connective or context.
    """

    unit: str
    overall: Score
    mean_over_senses: Estimate
    coin: float
    mass: float | None
    by_sense: Mapping[str, Score]
    by_type: Mapping[str, Score]
    by_document: Mapping[str, Score]
    paraphrases: Spread | None
    left_out: Mapping[str, int]
    undirected: int
    added: Mapping[str, int]


class ScoreMeasures:
    """A true/false run's figures, with their resamples. All parts share those."""

    def __init__(self, tallies: VerdictTallies) -> None:
        self._tallies, rows = tallies, tallies.rows
        self._blind = np.zeros(len(rows))
        self._blind[rows.with_sense(lambda s: SENSE_TESTS[s].targeted in NEVER_FALSE)] = 1
        groups = {group: _of_group(rows, group) for group in GROUPS}
        self.by_sense = self._split(groups)
        self.by_type = self._split({t: np.flatnonzero(tallies.column(t)) for t in RELATION_TYPES})
        overall = self._measure(np.arange(len(rows)))
        mean = self._mean([part.figures["score"].draws for part in self.by_sense.values()])
        if lone := [name for name, at in groups.items() if rows.bootstrap.part(at).groups == 1]:
            # Every resample would repeat that sense's score, as if it were certain.
            why = f"a mean needs two or more {rows.bootstrap.unit} of each sense, unlike {lone[0]}"
            mean.draws[1:] = np.nan
            mean = replace(mean, estimate=replace(mean.estimate, low=None, high=None, reason=why))
        self.overall = replace(overall, figures={**overall.figures, "mean_over_senses": mean})

    def _split(self, parts: Mapping[str, Index]) -> dict[str, Measured]:
        return {key: self._measure(index) for key, index in parts.items() if len(index)}

    def _totals(self, index: Index, wording: int, **more: Floats) -> Totals:
        tallies = self._tallies
        columns = dict(zip(COUNTS, tallies.counts[index, wording].T.astype(float), strict=True))
        event_pairs = columns["event_pairs"]
        columns |= {
            "true": _TRUE * event_pairs,
            "false": (QUESTIONS - _TRUE) * event_pairs,
            "questions": QUESTIONS * event_pairs,
            "blind": self._blind[index] * event_pairs,
        }
        return Totals(tallies.rows.bootstrap.part(index), columns | more)

    def _measure(self, index: Index) -> Measured:
        tallies = self._tallies
        logits = tallies.logits[tallies.event_pairs(index)]
        wins = auc_columns(
            logits.ravel(),
            np.tile(np.arange(QUESTIONS) < _TRUE, len(logits)),
            np.repeat(np.arange(len(index)), QUESTIONS * tallies.column("event_pairs")[index]),
            len(index),
        )
        totals = self._totals(index, 0, **wins)
        no_yes = "the model never said yes" if len(index) else _NOTHING
        figures = {
            "score": _score(totals),
            "targeted": totals.share("targeted", "true", empty=_NOTHING),
            "counterfactual": totals.share("counterfactual", "false", empty=_NOTHING),
            "consistency": totals.share("consistent", "questions", empty=_NOTHING),
            "yes_rate": totals.share("yes", "questions", empty=_NOTHING),
            "auc": totals.measure(linear_auc(totals.sums), "questions", empty=_NOTHING),
            "symmetric": totals.share("symmetric", "yes", empty=no_yes),
            "contradiction": totals.share("contradiction", "yes", empty=no_yes),
            "text_blind": totals.share("blind", "event_pairs", empty=_NOTHING),
        }
        return Measured(bootstrap=totals.bootstrap, pairs=len(index), figures=figures)

    def _mean(self, draws: list[Floats]) -> Measure:
        """A resample that misses a sense has no mean over senses, and is passed over."""
        tallies = self._tallies
        mean = np.mean(draws, axis=0) if draws else np.full(2, np.nan)
        each = tallies.column("event_pairs")
        estimate = tallies.rows.bootstrap.estimate(mean, each, empty=_NOTHING, n=int(each.sum()))
        return Measure(estimate, mean)

    def _spread(self) -> Spread | None:
        pairs, wordings, _ = self._tallies.counts.shape
        if wordings < 2 or not pairs:
            return None
        scores = [_score(self._totals(np.arange(pairs), n)) for n in range(wordings)]
        values = np.array([score.draws[0] for score in scores])
        return Spread(
            scores=tuple(score.estimate for score in scores),
            mean=self._mean([score.draws for score in scores]).estimate,
            lowest=float(values.min()),
            highest=float(values.max()),
            standard_deviation=float(values.std(ddof=1)),
        )

    def summary(self) -> ScoreSummary:
        tallies, rows = self._tallies, self._tallies.rows
        masses = tallies.masses[~np.isnan(tallies.masses)]

        def reported(parts: Mapping[str, Measured]) -> dict[str, Score]:
            return {key: _reported(part) for key, part in parts.items()}

        return ScoreSummary(
            unit=rows.bootstrap.unit,
            overall=_reported(self.overall),
            mean_over_senses=self.overall.figures["mean_over_senses"].estimate,
            coin=COIN,
            mass=float(masses.mean()) if masses.size else None,
            by_sense=reported(self.by_sense),
            by_type=reported(self.by_type),
            by_document=reported(self._split(rows.by_document)),
            paraphrases=self._spread(),
            left_out=tallies.left_out,
            undirected=len(rows.with_sense(COARSE.__contains__)),
            added={name: int(tallies.column(name).sum()) for name in ("connective", "context")},
        )


def _of_group(rows: Rows, group: str) -> Index:
    return rows.with_sense(lambda sense: SENSE_TESTS[sense].group == group)


def _score(totals: Totals) -> Measure:
    sums = totals.sums
    draws = (
        divide(sums["targeted"], sums["true"])
        * divide(sums["counterfactual"], sums["false"])
        * divide(sums["consistent"], sums["questions"])
    )
    return totals.measure(draws, "event_pairs", empty=_NOTHING)


def _reported(measured: Measured) -> Score:
    estimates = measured.estimates()
    estimates.pop("mean_over_senses", None)
    return Score(pairs=measured.pairs, event_pairs=estimates["score"].n, **estimates)
