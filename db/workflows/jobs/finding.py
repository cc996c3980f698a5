"""Starting an answer finder's runs, and filling them while holding their jobs."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from db.store import datasets, jobs, predictions, runs
from db.store.datasets import Dataset
from db.store.runs import CANCELLED, DONE, FINDER, QUEUED, Run
from db.workflows.access import User
from db.workflows.data.articles import dataset_material
from db.workflows.jobs.pace import next_step
from db.workflows.jobs.queue import RunRequest, find_job
from db.workflows.jobs.runner import Lease, changes, check_finished, check_unchanged
from disq_core import __version__
from disq_core.dcqa.conditions import FULL
from disq_core.dcqa.finder.baseline import NEXT_SENTENCE
from disq_core.dcqa.finder.loading import DEFAULT_FINDER, check_found, load_finder
from disq_core.dcqa.finder.recipe import read_card
from disq_core.dcqa.finder.task import Case, Finder, cases_of
from disq_core.dcqa.finder.training.splits import among, articles_of
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_core.models.contract import Progress
from disq_core.report.plain import plain


@dataclass(frozen=True, kw_only=True)
class FinderRequest:
    """With no `condition`, a trained finder gets the one that it was trained under."""

    model: str = DEFAULT_FINDER
    condition: str | None = None
    cut: int | None = None
    limit: int | None = None
    device: str | None = None
    endpoint: str | None = None

    def row(self, user: User, dataset: Dataset) -> dict[str, Any]:
        """The run that this asks for. Says before a model is loaded what is wrong with it."""
        if self.limit is not None and self.limit < 1:
            raise DisqError(f"The limit must be 1 question or more, not {self.limit}.")
        named = RunRequest(model=self.model, device=self.device, endpoint=self.endpoint)
        model = named.model_name
        card = read_card(Path(model)) if Path(model).is_absolute() and not self.endpoint else None
        condition = self.condition or (card.condition if card else FULL)
        cases = cases_of(dataset_material(user, dataset), condition, self.cut)
        settings = {"condition": condition, "cut": self.cut}
        return {
            "dataset_id": dataset.id,
            "model": model,
            "probe": FINDER,
            "size": len(cases[: self.limit]),
            "settings": settings | {"endpoint": named.settings().get("endpoint")},
        }


def _twins(connection: Connection, row: dict[str, Any]) -> list[Run]:
    known = runs.find(connection, probe=FINDER)
    return [run for run in known if all(getattr(run, key) == row[key] for key in row)]


def start_finder(user: User, dataset: Dataset, request: FinderRequest) -> Run:
    """Queues a run. The same request, made while it is active or cancelled, is that run."""
    row = request.row(user, dataset)
    with user.write() as connection:
        begun = [r.id for r in _twins(connection, row) if r.resumable]
        run_id = begun[0] if begun else runs.create(connection, **row)
        jobs.enqueue(connection, run_id, device=request.device)
    return find_job(user, run_id)


def find_now(
    user: User,
    dataset: Dataset,
    requests: Sequence[FinderRequest],
    *,
    on_download: Progress | None = None,
    on_step: Callable[[Run], None] = lambda _: None,
) -> list[Run]:
    """Runs in this process. A run of the same request and weights is resumed, or is the result.

    A served model's weights are unknown, so only its unfinished runs are taken up again.
    """
    rows = [request.row(user, dataset) for request in requests]
    # A mistyped second model should not wait for the first one's whole run.
    for name in {row["model"] for row in rows[1:] if not row["settings"]["endpoint"]}:
        if name not in (NEXT_SENTENCE, rows[0]["model"]):
            check_found(name)
    finder, loaded, done = None, None, []
    for request, row in zip(requests, rows, strict=True):
        endpoint = row["settings"]["endpoint"]
        if finder is None or loaded != (row["model"], endpoint):
            finder, loaded = None, (row["model"], endpoint)
            options = {"device": request.device, "endpoint": endpoint}
            finder = load_finder(row["model"], on_progress=on_download, **options)
        done.append(_run_now(user, row, finder, request.device, on_step))
    return done


def _run_now(
    user: User,
    row: dict[str, Any],
    finder: Finder,
    device: str | None,
    on_step: Callable[[Run], None],
) -> Run:
    worker = secrets.token_hex(8)
    with user.write() as connection:
        same = [
            run
            for run in _twins(connection, row)
            if not changes(run, _described(finder)) and not (run.endpoint and run.done == run.size)
        ]
        if finished := [run for run in same if run.done == run.size]:
            return finished[0]
        run_id = same[0].id if same else runs.create(connection, **row)
        jobs.enqueue(connection, run_id, device=device)
        jobs.take(connection, run_id, worker)
    with Lease(user.database, run_id, worker, if_stopped=CANCELLED) as lease:
        fill_finder(
            lease,
            find_job(user, run_id),
            finder,
            polite=False,
            on_step=lambda: on_step(find_job(user, run_id)),
        )
    run = find_job(user, run_id)
    check_finished(run)
    return run


def run_cases(connection: Connection, run: Run) -> list[Case]:
    """In the order of its predictions."""
    material = Material(
        origin="dataset",
        name=run.dataset,
        articles=datasets.read_articles(connection, run.dataset_id),
        questions=datasets.read_questions(connection, run.dataset_id),
    )
    return cases_of(material, run.settings["condition"], run.settings["cut"])[: run.size]


def _described(finder: Finder) -> dict[str, Any]:
    return dict(plain(finder.info), version=__version__)


def _provenance(finder: Finder, cases: Sequence[Case]) -> dict[str, Any]:
    record: dict[str, Any] = _described(finder) | {"threshold": None, "seen": [], "tuned_on": []}
    if finder.info.family == "trained" and (card := read_card(Path(finder.info.name))):
        articles = articles_of(cases)
        seen = [article.id for article in among(articles, card.seen)]
        tuned = [article.id for article in among(articles, set(card.tuned_on))]
        record |= {"threshold": card.threshold, "seen": seen, "tuned_on": tuned}
    return record


def fill_finder(
    lease: Lease,
    run: Run,
    finder: Finder,
    *,
    polite: bool,
    on_step: Callable[[], None] = lambda: None,
) -> None:
    """Answers what the run still lacks. A `polite` run steps back for an urgent one."""
    check_unchanged(run, _described(finder))
    with lease.database.read() as connection:
        cases = run_cases(connection, run)
    provenance, done, step = run.provenance or _provenance(finder, cases), run.done, 1
    while True:
        with lease.database.write() as connection:
            if not jobs.hold(connection, run.id, lease.worker, message="", fraction=None):
                return
            if done == 0:
                runs.change(connection, run.id, provenance=provenance)
            batch = cases[done : done + step]
            if not batch or (polite and jobs.any_waiting(connection, urgent=True)):
                jobs.hold(connection, run.id, lease.worker, state=QUEUED if batch else DONE)
                return
        began = time.perf_counter()
        found = finder.find([case.problem for case in batch])
        seconds = time.perf_counter() - began
        keyed = [(case.key, one) for case, one in zip(batch, found, strict=True)]
        with lease.database.write() as connection:
            if not jobs.hold(connection, run.id, lease.worker, crashes=0):
                return
            predictions.add(connection, run.id, done, keyed, seconds)
        done += len(batch)
        step = next_step(run, len(batch), seconds)
        on_step()
