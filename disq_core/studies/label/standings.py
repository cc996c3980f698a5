"""A label study's figures for some of its runs, to stand beside theirs on a leaderboard."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from disq_core.results.leaderboard import StudyFigures
from disq_core.statistics.estimate import Difference
from disq_core.studies.design import Design
from disq_core.studies.items import JudgedItem, without_foils
from disq_core.studies.label.labels import CORRECT, UNRESOLVED, item_label
from disq_core.studies.label.shares import Answers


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
    renamed = {drawn[run_id].name: name for run_id, name in names.items() if run_id in drawn}
    links = {model: answers.link & (answers.model == model) for model in renamed}
    if not any(of_model.any() for of_model in links.values()):
        return None
    rates = {run.name: run.links_per_pair for run in drawn.values()}
    rates = {model: rates[model] for model in renamed}

    def named(differences: Sequence[Difference]) -> tuple[Difference, ...]:
        return tuple(
            replace(d, first=renamed[d.first], second=renamed[d.second]) for d in differences
        )

    return StudyFigures(
        study=study,
        links_per_pair={renamed[model]: rate for model, rate in rates.items()},
        ties=sum(item_label(judged) == UNRESOLVED for judged in without_foils(items)),
        figures={
            "correct": {
                renamed[m]: answers.shares(of_model).labels[CORRECT]
                for m, of_model in links.items()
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
                renamed[m]: answers.shares(of_model & raised).labels[CORRECT]
                for m, of_model in links.items()
            }
            for flag, raised in answers.flag.items()
        },
    )
