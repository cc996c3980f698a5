"""Raters' and finders' answers against the gold: section 4 and Table 6 of Ko et al. (2022)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disq_core.corpus.article import BANDS, distance_band
from disq_core.report.table import Cell, Share, Table
from disq_core.statistics.bootstrap import Bootstrap, levels_of
from disq_core.statistics.estimate import Difference, Estimate
from disq_core.studies.articles import writers_title
from disq_core.studies.items import JudgedItem

SCORES = {
    "expected": "Expected agreement",
    "exact": "Exact",
    "several": "Several, with the gold",
    "no_answer": "No answer",
    "next_sentence": "Next-sentence baseline",
}
VERDICTS = {"gold": "Gold is fine", "both": "Both are fine", "noise": "Gold is noise"}
NO_GOLD_ANSWER = "none"

_NOTHING = "no such question with a gold answer has a response yet"
_UNREVIEWED = "none of these has been reviewed"
_ALL = "all"
_FACETS = ("condition", "distance", "type", "article", "writer")


def _done(items: Sequence[JudgedItem]) -> Counter[str]:
    return Counter(name for judged in items for name in judged.by_models)


class GoldScores:
    """A row for each response to a question that has gold."""

    def __init__(self, items: Sequence[JudgedItem], seed: int) -> None:
        scores, facets, units, reviews = [], [], [], []
        models: dict[str, list[bool]] = {
            name: [] for name, done in _done(items).items() if done == len(items)
        }
        for judged in items:
            item = judged.item
            if not item.gold:
                continue
            gold, anchor = set(item.gold["sentences"]), item.shown["anchor"]
            band = distance_band(min(gold) - anchor) if gold else NO_GOLD_ANSWER
            of_item = (band, item.hidden["type"], item.group, writers_title(item))
            for rater, response in judged.responses.items():
                picks = set(response["sentences"])
                hit = len(picks & gold) / len(picks) if picks else float(not gold)
                scores.append((hit, hit == 1, 0 < hit < 1, not picks, anchor + 1 in gold))
                facets.append((response["condition"], *of_item))
                units.append(item.levels)
                for name, hits in models.items():
                    hits.append(not gold.isdisjoint(judged.by_models[name]["sentences"]))
                review = judged.reviews.get(rater) or {"review": "same"}
                reviews.append(review["review"] if rater in judged.reviews else "")
        self._scores = np.array(scores, dtype=float).reshape(-1, len(SCORES))
        self._models = {name: np.array(hits, dtype=bool) for name, hits in models.items()}
        self._review = np.array(reviews, dtype=str)
        columns = np.array(facets, dtype=str).reshape(-1, len(_FACETS)).T
        self.facets = dict(zip(_FACETS, columns, strict=True))
        self.bootstrap = Bootstrap(levels_of(units), seed)

    def _share(self, part: NDArray[Any], rows: NDArray[np.bool_], why: str = _NOTHING) -> Estimate:
        return self.bootstrap.share(part * rows, rows, empty=why, n=int(rows.sum()))

    def of(self, rows: NDArray[np.bool_]) -> dict[str, Estimate]:
        """The review's verdicts are shares of the responses that are through that step."""
        shares = {score: self._share(self._scores[:, n], rows) for n, score in enumerate(SCORES)}
        through = rows & (self._review != "")
        for verdict in VERDICTS:
            shares[f"review_{verdict}"] = self._share(self._review == verdict, through, _UNREVIEWED)
        return shares

    def by(self, facet: str, rows: NDArray[np.bool_]) -> dict[str, dict[str, Estimate]]:
        column = self.facets[facet]
        return {str(name): self.of(rows & (column == name)) for name in sorted(set(column[rows]))}

    def of_model(self, name: str, rows: NDArray[np.bool_]) -> dict[str, Estimate]:
        """Its accuracy on the questions of these responses, and that minus the raters'."""
        hits, people, n = self._models[name] & rows, self._scores[:, 0] * rows, int(rows.sum())
        gap = self.bootstrap.ratio_draws(hits - people, rows)
        return {
            "accuracy": self._share(hits, rows),
            "difference": self.bootstrap.estimate(gap, rows, empty=_NOTHING, n=n),
        }

    def differences(
        self, names: Sequence[str], facet: str = "condition", among: Any = True
    ) -> tuple[Difference, ...]:
        """In expected agreement."""
        rows = {name: among & (self.facets[facet] == name) for name in names}
        draws = {
            n: self.bootstrap.cautious_draws(self._scores[:, 0] * r, r, n) for n, r in rows.items()
        }
        everything = [True] * len(self._scores)
        return self.bootstrap.differences(draws, everything, empty=_NOTHING, n=len(everything))


