"""Shares for all the links, from a judge's labels corrected by people's.

This is prediction-powered inference with power tuning (Angelopoulos et al. 2023). A share is the
people's weighted one, plus λ times what the judge finds in all the links and not in those that
people labelled. λ is the slope of people's labels on the judge's, so a useless judge drops out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from disq_core.statistics.bootstrap import RESAMPLES, Bootstrap, Floats, levels_of
from disq_core.statistics.estimate import Difference, Estimate
from disq_core.studies.items import JudgedItem, Value
from disq_core.studies.label.labels import BROKEN, item_label
from disq_core.studies.label.shares import NOTHING, Mask, links_of


@dataclass(frozen=True, kw_only=True)
class CorrectedShare:
    """`judge` is the judge's own share of the sound links that it labelled, and `weight` is λ."""

    corrected: Estimate
    judge: float | None
    weight: float


class Population:
    """A row for each link and model that gave it. `judge` has a response to every one.

    Its resamples are of `unit`, as the people's are, and draw the labelled links with the rest.
    """

    def __init__(self, items: Sequence[JudgedItem], judge: str, unit: str, seed: int) -> None:
        rows = [(j, o["model"], n) for j in items for n, o in enumerate(links_of(j.item))]
        self.model = np.array([model for _, model, _ in rows], str)
        self.first = np.array([n == 0 for *_, n in rows], bool)
        self._label = np.array([item_label(j) or "" for j, *_ in rows], str)
        self._of_judge: list[Value] = [j.by_models[judge] for j, *_ in rows]
        self._weight = np.array([1 / j.item.probability for j, *_ in rows]) * (self._label != "")
        self._sound = (self._label != "") & (self._label != BROKEN)
        levels = levels_of([j.item.levels for j, *_ in rows])
        self.bootstrap = Bootstrap({unit: levels[unit]} if unit in levels else levels, seed)
        self._seed = seed

    def _scores(self, label: str) -> Floats:
        """Its probability of the label, where it gave one. An item that it refused scores 0."""
        return np.array(
            [(v.get("probabilities") or {v["label"]: 1}).get(label, 0) for v in self._of_judge],
            float,
        )

    def _corrected(self, label: str, rows: Mask, name: str) -> tuple[Floats, float]:
        """The share's draws, and λ."""
        weights, scores = self._weight * rows * self._sound, self._scores(label)
        slope = 0.0
        if np.count_nonzero(weights) > 1:
            (spread, joint), _ = np.cov(scores, self._label == label, aweights=weights, bias=True)
            slope = float(np.clip(joint / spread, 0, 1)) if spread > 1e-12 else 0.0
        everywhere = self.bootstrap.ratio_draws(scores * rows, rows)
        labelled = self.bootstrap.ratio_draws(scores * self._weight * rows, self._weight * rows)
        # A judge that is right on all of a few links resamples to being right every time. So each
        # resample gains, at random, about a quarter of a false hit and of a miss of the judge's.
        random = np.random.default_rng([self._seed, *f"slips {name}".encode(errors="replace")])
        slips = np.subtract(*random.gamma(0.25, size=(2, RESAMPLES + 1)))
        slips[0] = 0
        slips *= weights @ weights / max(weights.sum() ** 2, 1e-12)
        correction = np.nan_to_num(everywhere - labelled + slips)
        # The judge's slips take the place of the people's added hit and miss, as it is trusted.
        hits = weights * (self._label == label)
        trusting = self.bootstrap.ratio_draws(hits, weights) + correction
        alone = self.bootstrap.cautious_draws(hits, weights, name)
        return (slope * trusting + (1 - slope) * alone).clip(0, 1), slope

    def share(self, label: str, rows: Mask, name: str) -> CorrectedShare:
        present = rows & self._sound
        draws, slope = self._corrected(label, rows, name)
        estimate = self.bootstrap.estimate(draws, present, empty=NOTHING, n=int(present.sum()))
        answered = np.array([v["label"] is not None for v in self._of_judge]) - self._scores(BROKEN)
        judged = (
            float(self._scores(label) @ rows / total) if (total := answered @ rows) > 1e-6 else None
        )
        return CorrectedShare(corrected=estimate, judge=judged, weight=slope)

    def differences(self, models: Sequence[str], label: str) -> tuple[Difference, ...]:
        draws = {model: self._corrected(label, self.model == model, model)[0] for model in models}
        return self.bootstrap.differences(
            draws, self._sound, empty=NOTHING, n=int(self._sound.sum())
        )
