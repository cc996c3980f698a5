"""A label study's figures for some of its runs, to stand beside theirs on a leaderboard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from disq_core.probes.flags import FLAG_TITLES
from disq_core.probes.leaderboard import RatersStandings
from disq_core.probes.summary.metrics import Metric
from disq_core.report.table import Cell, Table
from disq_core.statistics.estimate import Difference, Estimate
from disq_core.studies.items import JudgedItem
from disq_core.studies.label.labels import CORRECT
from disq_core.studies.label.shares import Answers


@dataclass(frozen=True, kw_only=True)
class LabelStandings(RatersStandings):
    """`by_flag` has the share labelled Correct among each run's links with a flag."""

    by_flag: Mapping[str, Mapping[str, Estimate]]
    metrics: ClassVar[tuple[Metric, ...]] = (
        Metric("correct", "Labelled Correct", percent=True),
        Metric("correct_links_per_pair", "Correct links per pair"),
    )

    def note(self) -> str:
        models = f" They are model-labelled by {self.model_raters:,} of its raters."
        return (
            f"Labels are the raters' in the study {self.study}, weighted back to the links that it "
            "drew from, at the threshold 0.5."
        ) + models * bool(self.model_raters)

    def tables(self, ranking: Sequence[str]) -> list[Table]:
        rows: list[list[Cell]] = [
            [FLAG_TITLES[flag], *(self.metrics[0].cell(own.get(run)) for run in ranking)]
            for flag, own in self.by_flag.items()
        ]
        note = f"Among each model's links with the flag, in the study {self.study}."
        title, columns = "Labelled Correct, by flag", ["Flag", *ranking]
        return [Table(key="by-flag", title=title, columns=columns, rows=rows, note=note)]


def label_standings(
    study: str,
    items: Sequence[JudgedItem],
    design: Mapping[str, Any],
    names: Mapping[int, str],
    seed: int,
    labels: Sequence[str],
) -> LabelStandings | None:
    """`names` has the leaderboard's name for each run id. None while they have no label."""
    answers = Answers(items, seed, labels)
    drawn = {run["id"]: run for run in design.get("runs", ())}
    renamed = {drawn[run_id]["name"]: name for run_id, name in names.items() if run_id in drawn}
    links = {model: answers.link & (answers.model == model) for model in renamed}
    if not any(own.any() for own in links.values()):
        return None
    rates = {run["name"]: run["links_per_pair"] for run in drawn.values()}
    rates = {model: rates[model] for model in renamed}

    def named(differences: Sequence[Difference]) -> tuple[Difference, ...]:
        return tuple(
            replace(d, first=renamed[d.first], second=renamed[d.second]) for d in differences
        )

    return LabelStandings(
        study=study,
        figures={
            "correct": {
                renamed[m]: answers.shares(own).labels[CORRECT] for m, own in links.items()
            },
            "correct_links_per_pair": {
                renamed[model]: answers.correct_per_pair(model, rate)
                for model, rate in rates.items()
            },
        },
        differences={
            "correct": named(answers.differences(list(renamed), CORRECT)),
            "correct_links_per_pair": named(answers.per_pair_differences(rates)),
        },
        by_flag={
            flag: {
                renamed[m]: answers.shares(own & raised).labels[CORRECT] for m, own in links.items()
            }
            for flag, raised in answers.flag.items()
        },
    )
