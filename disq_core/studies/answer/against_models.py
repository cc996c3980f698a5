"""Answer finders against the raters, by distance: Table 6 of Ko et al. (2022)."""

from collections.abc import Mapping, Sequence
from typing import Any

from disq_core.corpus.distances import BANDS
from disq_core.report.table import Cell, Share, Table
from disq_core.studies.answer.gold import NO_GOLD_ANSWER, GoldScores
from disq_core.studies.items import JudgedItem

_ALL = "all"


def against_models(
    items: Sequence[JudgedItem], scores: GoldScores, condition: str
) -> dict[str, Any]:
    """On the responses under `condition`, for the models that ran under it. Empty if none did."""
    known = items[0].by_models if items else {}
    names = [name for name, value in known.items() if value["condition"] == condition]
    distance = scores.facets["distance"]
    rows = (scores.facets["condition"] == condition) & (distance != NO_GOLD_ANSWER)
    if not names or not rows.any():
        return {}
    parts = {_ALL: rows} | {band: rows & (distance == band) for band in BANDS}
    parts = {band: own for band, own in parts.items() if own.any()}
    return {
        "people": {band: scores.of(own)["expected"] for band, own in parts.items()},
        "models": {
            name: {band: scores.of_model(name, own) for band, own in parts.items()}
            for name in names
        },
        "trained_on_these": [n for n in names if any(j.by_models[n]["seen"] for j in items)],
    }


def models_table(found: Mapping[str, Any]) -> Table:
    models = found.get("models", {})
    rows: list[list[Cell]] = [
        [
            "All" if band == _ALL else band,
            people.n,
            Share(people),
            *(Share(figure) for own in models.values() for figure in own[band].values()),
        ]
        for band, people in found.get("people", {}).items()
    ]
    unfair = "".join(
        f" {name} was trained on some of these articles, so its figures are too high."
        for name in found.get("trained_on_these", ())
    )
    return Table(
        key="models-against-people",
        title="Models against people",
        columns=[
            "Distance",
            "Responses",
            "People",
            *(title for name in models for title in (name, f"{name} − people")),
        ],
        rows=rows,
        note="People's expected agreement with the gold, and each model's accuracy on the same "
        "questions, each counted once for each response. On DCQA, Table 6 of Ko et al. (2022) has "
        "81.8%, 69.3% and 57.1% for a person, and 85.4%, 46.3% and 51.0% for their model." + unfair,
    )
