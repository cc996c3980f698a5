"""How a run asks its questions, and the one place that knows which probe does what."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disq_core.corpus.corrections import MAX_EVENTS
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.events import EVENT_LIMIT
from disq_core.files.source import SourceFile
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.controls import ControlPool
from disq_core.probes.open import tally as open_tally
from disq_core.probes.open.asking import probe_pairs
from disq_core.probes.open.sense_auc import AUC_RELATIONS
from disq_core.probes.open.summary import OpenMeasures, RunSummary, Tallies
from disq_core.probes.open.tally import THRESHOLDS, Tally, tally_pair
from disq_core.probes.open.wording import Wording, read_wording_file
from disq_core.probes.summary.rows import Rows
from disq_core.probes.true_false import tally as verdict_tally
from disq_core.probes.true_false.asking import judge_matrix, judge_pairs
from disq_core.probes.true_false.passages import Surroundings
from disq_core.probes.true_false.score import ScoreMeasures, ScoreSummary, VerdictTallies
from disq_core.probes.true_false.wording import ClaimWording, claim_wordings
from disq_core.statistics.bootstrap import Floats

OPEN, TRUE_FALSE = "open", "true-false"
PROBES = {OPEN: "Open questions", TRUE_FALSE: "True or false"}
MAX_CONTEXT = 20


@dataclass(frozen=True, kw_only=True)
class Method:
    """`wording` is the content of a wording file. `seed` is for chance levels and intervals.

    `paraphrases`, `connective` and `context` (sentences a side) are the true/false probe's.
    """

    probe: str = OPEN
    event_limit: int = EVENT_LIMIT
    wording: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    paraphrases: bool = False
    connective: bool = False
    context: int = 0

    def __post_init__(self) -> None:
        if self.probe not in PROBES:
            raise DisqError(f"The probe is {' or '.join(PROBES)}, not {self.probe!r}.")
        if not 1 <= self.event_limit <= MAX_EVENTS:
            raise DisqError(f"Events a sentence must be 1 to {MAX_EVENTS}, not {self.event_limit}.")
        if self.seed < 0:
            raise DisqError(f"The seed must be 0 or more, not {self.seed}.")
        if not 0 <= self.context <= MAX_CONTEXT:
            raise DisqError(f"The context is 0 to {MAX_CONTEXT} sentences, not {self.context}.")
        if self.probe == OPEN and (self.paraphrases or self.connective or self.context):
            raise DisqError(
                "Paraphrases, the connective and wider context are options of the true/false "
                "probe. Choose that probe, or leave them out."
            )
        self.settings()

    def settings(self) -> dict[str, Any]:
        """Complete, so that a stored run does not change with the defaults."""
        shared = {"event_limit": self.event_limit, "seed": self.seed}
        if self.probe == OPEN:
            return shared | {"wording": Wording.from_dict(self.wording).as_dict()}
        first, *others = claim_wordings(self.wording, paraphrases=self.paraphrases)
        return shared | {
            "wording": first.as_dict(),
            "paraphrases": [other.as_dict() for other in others],
            "connective": self.connective,
            "context": self.context,
        }


def wording_from(file: SourceFile, probe: str) -> dict[str, Any]:
    table = read_wording_file(file.data, file.name)
    try:
        Method(probe=probe, wording=table)
    except DisqError as error:
        raise DisqError(f"{file.name}: {error}") from error
    return table


def check_additions(method: Method, pairs: Callable[[], Iterable[Pair]]) -> None:
    """A run that names an addition which no pair has would be mislabelled."""
    if method.connective:
        known = Surroundings(connective=True)
        if not any(known.of(pair).connective for pair in pairs()):
            raise DisqError(
                "No pair here has a connective. Import the pairs with a column named "
                "connective or Conn, or leave that option out."
            )
    if method.context:
        known = Surroundings(pairs(), context=1)
        if not any(extras.before or extras.after for extras in map(known.of, pairs())):
            raise DisqError(
                "No pair here has wider context: none shares a sentence with another, or has a "
                "column named context_before or context_after. Leave that option out."
            )


class Prober:
    """Asks as `settings` say. `pairs` gives the whole dataset, for controls and context.

    With `matrix`, the true/false probe fills each pair's whole matrix in place of scoring it.
    """

    def __init__(
        self,
        probe: str,
        settings: Mapping[str, Any],
        pairs: Callable[[], Iterable[Pair]],
        *,
        matrix: bool = False,
    ) -> None:
        self._probe, self._settings, self._matrix = probe, settings, matrix
        self._controls = ControlPool(pairs() if probe == OPEN or matrix else ())
        if probe == TRUE_FALSE:
            wordings = [settings["wording"], *([] if matrix else settings["paraphrases"])]
            self._wordings = [ClaimWording(**wording) for wording in wordings]
            self._surroundings = Surroundings(
                pairs() if settings["context"] else (),
                connective=settings["connective"],
                context=settings["context"],
            )

    def ask(self, pairs: Sequence[Pair], model: Any) -> list[ProbedPair]:
        """`model` is an `Answerer` for the open probe, else a `Judge`."""
        options = {"event_limit": self._settings["event_limit"]}
        if self._probe == OPEN:
            wording = Wording.from_dict(self._settings["wording"])
            return probe_pairs(pairs, model, controls=self._controls, wording=wording, **options)
        options["surroundings"] = self._surroundings
        if not self._matrix:
            return judge_pairs(pairs, model, wordings=self._wordings, **options)
        options |= {"wording": self._wordings[0], "controls": self._controls}
        return [judge_matrix(pair, model, **options) for pair in pairs]

    def tally(self, probed: ProbedPair) -> Tally:
        if self._probe == OPEN:
            return tally_pair(probed, self._settings["seed"])
        extras = self._surroundings.of(probed.pair)
        return verdict_tally.tally_verdicts(probed, len(self._wordings), extras)


def gather(
    probe: str, settings: Mapping[str, Any], rows: Rows, counts: NDArray[np.uint32], scores: Floats
) -> Tallies | VerdictTallies:
    """`counts` and `scores` are those of the rows' tallies, end to end."""
    if probe == OPEN:
        return Tallies(
            rows=rows,
            counts=counts.reshape(-1, len(open_tally.COUNTS), len(THRESHOLDS)),
            scores=scores.reshape(-1, len(AUC_RELATIONS)),
        )
    shape = (-1, 1 + len(settings["paraphrases"]), len(verdict_tally.COUNTS))
    return VerdictTallies.of(rows, counts.reshape(shape), scores)


def summarise(
    tallies: Tallies | VerdictTallies, threshold: float = THRESHOLD
) -> RunSummary | ScoreSummary:
    if isinstance(tallies, VerdictTallies):
        checked_threshold(TRUE_FALSE, threshold)
        return ScoreMeasures(tallies).summary()
    return OpenMeasures(tallies, checked_threshold(OPEN, threshold)).summary()


def checked_threshold(probe: str, threshold: float) -> float:
    """One at which a run's figures are tallied."""
    if probe == TRUE_FALSE and threshold != THRESHOLD:
        raise DisqError(
            f"The DiSQ score is defined at the threshold {THRESHOLD}. Its AUC needs no threshold."
        )
    if round(threshold, 6) not in THRESHOLDS:
        raise DisqError(f"The threshold is one of 0.05, 0.1 … 0.95, not {threshold}.")
    return round(threshold, 6)
