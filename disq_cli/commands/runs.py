"""probe, jobs, summary, compare"""

from argparse import Namespace
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from disq_cli.console import ROWS, Block, Output, one_file, owner, queued, run_here, screenful, warn
from disq_cli.options.command import spec_values
from disq_core.errors import DisqError
from disq_core.folders import write_file
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.registry import read_wording
from disq_core.probes.spec import RunSpec
from disq_core.report.latex import tables_latex
from disq_core.report.plain import plain
from disq_core.report.render import table_csv, tables_zip
from disq_core.report.table import Table, counted, noted
from disq_core.results.findings import held_back_notes, run_findings, slice_findings
from disq_core.results.leaderboard import Leaderboard
from disq_core.results.records import comparison_record, slices_record, summary_record
from disq_core.results.slices import usual_metric
from disq_core.results.tables import (
    main_table,
    meanings,
    metric_table,
    slice_tables,
    summary_tables,
    wording_tables,
)
from disq_core.results.verdict import fit_notes
from disq_workflows.access import User
from disq_workflows.datasets import find_dataset
from disq_workflows.jobs import queue
from disq_workflows.jobs.dry_run import run_cost
from disq_workflows.jobs.probing import EXPORTED_COUNTS
from disq_workflows.records import Run
from disq_workflows.runs import listing
from disq_workflows.runs.browsing import first_refusal
from disq_workflows.runs.figures import run_figures, slice_records
from disq_workflows.studies.reports import human_labels
from disq_workflows.web_page import web_page

_RUN_KEYS = (
    "id", "dataset", "model", "probe", "state", "size", "refused", "questions", "seconds",
    "seconds_left", "message", "settings",
)  # fmt: skip


def probe(args: Namespace) -> Output:
    user = owner(args)
    dataset = find_dataset(user, args.dataset)
    wording = read_wording(one_file(args.wording), args.probe) if args.wording else {}
    spec = RunSpec(
        model=args.model, probe=args.probe, wording=wording, **spec_values(args, RunSpec)
    )
    if args.dry_run:
        cost = run_cost(user, dataset, spec)
        return Output(plain(cost), cost.sentence())
    if args.background:
        run = queue.start_run(user, dataset, spec)
        return Output(_record(run), queued(run))
    (run,) = run_here(user, dataset, spec)
    return _summary(user, run, args, THRESHOLD)


def summary(args: Namespace) -> Output:
    user = owner(args)
    return _summary(
        user, listing.find_run(user, args.run), args, args.threshold, args.to, args.slice
    )


def _summary(
    user: User,
    run: Run,
    args: Namespace,
    threshold: float,
    to: Path | None = None,
    by: str | None = None,
) -> Output:
    figures, name = run_figures(user, [run], threshold), run.short_model
    warnings = [*figures.warnings, *run.warnings]
    if run.refused:
        warnings.append(f"The first of those: {first_refusal(user, run)}")
    tables, findings = summary_tables(figures), run_findings(figures, name)
    shown = [main_table(figures, figures.leader, [name]), *wording_tables(figures)]
    if figures.wordings and not listing.run_conditions([run])[name].reads_questions:
        findings.append("A masked model reads no question, so it answers alike in every wording.")
        del shown[1:]
    record: dict[str, Any] = _record(run) | {
        "summary": summary_record(figures, name),
        "warnings": warnings,
    }
    if by is not None:
        sliced = run_figures(user, [run], threshold, by=by)
        (way,), metric = sliced.slices, usual_metric(sliced)
        record["summary"]["slices"] = slice_records(user, [run], sliced)[name]
        record |= slices_record(sliced)
        tables = [metric_table(sliced, way, metric), *slice_tables(sliced)]
        findings.append(slice_findings(sliced, way, metric))
        shown = [_main_slices(tables[0])]
    _write(user, Leaderboard(figures), tables, [run], to)
    warn(warnings if args.json else [])
    return Output(
        record | {"findings": findings},
        "\n".join(findings),
        *(tables if args.full else shown),
        "\n".join(meanings(figures) if args.full else []),
        "\n".join(warnings),
        _heading(run),
        listing.provenance_text(run) if args.full else _next(f"disq summary {run.id}", run),
    )


def _main_slices(table: Table) -> Table:
    """A slice of one pair tells nothing, and many would fill the screen."""
    rows = [row for row in table.rows if row[1] != 1][:ROWS] or table.rows[:ROWS]
    more = len(table.rows) - len(rows)
    note = f"--full has {counted(more, 'more row')}." if more else ""
    figures = [place for place, title in enumerate(table.columns) if " − " not in title]
    return replace(table, rows=rows, note=note).only(figures)


def _next(command: str, *runs: Run) -> Block:
    steps = {
        f"{command} --full": "every figure, and the method",
        f"{command} --slice sense": "where the figures are high and low",
    }
    if len(runs) == 1:
        steps[f"disq compare {runs[0].id} OTHER_RUN"] = "which of two models is ahead"
    steps[f"{command} --to page.html"] = "one page to hand over, with the pairs"
    steps["disq serve"] = "the pairs and their matrices, in the browser"
    return steps


