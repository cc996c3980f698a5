"""probe, jobs, summary, compare"""

import sys
from argparse import Namespace
from typing import Any

from tqdm import tqdm

from db.workflows.access import User
from db.workflows.browsing import compare_runs, run_summary
from db.workflows.datasets import find_dataset
from db.workflows.execution import probe_now
from db.workflows.records import Run
from db.workflows.runs import RunRequest, cancel_run, find_run, list_runs, resume_run, start_run
from disq_cli.console import Output, one_file, owner, tables_text, warn
from disq_core.errors import DisqError
from disq_core.plain import plain
from disq_core.probing.events import EVENT_LIMIT
from disq_core.probing.wording import DEFAULT_WORDING, read_wording
from disq_core.tables.runs import breakdown_tables, differences_table, summary_table
from disq_core.tables.table import Table, counted


class _Bars:
    """One bar for the download, then one for the pairs."""

    def __init__(self) -> None:
        self._bar: Any = None

    def _show(self, title: str, done: int, total: int | None, **options: Any) -> None:
        if self._bar is None or self._bar.desc != title:
            self.close()
            pace = 0.2 if sys.stderr.isatty() else 10
            self._bar = tqdm(desc=title, initial=done, total=total, mininterval=pace, **options)
        self._bar.update(done - self._bar.n)

    def download(self, done: int, total: int | None) -> None:
        self._show("Downloading", done, total, unit="B", unit_scale=True)

    def pairs(self, run: Run) -> None:
        self._show(f"Run {run.id}", run.done, run.size, unit="pair")

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def probe(args: Namespace) -> Output:
    user = owner(args)
    dataset = find_dataset(user, args.dataset)
    file = args.wording and one_file(args.wording)
    request = RunRequest(
        model=args.model,
        limit=args.limit,
        device=args.device,
        event_limit=EVENT_LIMIT if args.events is None else args.events,
        wording=read_wording(file.data, file.name) if file else DEFAULT_WORDING,
        seed=args.seed,
    )
    if args.background:
        run = start_run(user, dataset, request)
        return Output(_record(run), f"Queued run {run.id}, for `disq serve` or `disq worker`.")
    bars = _Bars()
    try:
        run = probe_now(user, dataset, request, on_download=bars.download, on_step=bars.pairs)
    finally:
        bars.close()
    if run.done < run.size:
        raise DisqError(
            f"Run {run.id} was cancelled or taken over after {run.done} of {run.size} pairs. "
            "The same command resumes it."
        )
    return _summary(user, run, 0.5)


def summary(args: Namespace) -> Output:
    user = owner(args)
    return _summary(user, find_run(user, args.run), args.threshold)


def _summary(user: User, run: Run, threshold: float) -> Output:
    found = run_summary(user, run, threshold)
    warn(run.warnings)
    head = (
        f"Run {run.id}: {run.model} on {run.dataset}, {counted(run.done, 'pair')}, "
        f"{counted(run.questions, 'question')}, {run.seconds:.1f} s"
    )
    tables = tables_text([summary_table({run.model: found}), *breakdown_tables(found)])
    return Output(_record(run) | {"summary": plain(found)}, f"{head}\n\n{tables}")


def _record(run: Run) -> dict[str, Any]:
    keys = ("id", "dataset", "model", "probe", "state", "size", "refused", "questions", "seconds")
    return {"run": run.id, "pairs": run.done} | {
        key: getattr(run, key)
        for key in (*keys, "seconds_left", "message", "provenance", "settings")
    }


def jobs(args: Namespace) -> Output:
    user = owner(args)
    if args.cancel is not None:
        cancel_run(user, find_run(user, args.cancel))
    if args.resume is not None:
        resume_run(user, find_run(user, args.resume))
    runs = list_runs(user)
    table = Table(
        key="",
        title="",
        columns=["Run", "Model", "Dataset", "State", "Progress"],
        rows=[[str(run.id), run.model, run.dataset, run.state, run.progress] for run in runs],
    )
    return Output([_record(run) for run in runs], tables_text([table]))


def compare(args: Namespace) -> Output:
    user = owner(args)
    runs = [find_run(user, run_id) for run_id in args.runs]
    found = compare_runs(user, runs, args.threshold, match_links=args.match_links)
    warn(warning for run in runs for warning in run.warnings)
    return Output(
        {"runs": dict(zip(found.summaries, (run.id for run in runs), strict=True))} | plain(found),
        tables_text([summary_table(found.summaries), differences_table(found)]),
    )
