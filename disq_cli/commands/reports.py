"""study report, adjudicate; agreement, reproduce"""

from argparse import Namespace

from disq_cli.console import (
    Block,
    Output,
    mapped_columns,
    one_file,
    owner_and_study,
    screenful,
    typed,
    warn,
)
from disq_core.errors import DisqError
from disq_core.folders import write_file
from disq_core.report.agreement import agreement_finding
from disq_core.report.plain import plain
from disq_core.report.table import Table, counted
from disq_core.statistics.alt_test import EPSILON, check_epsilon
from disq_core.studies import report_files
from disq_core.studies.ratings.file import file_agreement
from disq_core.studies.ratings.layout import Choices
from disq_core.studies.report import Report
from disq_core.studies.report_files import REPORT_FILES
from disq_workflows.studies import adjudication
from disq_workflows.studies.reports import study_report
from disq_workflows.studies.to_gold import make_gold


def report(args: Namespace) -> Output:
    if args.to and args.to.suffix.lower() not in REPORT_FILES:
        raise DisqError(f"A report's file must end in {', '.join(REPORT_FILES)}: {args.to}")
    result = study_report(*owner_and_study(args), args.epsilon)
    if args.to:
        write_file(args.to, REPORT_FILES[args.to.suffix.lower()](result))
        warn([f"Wrote {args.to}."])
    again = f"disq study report {typed(args.name)}"
    steps = {f"{again} --to report.html": "one page to hand over"}
    if not result.responses:
        steps = {f"disq study invite {typed(args.name)} RATER": "a link for a rater"}
    elif not args.full:
        steps[f"{again} --full"] = "every table, and the methods paragraph"
    return Output(result.as_json(), *_blocks(result, args), steps)


def _blocks(result: Report, args: Namespace) -> list[Block]:
    lead = "\n".join(result.lead) or "There are no responses yet."
    if args.full:
        return [lead, *result.findings.tables, result.methods]
    return [lead, screenful(result.findings.main, args) if result.responses else ""]


def reproduce(args: Namespace) -> Output:
    result, unlike = report_files.reproduce(one_file(args.file))
    verdict = "Every figure equals that in the zip's report.json."
    if unlike:
        verdict = f"These parts differ from the zip's report.json: {', '.join(unlike)}."
    warn([verdict] if args.json else [])
    step = {} if args.full else {f"disq reproduce {typed(args.file, 'FILE')} --full": "every table"}
    output = Output(result.as_json() | {"differs": unlike}, verdict, *_blocks(result, args), step)
    if unlike:
        output.show(as_json=args.json)
        raise SystemExit(1)
    return output


def adjudicate(args: Namespace) -> Output:
    user, study = owner_and_study(args)
    responses, again = study.contract.responses, f"disq study adjudicate {typed(study.name)}"
    if args.item is not None:
        if args.decision is None:
            raise DisqError(f"Give a decision for {args.item}, or `undo` to withdraw one.")
        item_id = adjudication.find_item(user, study, args.item)
        value = adjudication.typed_decision(study, args.decision)
        adjudication.adjudicate(user, study, item_id, value)
        done = f"decided as {responses.worded(value)}" if value else "open"
        record = {"item": args.item, "decision": value}
        return Output(record, f"{args.item} is now {done}.", {again: "what is left to decide"})
    disputes = adjudication.disagreements(user, study)
    table = Table(
        columns=["Item", "Question", "Who chose what", "Your decision"],
        rows=[
            [d.item, d.question, d.gist, responses.describe(d.decision) if d.decision else None]
            for d in sorted(disputes, key=lambda dispute: bool(dispute.decision))
        ],
    )
    waiting = sum(not dispute.decision for dispute in disputes)
    steps = {f"{again} ITEM DECISION": "settle one"} if waiting else {}
    return Output(
        [{"item": d.item, "responses": d.responses, "decision": d.decision} for d in disputes],
        f"Raters differ on {counted(len(disputes), 'item')}, with {waiting:,} left to decide.",
        screenful(table, args, rows=8),
        steps | {f"disq study report {typed(study.name)}": "the figures, with your decisions"},
    )


def gold(args: Namespace) -> Output:
    user, study = owner_and_study(args)
    made = make_gold(user, study, withdraw=args.undo)
    cells = sum(map(len, (made.stored if args.undo else made.cells).values()))
    record = {"study": study.name, "dataset": made.dataset, "cells": cells}
    if args.undo:
        return Output(record, f"Took {counted(cells, 'gold cell')} back from {made.dataset}.")
    after = "Every run on it is now scored on them: see `disq compare RUN… --by link_precision`."
    return Output(record | {"left_out": made.left_out}, "\n".join([*made.sentences, after]))


def agreement(args: Namespace) -> Output:
    if args.epsilon is not None and not args.models:
        raise DisqError("--epsilon is for testing models against the raters. Add --models FILE.")
    chosen = Choices(
        layout=args.layout,
        columns=mapped_columns(args.column),
        raters=args.raters,
        ratings=args.ratings,
        ignored=args.ignore,
        headed=not args.no_header,
    )
    result = file_agreement(
        one_file(args.file, args.encoding),
        chosen,
        level=args.level,
        order=args.order,
        seed=args.seed,
        models=args.models and one_file(args.models, args.encoding),
        epsilon=check_epsilon(EPSILON if args.epsilon is None else args.epsilon),
    )
    warn(result.notes if args.json else [])
    record = plain(result.agreement) | {"by_rater": plain(result.by_rater)}
    if args.models:
        record["models"] = plain(result.models)
    tables = result.tables() if args.full else result.main_tables()
    return Output(
        record,
        agreement_finding(result.agreement),
        *(screenful(table, args, rows=8) for table in tables),
        "\n".join(result.notes),
        "" if args.full else "Add --full for κ, AC1, each pair of raters and the confusion matrix.",
    )