def models_left_out(items: Sequence[JudgedItem], condition: str) -> dict[str, str]:
    """Why each of them cannot be set against the raters."""
    reasons = {}
    for name, done in _done(items).items():
        picks = [judged.by_models[name] for judged in items if name in judged.by_models]
        if done < len(items):
            reasons[name] = f"has done only {done:,} of the {len(items):,} questions"
        elif picks[0]["condition"] != condition:
            reasons[name] = "ran under another condition than the raters'"
        elif all(pick["seen"] for pick in picks):
            reasons[name] = "was trained or tuned on all of these articles"
    return reasons


def against_models(
    items: Sequence[JudgedItem], scores: GoldScores, condition: str
) -> dict[str, Any]:
    """On the responses under `condition`, for the models that ran under it. Empty if none did.

    An article that one of them was trained or tuned on counts for none, nor for the people.
    """
    left_out = models_left_out(items, condition)
    names = [name for name in _done(items) if name not in left_out]
    distance = scores.facets["distance"]
    rows = (scores.facets["condition"] == condition) & (distance != NO_GOLD_ANSWER)
    seen = [j.item.group or "" for j in items if any(j.by_models[n]["seen"] for n in names)]
    rows &= ~np.isin(scores.facets["article"], seen)
    if not names or not rows.any():
        return {}
    parts = {_ALL: rows} | {band: rows & (distance == band) for band in BANDS}
    parts = {band: in_band for band, in_band in parts.items() if in_band.any()}
    return {
        "people": {band: scores.of(in_band)["expected"] for band, in_band in parts.items()},
        "models": {
            name: {band: scores.of_model(name, in_band) for band, in_band in parts.items()}
            for name in names
        },
        "trained_on_these": [n for n in names if any(j.by_models[n]["seen"] for j in items)],
    }


def models_table(figures: Mapping[str, Any], left_out: Mapping[str, str], under: str) -> Table:
    named: dict[str, Any] = {"key": "models-against-people", "title": "Models against people"}
    if not figures:
        reasons: list[list[Cell]] = [[name, f"It {why}."] for name, why in left_out.items()]
        return Table(**named, columns=["Model", "Why it is not compared"], rows=reasons)
    models = figures["models"]
    rows: list[list[Cell]] = [
        [
            "All" if band == _ALL else band,
            people.n,
            Share(people),
            *(Share(figure) for by_band in models.values() for figure in by_band[band].values()),
        ]
        for band, people in figures["people"].items()
    ]
    omitted = "".join(
        f" The table leaves out the articles that {name} was trained or tuned on."
        for name in figures["trained_on_these"]
    ) + "".join(f" Left out: {name}, which {why}." for name, why in left_out.items())
    of_models = [title for name in models for title in (name, f"{name} − people")]
    return Table(
        **named,
        columns=["Distance", "Responses", "People", *of_models],
        rows=rows,
        note=f"{under} People's expected agreement with the gold, and each model's accuracy on "
        "the same questions, each counted once for each response. On DCQA, Table 6 of Ko et al. "
        "(2022) has 81.8%, 69.3% and 57.1% for a person, and 85.4%, 46.3% and 51.0% for their "
        f"model.{omitted}",
    )
