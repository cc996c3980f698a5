"""Answer finders' stored predictions for given questions, to set beside people's answers."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from db.store import predictions, runs, studies
from db.store.runs import FINDING, Run
from db.store.studies import Study
from db.workflows.access import User
from db.workflows.runs.listing import run_names
from disq_core.dcqa.conditions import FULL
from disq_core.dcqa.finder.loading import DEFAULT_FINDER
from disq_core.dcqa.finder.task import Prediction, question_key
from disq_core.studies.items import JudgedItem


def finder_names(chosen: Sequence[Run]) -> list[str]:
    """The shortest names that tell these runs apart, with any ablation."""

    def labelled(run: Run) -> Run:
        condition = run.settings["condition"]
        # The default is more than its reranker, whose name would mislead.
        name = "default model" if run.model == DEFAULT_FINDER else run.model
        return replace(run, model=name if condition == FULL else f"{name}, {condition}")

    return run_names(list(map(labelled, chosen)))


def predictions_on(user: User, keys: Collection[str]) -> list[tuple[Run, dict[str, Prediction]]]:
    """For each model and condition, the run with most of these questions; of equals, the newest.

    A question's key is its content, so the run may be on any dataset. Cut articles do not count.
    """
    with user.read() as connection:
        known = runs.find(connection, job=FINDING)
        found = predictions.on_questions(connection, keys) if known else {}
    whole = [run for run in known if run.id in found and run.settings["cut"] is None]
    best = {
        (run.model, run.endpoint, run.settings["condition"]): run
        for run in sorted(whole, key=lambda run: (len(found[run.id]), run.id))
    }
    return [(run, found[run.id]) for run in whole if run in best.values()]


def item_keys(user: User, study: Study, items: Sequence[JudgedItem]) -> list[str]:
    """Of an answer study's questions."""
    with user.read() as connection:
        groups = studies.read_groups(connection, study.id)
    return [
        question_key(
            groups[item.group or ""]["article"], item.shown["anchor"], item.shown["question"]
        )
        for item in (judged.item for judged in items)
    ]


def with_finders(user: User, study: Study, items: Sequence[JudgedItem]) -> list[JudgedItem]:
    """An answer study's items, with the pick of each finder that has done them all."""
    keys = item_keys(user, study, items)
    found = [(run, own) for run, own in predictions_on(user, keys) if len(own) == len(set(keys))]
    names = finder_names([run for run, _ in found])
    return [
        replace(
            judged,
            by_models={
                name: {
                    "sentences": [number for number, _ in own[key].ranked[:1]],
                    "condition": run.settings["condition"],
                    "seen": judged.item.group in (run.provenance or {})["seen"],
                }
                for name, (run, own) in zip(names, found, strict=True)
            },
        )
        for judged, key in zip(items, keys, strict=True)
    ]
