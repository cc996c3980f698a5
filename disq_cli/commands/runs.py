"""probe, jobs, summary, compare"""

from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import Any

from db.workflows.access import User
from db.workflows.data.datasets import find_dataset
from db.workflows.jobs.dry_run import run_cost
from db.workflows.jobs.probing import EXPORTED_COUNTS, RunRequest
from db.workflows.jobs.queue import (
    cancel_run,
    confirm_and_resume,
    find_job,
    progress_text,
    resume_run,
    start_run,
)
from db.workflows.jobs.runner import run_now
from db.workflows.records import Run
from db.workflows.runs.browsing import compare_runs, first_refusal, run_summary, sliced_runs
from db.workflows.runs.listing import (
    file_notes,
    find_run,
    list_runs,
    run_warnings,
    shared_relations,
)
from db.workflows.studies.reports import human_labels
from disq_cli.bars import Bars
from disq_cli.console import Output, one_file, owner, tables_text, warn
from disq_cli.options.command import given_options, model_options
from disq_core.errors import DisqError
from disq_core.events.finding import EVENT_LIMIT
from disq_core.folders import atomic_write
from disq_core.probes.analysis.findings import run_findings, slice_findings
from disq_core.probes.leaderboard import Leaderboard
from disq_core.probes.method import read_wording
from disq_core.probes.registry import PROBES
from disq_core.report.latex import tables_latex
from disq_core.report.plain import plain
from disq_core.report.render import table_csv, tables_zip
from disq_core.report.table import Table, counted, noted


def probe(args: Namespace) -> Output:
    user = owner(args)
    dataset = find_dataset(user, args.dataset)
    file = args.wording and one_file(args.wording)
    request = RunRequest(
        model=args.model,
        probe=args.probe,
        options=given_options(args),
        limit=args.limit,
        device=args.device,
        event_limit=EVENT_LIMIT if args.events is None else args.events,
        wording=read_wording(file, args.probe) if file else {},
        seed=args.seed,
        **model_options(args),
    )
    if args.dry_run:
        cost = run_cost(user, dataset, request)
        return Output(plain(cost), cost.sentence())
    if args.background:
        run = start_run(user, dataset, request)
        return Output(_record(run), f"Queued run {run.id}, for `disq serve` or `disq worker`.")
    with closing(Bars()) as bars:
        (run,) = run_now(user, dataset, [request], on_download=bars.download, on_step=bars.run)
    return _summary(user, run, 0.5)


def summary(args: Namespace) -> Output:
    user = owner(args)
    return _summary(user, find_run(user, args.run), args.threshold, args.to, args.slice)


def _summary(
    user: User, run: Run, threshold: float, to: Path | None = None, by: str | None = None
) -> Output:
    probe, found = PROBES[run.probe], run_summary(user, run, threshold)
    warnings = [*probe.warnings({run.short_model: found}), *run.warnings]
    if run.refused:
        warnings.append(f"The first of those: {first_refusal(user, run)}")
    warn(warnings)
    so_far = f" so far of {run.size:,}" * (run.done < run.size)
    head = (
        (
            f"Run {run.id}: {run.model} on {run.dataset}, {counted(run.done, 'pair')}{so_far}, "
            f"{counted(run.questions, 'question')}, {run.seconds:.1f} s"
        )
        + "".join(f", {part}" for part in run.spent)
        + ". --fresh asks anew." * bool(run.reused)
    )
    tables = [probe.summary_table({run.model: found}), *probe.slice_tables(found)]
    record = _record(run) | {"summary": (own := probe.summary_record(found)), "warnings": warnings}
    findings = run_findings(probe, found, run.short_model)
    if by is not None:
        sliced = sliced_runs(user, [run], by, threshold)
        own["slices"] = sliced.records(run.short_model)
        record |= sliced.record()
        metric = sliced.usual_metric()
        tables = [sliced.table(metric), *sliced.all_figures()]
        findings.append(slice_findings(sliced, metric))
    _write(tables, [run], to)
    text = "\n\n".join([head, "\n".join(findings), tables_text(tables)])
    return Output(record | {"findings": findings}, text)


