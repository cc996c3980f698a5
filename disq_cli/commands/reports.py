"""study report, adjudicate, add-model; agreement"""

from argparse import Namespace

from db.workflows.studies import adjudication
from db.workflows.studies.reports import add_model_labels, study_report
from db.workflows.studies.setup import find_study
from disq_cli.console import Output, mapped_columns, one_file, owner, tables_text, warn
from disq_core.errors import DisqError
from disq_core.folders import replacing
from disq_core.report.agreement import agreement_tables
from disq_core.report.plain import plain
from disq_core.report.table import Table, counted
from disq_core.studies.ratings.file import file_agreement
from disq_core.studies.ratings.layout import Choices
from disq_core.studies.registry import KINDS
from disq_core.studies.report_files import REPORT_FILES


def report(args: Namespace) -> Output:
    if args.to and args.to.suffix.lower() not in REPORT_FILES:
        raise DisqError(f"A report's file must end in {', '.join(REPORT_FILES)}: {args.to}")
    user = owner(args)
    found = study_report(user, find_study(user, args.name))
    if args.to:
        with replacing(args.to) as path:
            path.write_bytes(REPORT_FILES[args.to.suffix.lower()](found))
        warn([f"Wrote {args.to}."])
    return Output(found.as_json(), f"{found.methods}\n\n{tables_text(found.findings.tables)}")


def adjudicate(args: Namespace) -> Output:
    user = owner(args)
    study = find_study(user, args.name)
    kind = KINDS[study.kind]
    if args.item is not None:
        if args.decision is None:
            raise DisqError(f"Give a decision for {args.item}, or `undo` to withdraw one.")
        item_id = adjudication.find_item(user, study, args.item)
        value = adjudication.typed_decision(study, args.decision)
        adjudication.adjudicate(user, study, item_id, value)
        return Output({"item": args.item, "decision": value}, f"{args.item}: {args.decision}")
    found = adjudication.disagreements(user, study)
    table = Table(
        title=counted(len(found), "disagreement"),
        columns=["Item", "Responses", "Decision"],
        rows=[
            [
                d.item,
                d.gist,
                kind.describe(d.decision) if d.decision else None,
            ]
            for d in found
        ],
    )
    records = [{"item": d.item, "responses": d.responses, "decision": d.decision} for d in found]
    return Output(records, tables_text([table]))


def add_model(args: Namespace) -> Output:
    user = owner(args)
    count = add_model_labels(user, find_study(user, args.name), args.model, one_file(args.file))
    return Output({"count": count}, f"Stored {counted(count, 'label')} by the model {args.model}.")


def agreement(args: Namespace) -> Output:
    chosen = Choices(
        layout=args.layout,
        columns=mapped_columns(args.column),
        raters=args.raters,
        ignored=args.ignore,
        headed=not args.no_header,
    )
    found = file_agreement(
        one_file(args.file), chosen, level=args.level, order=args.order, seed=args.seed
    )
    warn(found.notes)
    return Output(plain(found.agreement), tables_text(agreement_tables(found.agreement)))
