"""What raters answered to the follow-up question."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from disq_core.report.table import Share, Table, cell_text, counted
from disq_core.statistics.agreement import measure_agreement
from disq_core.studies.items import JudgedItem, rated_by
from disq_core.studies.label.labels import TIED, UNRESOLVED, item_follow_up, item_label
from disq_core.studies.label.scheme import FollowUp
from disq_core.studies.label.shares import Answers, Mask, origins_of


def follow_up_figures(
    asked: FollowUp,
    items: Sequence[JudgedItem],
    answers: Answers,
    models: Mapping[str, Mask],
    seed: int,
) -> dict[str, Any]:
    """Shares of the links that have its label, and agreement between raters who both gave that."""
    labelled = [judged for judged in items if item_label(judged)]
    chosen = np.array([item_follow_up(j) or "" for j in labelled for _ in origins_of(j.item)], str)
    having = answers.link & (answers.label == asked.label)
    rated = rated_by(items, "follow_up", asked.options)
    return {
        "by_model": {
            name: {
                option: answers.share(chosen == option, of_model & having)
                for option in (*asked.options, UNRESOLVED)
            }
            for name, of_model in models.items()
        },
        "agreement": measure_agreement(rated, labels=asked.options, seed=seed, details=False),
    }


def follow_up_table(asked: FollowUp, figures: Mapping[str, Any]) -> Table:
    alpha, raw = figures["agreement"].alpha, Share(figures["agreement"].raw_agreement)
    agreed = (
        f" On the {counted(alpha.n, 'item')} that two raters gave it, their raw agreement here is "
        f"{cell_text(raw)}, and Krippendorff's α {cell_text(alpha)}."
    )
    return Table(
        key="follow-up",
        title=f"After {asked.label}: {asked.question}",
        columns=["Model", "Items", *asked.options, TIED],
        rows=[
            [name, shares[UNRESOLVED].n, *map(Share, shares.values())]
            for name, shares in figures["by_model"].items()
        ],
        note=f"Shares of the links labelled {asked.label}." + (agreed if alpha.n else ""),
    )
