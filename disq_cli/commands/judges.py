"""study judge, add-model, remove-model, items"""

from argparse import Namespace
from collections import Counter

from disq_cli.console import (
    Output,
    confirm,
    one_file,
    owner_and_study,
    queued,
    run_here,
    screenful,
    typed,
    warn,
)
from disq_cli.options.command import spec_values
from disq_core.models.spec import ModelSpec
from disq_core.report.table import Cell, Table, counted
from disq_workflows.jobs.judging import JudgeSpec
from disq_workflows.jobs.queue import start_run
from disq_workflows.studies import judges
from disq_workflows.studies.labelled import judged_otherwise, labelled_items
from disq_workflows.studies.reports import study_report


def judge(args: Namespace) -> Output:
    user, study = owner_and_study(args)
    how = {"model": args.model} | spec_values(args, ModelSpec)
    dataset, request, warning = judges.prepare_judge(user, study, everything=args.all, **how)
    if args.epsilon is not None:
        judges.set_epsilon(user, study, args.epsilon)
    if warning:
        warn([warning])
    if args.background:
        run = start_run(user, dataset, request)
        return Output({"run": run.id}, queued(run))
    (run,) = run_here(user, dataset, request)
    warn(run.warnings)
    report, name = study_report(user, study), run.spec_as(JudgeSpec).name
    figures = report.as_json()["models"][name]
    head = f"Run {run.id}: the model {name} judged {counted(run.done, 'item')} of {study.name}"
    head += "".join(f", {part}" for part in run.spent)
    if run.reused:
        head += ". --fresh asks anew"
    record = {"run": run.id, "model": name, "count": run.done, "reused": run.reused}
    return Output(record | figures, "\n".join(report.lead), f"{head}.", _next(study.name, name))


def _next(study: str, model: str) -> dict[str, str]:
    differ = f"disq study items {typed(study)} --differ {typed(model, 'MODEL')}"
    report = f"disq study report {typed(study)}"
    return {differ: "where it differs from the raters", report: "the study's figures"}


def add_model(args: Namespace) -> Output:
    user, study = owner_and_study(args)
    count, dropped, changed = judges.add_model_labels(
        user, study, args.model, one_file(args.file), keep=not args.replace
    )
    if dropped or changed:
        lost = f"Of its earlier labels, {dropped:,} were dropped and {changed:,} changed."
        warn([f"{lost} {judges.DISCARDED}"])
    stored = f"Stored {counted(count, 'label')} by the model {args.model}."
    return Output({"count": count}, stored, _next(study.name, args.model))


def remove_model(args: Namespace) -> Output:
    user, study = owner_and_study(args)
    standing = judges.find_judge(user, study, args.model)
    what = f"{counted(standing.labelled, 'label')} and {counted(len(standing.runs), 'run')}"
    confirm(args, f"This deletes the judge {standing.name} of {study.name}, with its {what}.")
    if judges.remove_judge(user, study, standing.name):
        warn([judges.DISCARDED])
    return Output({"model": args.model}, f"Removed the model {args.model} from {args.name}.")


def items(args: Namespace) -> Output:
    user, study = owner_and_study(args)
    listed = (
        judged_otherwise(user, study, args.differ) if args.differ else labelled_items(user, study)
    )
    keys = ("final", "given", "adjudicated", "models", "judges")
    records = [
        {"item": labelled.item.key, **labelled.item.shown} | {k: getattr(labelled, k) for k in keys}
        for labelled in listed
    ]
    names = sorted({name for labelled in listed for name in labelled.judges})
    rows: list[list[Cell]] = [
        [row.item.key, row.in_full, " / ".join(row.given), *map(row.judges.get, names)]
        for row in listed
    ]
    columns = ["Item", "Final label", "The raters chose", *(f"Model {name}" for name in names)]
    counts = Counter(labelled.in_full for labelled in listed).most_common(9)
    tally = ", ".join(f"{label} ({count:,})" for label, count in counts)
    which = f"on which {args.differ} differs from the raters" if args.differ else "with a label"
    return Output(
        records,
        f"{counted(len(listed), 'item')} {which}" + (f": {tally}." if tally else "."),
        screenful(Table(columns=columns, rows=rows), args),
        {f"disq export items {typed(study.name)} --to items.csv": "every item, with its text"},
    )
