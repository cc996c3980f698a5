"""study report, adjudicate; agreement, reproduce"""

from argparse import Namespace

from disq_cli.console import Output, mapped_columns, one_file, owner, tables_text, warn
from disq_core.errors import DisqError
from disq_core.folders import atomic_write
from disq_core.report.plain import plain
from disq_core.report.table import Table, counted
from disq_core.statistics.alt_test import EPSILON, check_epsilon
from disq_core.studies import evidence
from disq_core.studies.ratings.file import file_agreement
from disq_core.studies.ratings.layout import Choices
from disq_core.studies.report import Report
from disq_core.studies.report_files import REPORT_FILES
from disq_workflows.studies import adjudication
from disq_workflows.studies.reports import study_report
from disq_workflows.studies.setup import find_study
from disq_workflows.studies.to_gold import make_gold


def report(args: Namespace) -> Output:
    if args.to and args.to.suffix.lower() not in REPORT_FILES:
        raise DisqError(f"A report's file must end in {', '.join(REPORT_FILES)}: {args.to}")
    user = owner(args)
    result = study_report(user, find_study(user, args.name), args.epsilon)
    if args.to:
        with atomic_write(args.to) as path:
            path.write_bytes(REPORT_FILES[args.to.suffix.lower()](result))
        warn([f"Wrote {args.to}."])
    return Output(result.as_json(), _text(result))


def _text(result: Report) -> str:
    parts = ["\n".join(result.lead), tables_text(result.findings.tables), result.methods]
    return "\n\n".join(filter(None, parts))


def reproduce(args: Namespace) -> Output:
    result, unlike = evidence.reproduce(one_file(args.file))
    output = Output(result.as_json() | {"differs": unlike}, _text(result))
    if unlike:
        output.show(as_json=args.json)
        warn([f"These parts differ from the zip's report.json: {', '.join(unlike)}."])
        raise SystemExit(1)
    warn(["Every figure equals that in the zip's report.json."])
    return output


def adjudicate(args: Namespace) -> Output:
    user = owner(args)
    study = find_study(user, args.name)
    if args.item is not None:
        if args.decision is None:
            raise DisqError(f"Give a decision for {args.item}, or `undo` to withdraw one.")
        item_id = adjudication.find_item(user, study, args.item)
        value = adjudication.typed_decision(study, args.decision)
        adjudication.adjudicate(user, study, item_id, value)
        return Output({"item": args.item, "decision": value}, f"{args.item}: {args.decision}")
    disputes = adjudication.disagreements(user, study)
    describe = study.contract.responses.describe
    table = Table(
        title=counted(len(disputes), "disagreement"),
        columns=["Item", "Responses", "Decision"],
        rows=[[d.item, d.gist, describe(d.decision) if d.decision else None] for d in disputes],
    )
    records = [{"item": d.item, "responses": d.responses, "decision": d.decision} for d in disputes]
    return Output(records, tables_text([table]))


def gold(args: Namespace) -> Output:
    user = owner(args)
    study = find_study(user, args.name)
    made = make_gold(user, study, withdraw=args.undo)
    cells = [cell for _, cells in (made.stored if args.undo else made.cells) for cell in cells]
    record = {"study": study.name, "dataset": made.dataset, "cells": len(cells)}
    if args.undo:
        return Output(record, f"Took {counted(len(cells), 'gold cell')} back from {made.dataset}.")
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
    warn(result.notes)
    record = plain(result.agreement) | {"by_rater": plain(result.by_rater)}
    if args.models:
        record["models"] = plain(result.models)
    return Output(record, tables_text(result.tables()))
