"""Finders' accuracy on the questions that have an answer."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import special

from disq_core.corpus.distances import distance_band
from disq_core.dcqa.finder.task import Case, Prediction
from disq_core.statistics.bootstrap import Bootstrap
from disq_core.statistics.estimate import Difference, Estimate

_NOTHING = "no such question has a gold answer"


def resampling(cases: Sequence[Case], seed: int) -> Bootstrap:
    """With few articles, questions on one anchor still go together: they often say the same."""
    return Bootstrap(
        {
            "articles": [case.article.id for case in cases],
            "anchors": [(case.article.id, case.question.anchor) for case in cases],
            "questions": range(len(cases)),
        },
        seed,
    )


class Scores:
    """A finder's best sentence is right if it is any one of the gold sentences."""

    def __init__(
        self, cases: Sequence[Case], systems: Mapping[str, Sequence[Prediction]], seed: int
    ) -> None:
        kept = [n for n, case in enumerate(cases) if case.gold]
        self.cases = [cases[n] for n in kept]
        self.bootstrap = resampling(self.cases, seed)
        self._hits = {
            name: np.array([own[n].pick in (cases[n].gold or ()) for n in kept], dtype=bool)
            for name, own in systems.items()
        }
        self._all = np.ones(len(kept), dtype=bool)

    def accuracy(self, system: str, rows: NDArray[np.bool_] | None = None) -> Estimate:
        rows = self._all if rows is None else rows
        hits = self._hits[system] & rows
        return self.bootstrap.share(hits, rows, empty=_NOTHING, n=int(rows.sum()))

    def by(self, system: str, groups: Sequence[str], names: Sequence[str]) -> dict[str, Estimate]:
        """`groups` has one of `names` for each of `self.cases`."""
        column = np.array(groups, dtype=str)
        return {name: self.accuracy(system, column == name) for name in names}

    def distances(self) -> list[str]:
        """To the nearest gold sentence."""
        return [distance_band(min(c.gold or ()) - (c.question.anchor or 0)) for c in self.cases]

    def differences(self) -> tuple[Difference, ...]:
        draws = {n: self.bootstrap.ratio_draws(hits, self._all) for n, hits in self._hits.items()}
        return self.bootstrap.differences(draws, self._all, empty=_NOTHING, n=len(self._all))

    def sign_test(self, first: str, second: str) -> tuple[int, int, float | None]:
        """The paper's binomial test: how many questions each alone gets right, and the exact p."""
        one, other = self._hits[first], self._hits[second]
        wins, losses = int((one & ~other).sum()), int((other & ~one).sum())
        if not wins + losses:
            return 0, 0, None
        # Not by scipy.stats, whose import would add most of a second to every page and command.
        return (
            wins,
            losses,
            min(1.0, 2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5))),
        )