def _heading(run: Run) -> str:
    pairs = counted(run.done, "pair")
    if run.done < run.size:
        pairs += f" so far of {run.size:,}"
    parts = [pairs, counted(run.questions, "question"), f"{run.seconds:.1f} s", *run.spent]
    heading = f"Run {run.id}: {run.model} on {run.dataset}, {', '.join(parts)}"
    return f"{heading}. --fresh asks anew." if run.reused else heading


def _write(
    user: User, board: Leaderboard, tables: list[Table], runs: list[Run], to: Path | None
) -> None:
    """A CSV file holds the first table, and a zip a CSV file for each. A page has its own."""
    if to is None:
        return
    tables = noted(tables, listing.file_notes(runs))
    writers = {
        ".html": lambda: web_page(user, runs, board),
        ".tex": lambda: tables_latex(tables, to.stem),
        ".csv": lambda: table_csv(tables[0]).encode(),
        ".zip": lambda: tables_zip(tables),
    }
    if to.suffix.lower() not in writers:
        raise DisqError(f"The file must end in {' or '.join(writers)}, not {to.suffix!r}.")
    write_file(to, writers[to.suffix.lower()]())


def _record(run: Run) -> dict[str, Any]:
    record = {"run": run.id, "pairs": run.done, "provenance": run.provenance.record() or None}
    return record | {key: getattr(run, key) for key in (*_RUN_KEYS, *EXPORTED_COUNTS)}


def jobs(args: Namespace) -> Output:
    user = owner(args)
    if args.cancel is not None:
        queue.cancel_run(user, queue.find_job(user, args.cancel))
    if args.endpoint is not None:
        if args.resume is None:
            raise DisqError("--endpoint confirms a run's server. Name the run with --resume.")
        queue.confirm_and_resume(user, queue.find_job(user, args.resume), args.endpoint)
    elif args.resume is not None:
        queue.resume_run(user, queue.find_job(user, args.resume))
    runs = listing.list_runs(user, None)
    table = Table(
        columns=["Run", "Model", "Probe", "Dataset", "State", "Progress"],
        rows=[
            [str(run.id), run.model, run.probe, run.dataset, run.state, queue.progress_text(run)]
            for run in runs
        ],
    )
    states = Counter(run.state for run in runs)
    tally = ", ".join(f"{count:,} {state}" for state, count in states.items())
    steps = {"disq probe DATASET --model ID": "let a model answer"}
    if runs:
        steps = {"disq summary RUN": "what a run of `disq probe` found"}
    if states["failed"] or states["cancelled"]:
        steps["disq jobs --resume RUN"] = "go on with a run that stopped"
    if states["queued"]:
        steps["disq worker"] = "work on the queued runs, unless `disq serve` is running"
    lead = f"{counted(len(runs), 'run')}: {tally}." if runs else "There is no run yet."
    return Output([_record(run) for run in runs], lead, screenful(table, args), steps)


def compare(args: Namespace) -> Output:
    user = owner(args)
    runs = [listing.find_run(user, run_id) for run_id in args.runs]
    if len(runs) < 2:
        raise DisqError("A comparison needs two or more runs.")
    figures = run_figures(user, runs, args.threshold, match_links=args.match_links)
    labels = human_labels(user, runs, args.study)
    board = Leaderboard(figures, labels, args.by)
    verdict = listing.runs_verdict(board, runs)
    notes = [
        *fit_notes(listing.run_conditions(runs)),
        *listing.comparison_notes(runs),
        *held_back_notes(figures),
    ]
    warnings = [*listing.run_warnings(runs), *figures.warnings]
    if args.study is not None and labels is None:
        warnings.append(f"The study {args.study} has no labels for these runs yet.")
    warn(warnings if args.json else [])
    named = dict(zip(figures.runs, runs, strict=True))
    record: dict[str, Any] = comparison_record(figures) | {
        "verdict": plain(verdict),
        "runs": {name: run.id for name, run in named.items()},
        "fitted": {name: run.provenance.readout for name, run in named.items()},
        "ranked_by": board.metric.name,
        "ranking": board.ranking,
        "relations": listing.shared_relations(runs),
        "labels": plain(labels),
        "notes": notes,
        "warnings": [*listing.unlike_notes(runs), *warnings],
    }
    shown: list[str | Table] = [main_table(board.figures, board.metric, board.ranking)]
    if args.slice is None:
        tables = board.all_tables(notes)
    else:
        metric = figures.metrics.get(args.by) or usual_metric(figures)
        sliced = run_figures(
            user, runs, args.threshold, match_links=args.match_links, by=args.slice, slow_too=True
        )
        for name, summaries in slice_records(user, runs, sliced).items():
            record["summaries"][name]["slices"] = summaries
        record |= slices_record(sliced)
        (way,) = sliced.slices
        tables = [metric_table(sliced, way, metric), *slice_tables(sliced)]
        shown = [slice_findings(sliced, way, metric), _main_slices(tables[0])]
    _write(user, board, tables, runs, args.to)
    if args.full:
        shown += [*tables, "\n".join(meanings(board.figures))]
        shown += map(listing.provenance_text, runs)
    command = " ".join(["disq compare", *(str(run.id) for run in runs)])
    last = "" if args.full else _next(command, *runs)
    return Output(record, verdict.text, *shown, "\n".join(warnings), last)