def _write(tables: list[Table], runs: list[Run], to: Path | None) -> None:
    """A CSV file holds the first table, and a zip a CSV file for each."""
    if to is None:
        return
    tables = noted(tables, file_notes(runs))
    writers = {
        ".tex": lambda: tables_latex(tables, to.stem),
        ".csv": lambda: table_csv(tables[0]).encode(),
        ".zip": lambda: tables_zip(tables),
    }
    if to.suffix.lower() not in writers:
        raise DisqError(f"The tables' file must end in {' or '.join(writers)}, not {to.suffix!r}.")
    with atomic_write(to) as partial:
        partial.write_bytes(writers[to.suffix.lower()]())


def _record(run: Run) -> dict[str, Any]:
    keys = ("id", "dataset", "model", "probe", "state", "size", "refused", "questions", "seconds")
    return {"run": run.id, "pairs": run.done} | {
        key: getattr(run, key)
        for key in (*keys, "seconds_left", "message", "provenance", "settings", *EXPORTED_COUNTS)
    }


def jobs(args: Namespace) -> Output:
    user = owner(args)
    if args.cancel is not None:
        cancel_run(user, find_job(user, args.cancel))
    if args.endpoint is not None:
        if args.resume is None:
            raise DisqError("--endpoint confirms a run's server. Name the run with --resume.")
        confirm_and_resume(user, find_job(user, args.resume), args.endpoint)
    elif args.resume is not None:
        resume_run(user, find_job(user, args.resume))
    runs = list_runs(user, None)
    table = Table(
        columns=["Run", "Model", "Probe", "Dataset", "State", "Progress"],
        rows=[
            [str(run.id), run.model, run.probe, run.dataset, run.state, progress_text(run)]
            for run in runs
        ],
    )
    return Output([_record(run) for run in runs], tables_text([table]))


def compare(args: Namespace) -> Output:
    user = owner(args)
    runs = [find_run(user, run_id) for run_id in args.runs]
    found = compare_runs(user, runs, args.threshold, match_links=args.match_links)
    labels = human_labels(user, runs, args.study)
    board = Leaderboard(found, labels, args.by)
    warnings = [*run_warnings(runs), *found.probe.warnings(found.summaries)]
    if args.study is not None and labels is None:
        warnings.append(f"The study {args.study} has no labels for these runs yet.")
    warn(warnings)
    fitted = {n: r.facts.get("readout") for n, r in zip(found.summaries, runs, strict=True)}
    record: dict[str, Any] = {
        "runs": dict(zip(found.summaries, (run.id for run in runs), strict=True))
    }
    record |= found.record() | {"ranked_by": board.figure, "ranking": board.ranking}
    record |= {"fitted": fitted, "relations": shared_relations(runs)}
    record |= {"labels": plain(labels), "warnings": warnings}
    if args.slice is None:
        _write(board.all_tables(), runs, args.to)
        # The tests grow with the square of the runs. The JSON and the file have them all.
        tests = board.tests(*(board.figures if len(runs) == 2 else [board.figure]))
        shown = [board.table(), *board.duels(), tests, *board.breakdowns(board.figure)]
        return Output(record, tables_text(shown))
    sliced = sliced_runs(user, runs, args.slice, args.threshold, match_links=args.match_links)
    for name, summary in record["summaries"].items():
        summary["slices"] = sliced.records(name)
    metric = (
        found.probe.metric(args.by) if args.by in found.overall.figures else sliced.usual_metric()
    )
    _write([sliced.table(metric), *sliced.all_figures()], runs, args.to)
    text = tables_text([board.table(), *board.duels(), sliced.table(metric)])
    return Output(record | sliced.record(), f"{text}\n\n{slice_findings(sliced, metric)}")
