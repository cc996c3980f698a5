"""Label shares, weighted back to the runs that the sample was drawn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disq_core.results.leaderboard import StudyFigures
from disq_core.statistics.bootstrap import Bootstrap, Floats, effective_size, levels_of
from disq_core.statistics.estimate import Difference, Estimate
from disq_core.studies.items import Design, Item, JudgedItem, without_foils
from disq_core.studies.label.labels import (
    BROKEN,
    CORRECT,
    FOILS,
    LABELS,
    PREDICTED_BY,
    UNRESOLVED,
    item_label,
)

Mask = NDArray[np.bool_]

NOTHING = "no labelled item is of this kind"
# What an item from a file stands for, where the file names no model.
_NO_ORIGIN = {"model": "", "relation": "", "link": True, "flags": (), "checked": False}


@dataclass(frozen=True, kw_only=True)
class Shares:
    """`labels` are shares of the items with a sound question; `broken` is a share of all.

    `effective_size` is how many items of equal weight would say as much as the sound ones.
    """

    items: int
    effective_size: float
    labels: Mapping[str, Estimate]
    broken: Estimate


@dataclass(frozen=True, kw_only=True)
class FlagCheck:
    """`gain` is precision minus base rate: above zero, the flag says something of the label."""

    label: str
    precision: Estimate
    recall: Estimate
    base_rate: Estimate
    gain: Estimate


def origins_of(item: Item) -> Sequence[Mapping[str, Any]]:
    if item.is_foil:
        return [_NO_ORIGIN | {"model": FOILS, "link": False}]
    return item.hidden.get("origins") or [_NO_ORIGIN]


class Answers:
    """The labelled items, a row for each model that gave the item's answer.

    `first` marks one row of each item. A `foil` has a row too, which is no `link`.
    """

    def __init__(
        self, items: Sequence[JudgedItem], seed: int, labels: Sequence[str] = LABELS
    ) -> None:
        rows = [
            (judged.item, label, origin)
            for judged in items
            if (label := item_label(judged))
            for origin in origins_of(judged.item)
        ]
        self.labels = labels
        self.label = np.array([label for _, label, _ in rows], str)
        self.model = np.array([origin["model"] for *_, origin in rows], str)
        self.relation = np.array([origin["relation"] for *_, origin in rows], str)
        self.link = np.array([origin["link"] for *_, origin in rows], bool)
        self.foil = np.array([item.is_foil for item, *_ in rows], bool)
        self.checked = np.array([origin["checked"] for *_, origin in rows], bool)
        self.flag = {
            flag: np.array([flag in origin["flags"] for *_, origin in rows], bool)
            for flag in PREDICTED_BY
        }
        keys = [item.key for item, *_ in rows]
        self.first = np.array(
            [key != last for key, last in zip(keys, [None, *keys], strict=False)], bool
        )
        self.document = np.array([item.units.get("documents", "") for item, *_ in rows], str)
        self._weight = np.array([1 / item.probability for item, *_ in rows], float)
        self._is = {label: self.label == label for label in (*labels, UNRESOLVED, BROKEN)}
        self.bootstrap = Bootstrap(levels_of([item.levels for item, *_ in rows]), seed)

    def _draws(self, part: Mask, whole: Mask, name: str) -> Floats:
        weights = self._weight * whole
        return self.bootstrap.cautious_draws(weights * part, weights, name)

    def share(self, part: Mask, whole: Mask) -> Estimate:
        weights = self._weight * whole
        return self.bootstrap.share(weights * part, weights, empty=NOTHING, n=int(whole.sum()))

    def shares(self, rows: Mask) -> Shares:
        sound = rows & ~self._is[BROKEN]
        return Shares(
            items=int(rows.sum()),
            effective_size=effective_size(self._weight * sound),
            labels={
                label: self.share(self._is[label], sound) for label in (*self.labels, UNRESOLVED)
            },
            broken=self.share(self._is[BROKEN], rows),
        )

    def differences(self, models: Sequence[str], label: str) -> tuple[Difference, ...]:
        """Between the models' shares of `label` among their links."""
        sound = self.link & ~self._is[BROKEN]
        draws = {
            model: self._draws(self._is[label], sound & (self.model == model), model)
            for model in models
        }
        return self.bootstrap.differences(draws, sound, empty=NOTHING, n=int(sound.sum()))

    def over_foils(self, models: Sequence[str], label: str) -> tuple[Difference, ...]:
        """Each model's share of `label` among its links, minus that among the foils."""
        sound, hit = ~self._is[BROKEN], self._is[label]
        foils, links = self._draws(hit, sound & self.foil, FOILS), sound & self.link
        gaps = {
            (model, FOILS): self._draws(hit, links & (self.model == model), model) - foils
            for model in models
        }
        rows = links | (sound & self.foil)
        return self.bootstrap.tests(gaps, rows, empty=NOTHING, n=int(rows.sum()))

    def correct_per_pair(self, model: str, links_per_pair: float) -> Estimate:
        """A link whose question is broken, or whose label is unresolved, is not a correct one."""
        share = self.share(self._is[CORRECT], self.link & (self.model == model))
        value, low, high = (
            None if part is None else part * links_per_pair
            for part in (share.value, share.low, share.high)
        )
        return replace(share, value=value, low=low, high=high)

    def per_pair_differences(self, links_per_pair: Mapping[str, float]) -> tuple[Difference, ...]:
        draws = {
            model: links * self._draws(self._is[CORRECT], self.link & (self.model == model), model)
            for model, links in links_per_pair.items()
        }
        return self.bootstrap.differences(draws, self.link, empty=NOTHING, n=int(self.link.sum()))

    def check_flag(self, flag: str, rows: Mask) -> FlagCheck:
        """On the links among `rows` that have one of the three labels."""
        rows = rows & self.link & ~self._is[BROKEN] & ~self._is[UNRESOLVED]
        if flag == "hallucination":
            rows = rows & self.checked
        raised, hit = self.flag[flag], self._is[PREDICTED_BY[flag]]
        gain = self._draws(hit, rows & raised, "flagged") - self._draws(hit, rows, "all")
        return FlagCheck(
            label=PREDICTED_BY[flag],
            precision=self.share(hit, rows & raised),
            recall=self.share(raised, rows & hit),
            base_rate=self.share(hit, rows),
            gain=self.bootstrap.estimate(gain, rows & raised, empty=NOTHING, n=int(rows.sum())),
        )


