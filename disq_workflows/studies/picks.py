"""Answer finders' picks for a study's questions, which outlive the dataset that they ran on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from db import studies
from db.datasets import QUESTIONS, Dataset
from db.rating import collected
from db.runs import Run
from db.studies import MAIN, Study
from disq_core.dcqa.finder.task import question_key
from disq_core.studies.items import Item, JudgedItem, Value
from disq_workflows.access import User
from disq_workflows.datasets import remove_dataset
from disq_workflows.jobs.finder import FinderSpec
from disq_workflows.runs.finders import finder_names, predictions_on, seen_questions


def item_keys(user: User, study: Study, items: Sequence[Item]) -> list[str]:
    """Of an answer study's questions."""
    with user.read() as connection:
        groups = studies.read_groups(connection, study.id)
    return [
        question_key(groups[i.group or ""]["article"], i.shown["anchor"], i.shown["question"])
        for i in items
    ]


def _picks(
    user: User, study: Study, items: Mapping[int, Item]
) -> Iterator[tuple[str, Run, dict[int, Value]]]:
    """Each finder's name, its run, and its picks for the items that it has done."""
    keys = dict(zip(items, item_keys(user, study, list(items.values())), strict=True))
    predicted = predictions_on(user, set(keys.values()))
    for name, (run, by_key) in zip(
        finder_names([run for run, _ in predicted]), predicted, strict=True
    ):
        seen, condition = seen_questions(user, run), run.spec_as(FinderSpec).condition
        picks: dict[int, Value] = {}
        for item_id, key in keys.items():
            if key in by_key:
                best = [number for number, _ in by_key[key].ranked[:1]]
                picks[item_id] = {"sentences": best, "condition": condition, "seen": key in seen}
        yield name, run, picks


def with_finders(user: User, study: Study, items: Mapping[int, JudgedItem]) -> list[JudgedItem]:
    """A run takes the place of the picks that were kept under its name, if it has as many."""
    by_models = {item_id: dict(judged.by_models) for item_id, judged in items.items()}
    for name, _, picks in _picks(user, study, {n: judged.item for n, judged in items.items()}):
        if len(picks) >= sum(name in picked for picked in by_models.values()):
            for item_id, value in picks.items():
                by_models[item_id][name] = value
    return [replace(judged, by_models=by_models[n]) for n, judged in items.items()]


def delete_dataset(user: User, dataset: Dataset) -> None:
    """With its runs. A study keeps the picks of those that are in its report."""
    with user.read() as connection:
        answering = [
            (study, studies.read_items(connection, study.id, MAIN))
            for study in studies.visible(connection)
            if study.contract.responses.picks and dataset.kind == QUESTIONS
        ]
    for study, items in answering:
        for name, run, picks in _picks(user, study, items):
            if run.dataset_id == dataset.id and len(picks) == len(items):
                with user.write() as connection:
                    collected.drop_model_responses(connection, study.id, name)
                    collected.put_model_responses(connection, name, picks)
    remove_dataset(user, dataset.id)
