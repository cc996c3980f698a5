"""May a model replace a rater? The alternative annotator test (Calderon et al. 2025)."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from disq_core.errors import DisqError

EPSILON = 0.1
LEAST_ITEMS, ADVISED_RATERS = 30, 3
_FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True, kw_only=True)
class AgainstRater:
    """`advantage` is the share of this rater's items on which the model is at least as good."""

    items: int
    advantage: float
    p: float
    beaten: bool


@dataclass(frozen=True, kw_only=True)
class AltTest:
    """`reason` says what the test lacks; without a rater to leave out, it has no figures."""

    epsilon: float
    winning_rate: float | None = None
    advantage: float | None = None
    passes: bool | None = None
    raters: int = 0
    items: int = 0
    by_rater: Mapping[str, AgainstRater]
    reason: str | None = None


def check_epsilon(epsilon: float) -> float:
    if not 0 <= epsilon <= 1:
        raise DisqError(f"ε is a share from 0 to 1, such as {EPSILON}, not {epsilon}.")
    return epsilon


def alt_test(
    items: Iterable[tuple[Mapping[str, Any], Any]], epsilon: float, *, interval: bool = False
) -> AltTest:
    """`items` has each one's labels by rater, and the model's label."""
    wins: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    shared = [(labels, of_model) for labels, of_model in items if len(labels) > 1]
    for labels, of_model in shared:
        counts = Counter(labels.values())
        scores = {
            label: (
                _score(label, label, counts, interval),
                _score(of_model, label, counts, interval),
            )
            for label in counts
        }
        for rater, given_label in labels.items():
            person, model = scores[given_label]
            wins[rater].append((person >= model, model >= person))
    tested = {
        rater: np.array(outcomes, float)
        for rater, outcomes in sorted(wins.items())
        if len(outcomes) >= LEAST_ITEMS
    }
    if not tested:
        most = max(map(len, wins.values()), default=0)
        why = (
            f"the test needs 2 raters (better {ADVISED_RATERS}) who share {LEAST_ITEMS} items "
            f"with the model and with another rater, and no rater shares more than {most}"
        )
        return AltTest(epsilon=check_epsilon(epsilon), items=len(shared), by_rater={}, reason=why)
    p = np.array(
        [_p_value(outcomes[:, 0] - outcomes[:, 1], epsilon) for outcomes in tested.values()]
    )
    by_rater = {
        rater: AgainstRater(
            items=len(outcomes), advantage=float(outcomes[:, 1].mean()), p=float(q), beaten=bool(b)
        )
        for (rater, outcomes), q, b in zip(tested.items(), p, _rejected(p), strict=True)
    }
    rate = float(np.mean([test.beaten for test in by_rater.values()]))
    few = f"the test wants {ADVISED_RATERS} raters or more with {LEAST_ITEMS} shared items each"
    return AltTest(
        epsilon=check_epsilon(epsilon),
        winning_rate=rate,
        advantage=float(np.mean([test.advantage for test in by_rater.values()])),
        passes=rate >= 0.5,
        raters=len(tested),
        items=len(shared),
        by_rater=by_rater,
        reason=few if len(tested) < ADVISED_RATERS else None,
    )


def _score(label: Any, left_out: Hashable, counts: Counter[Any], interval: bool) -> float:
    """Against the other raters. Sums rank two labels as their mean or their RMSE would."""
    others = counts - Counter([left_out])
    if interval:
        return -round(sum(count * (label - other) ** 2 for other, count in others.items()), 9)
    return others[label]


def _p_value(leads: Any, epsilon: float) -> float:
    """Of a one-sided t test that the rater's mean lead is under ε."""
    gap, error = leads.mean() - epsilon, leads.std(ddof=1) / np.sqrt(len(leads))
    return float(special.stdtr(len(leads) - 1, gap / error)) if error else float(gap >= 0)


def _rejected(p: Any) -> Any:
    """By Benjamini and Yekutieli (2001), as the tests share items."""
    ranks = np.arange(1, len(p) + 1)
    limits = ranks / len(p) * _FALSE_DISCOVERIES / (1 / ranks).sum()
    return p <= np.sort(p)[np.sort(p) <= limits].max(initial=-1)