def links_of(item: Item) -> list[Mapping[str, Any]]:
    """Its origins in which the answer was above the threshold."""
    return [origin for origin in origins_of(item) if origin["link"]]


def label_standings(
    study: str,
    items: Sequence[JudgedItem],
    design: Design,
    names: Mapping[int, str],
    seed: int,
    labels: Sequence[str],
) -> StudyFigures | None:
    """`names` has the leaderboard's name for each run id. None while they have no label."""
    answers = Answers(items, seed, labels)
    drawn = {run.id: run for run in design.runs}
    runs = {name: drawn[run_id] for run_id, name in names.items() if run_id in drawn}
    links = {name: answers.link & (answers.model == run.name) for name, run in runs.items()}
    if not any(rows.any() for rows in links.values()):
        return None
    renamed = {run.name: name for name, run in runs.items()}
    rates = {run.name: run.links_per_pair for run in runs.values()}

    def correct(among: Mask) -> dict[str, Estimate]:
        return {name: answers.shares(rows & among).labels[CORRECT] for name, rows in links.items()}

    def named(tests: Sequence[Difference]) -> tuple[Difference, ...]:
        return tuple(replace(t, first=renamed[t.first], second=renamed[t.second]) for t in tests)

    per_pair = {renamed[m]: answers.correct_per_pair(m, rate) for m, rate in rates.items()}
    return StudyFigures(
        study=study,
        links_per_pair={name: run.links_per_pair for name, run in runs.items()},
        ties=sum(item_label(judged) == UNRESOLVED for judged in without_foils(items)),
        figures={"correct": correct(answers.link), "correct_links_per_pair": per_pair},
        differences={
            "correct": named(answers.differences(list(renamed), CORRECT)),
            "correct_links_per_pair": named(answers.per_pair_differences(rates)),
        },
        by_flag={flag: correct(raised) for flag, raised in answers.flag.items()},
    )
