"""answer"""

import math
from argparse import Namespace
from typing import Any

from disq_cli.console import Output, owner, queued, run_here, typed, warn
from disq_cli.options.command import spec_values
from disq_core.dcqa.finder.loading import DEFAULT_FINDER
from disq_core.dcqa.finder.tables import finder_findings, finder_tables
from disq_core.dcqa.finder.task import NEXT_SENTENCE
from disq_core.dcqa.finder.training.data import among, fingerprints
from disq_core.dcqa.material import CONDITIONS
from disq_core.errors import DisqError
from disq_core.report.plain import plain
from disq_core.report.table import counted, some_of
from disq_core.statistics.bootstrap import check_seed
from disq_workflows.access import User
from disq_workflows.datasets import dataset_material, find_dataset, named_material
from disq_workflows.jobs.finder import FinderSpec
from disq_workflows.jobs.queue import start_run
from disq_workflows.records import Dataset
from disq_workflows.runs.finders import evaluate_runs, finder_warnings, tuned_threshold

# The other models run here, as they are.
_LOCAL: dict[str, Any] = dict.fromkeys(("endpoint", "request", "thinking_tokens", "dtype"))
_LOCAL["chat_template"] = True


def answer(args: Namespace) -> Output:
    user = owner(args)
    dataset = find_dataset(user, args.dataset)
    _check(args)
    specs = _specs(args)
    gates = [specs[0].changed(model=args.answerability, **_LOCAL)] if args.answerability else []
    if args.background:
        started = [start_run(user, dataset, spec) for spec in specs]
        ids = [run.id for run in started]
        return Output({"run": ids[0], "runs": ids}, queued(*started))
    # A mistyped second model should not wait for the first one's whole run.
    for spec in specs + gates:
        if spec.model not in (NEXT_SENTENCE, specs[0].model):
            from disq_core.models.files import locate

            locate(spec.model)
    threshold = args.threshold
    if args.tune_on:
        unlimited = [spec.changed(limit=None) for spec in (specs[0], *gates)]
        tried, *gate = run_here(user, _validation(user, args.tune_on, dataset), *unlimited)
        threshold = tuned_threshold(user, tried, gate[0] if gate else None)
    done = run_here(user, dataset, *specs, *gates)
    runs = list({run.id: run for run in done[: len(specs)]}.values())
    evaluation = evaluate_runs(
        user,
        runs,
        gate=done[-1] if gates else None,
        threshold=threshold,
        seed=args.seed,
        classifier=args.classifier,
    )
    warn(finder_warnings(user, list({run.id: run for run in done}.values())))
    run = runs[0]
    if not args.limit and run.size < dataset.size:
        left_out = counted(dataset.size - run.size, "question")
        warn([f"Left out {left_out}: faulty, or with no text after the anchor."])
    record = {
        "run": run.id,
        "runs": dict(zip(evaluation.systems, (run.id for run in runs), strict=False)),
        "model": run.model,
        "questions": run.size,
        "seconds": run.seconds,
        **plain(next(iter(evaluation.systems.values()))),
        "baseline": plain(evaluation.systems[NEXT_SENTENCE].accuracy),
        **plain(evaluation),
    }
    head = f"Run {run.id}: {run.model} on {run.dataset}, {counted(run.size, 'question')}"
    tables, name = finder_tables(evaluation), typed(args.dataset, "DATASET")
    steps = {
        f"disq answer {name} --against ID": "test another finder against the first",
        f"disq export run {run.id} --to answers.csv": "each question's answer",
    }
    return Output(
        record,
        finder_findings(evaluation),
        *(table for table in tables if args.full or table.key in ("accuracy", "answerability")),
        f"{head}, {run.seconds:.1f} s.",
        "" if args.full else "--full has the tests, and the accuracy by distance and by type.",
        steps,
    )


def _check(args: Namespace) -> None:
    if args.endpoint is not None and not args.model:
        raise DisqError("With --endpoint, give the server's name for the model with --model.")
    if args.ablations and args.condition:
        raise DisqError("--ablations runs every condition. Leave --condition out.")
    if args.tune_on and args.threshold is not None:
        raise DisqError("Give --threshold or --tune-on, not both.")
    if not math.isfinite(args.threshold or 0):
        raise DisqError("The threshold must be a finite number.")
    check_seed(args.seed)
    if args.background and (args.answerability or args.tune_on or args.threshold is not None):
        raise DisqError("--background scores nothing, so it takes no options on answerability.")


def _specs(args: Namespace) -> list[FinderSpec]:
    first = FinderSpec(
        model=DEFAULT_FINDER if args.model is None else args.model,
        condition=args.condition,
        cut=args.cut,
        **spec_values(args, FinderSpec),
    )
    specs = [first.changed(condition=name) for name in CONDITIONS] if args.ablations else [first]
    return specs + [first.changed(model=name, **_LOCAL) for name in args.against]


def _validation(user: User, name: str, test: Dataset) -> Dataset:
    tested = fingerprints(dataset_material(user, test).articles)
    if shared := among(named_material(user, name).articles, tested):
        raise DisqError(
            f"{name} shares articles with {test.title} ({some_of(a.id for a in shared)}). Tune the "
            "threshold on other articles than those that it is tested on."
        )
    return find_dataset(user, name)
