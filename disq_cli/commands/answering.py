"""answer"""

import math
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from db.workflows.access import User
from db.workflows.data.datasets import dataset_material, find_dataset, named_material
from db.workflows.jobs.finding import FinderRequest
from db.workflows.jobs.queue import start_run
from db.workflows.jobs.runner import run_now
from db.workflows.records import Dataset
from db.workflows.runs.finders import evaluate_runs, finder_warnings, tuned_threshold
from disq_cli.bars import Bars
from disq_cli.console import Output, owner, tables_text, warn
from disq_cli.options.command import model_options
from disq_core.dcqa.finder.loading import DEFAULT_FINDER
from disq_core.dcqa.finder.tables import finder_tables
from disq_core.dcqa.finder.task import NEXT_SENTENCE
from disq_core.dcqa.finder.training.data import among, fingerprints
from disq_core.dcqa.material import CONDITIONS
from disq_core.errors import DisqError
from disq_core.report.plain import plain
from disq_core.report.table import counted, some_of

# The other models run here, as they are.
_LOCAL: dict[str, Any] = dict.fromkeys(("endpoint", "request", "thinking_tokens", "dtype"))
_LOCAL["chat_template"] = True


def answer(args: Namespace) -> Output:
    user = owner(args)
    dataset = find_dataset(user, args.dataset)
    _check(args)
    requests = _requests(args)
    gates = [replace(requests[0], model=args.answerability, **_LOCAL)] * bool(args.answerability)
    if args.background:
        ids = [start_run(user, dataset, request).id for request in requests]
        text = f"Queued run {', '.join(map(str, ids))}, for `disq serve` or `disq worker`."
        return Output({"run": ids[0], "runs": ids}, text)
    # A mistyped second model should not wait for the first one's whole run.
    for one in requests + gates:
        one.check("question")
        if one.model_name not in (NEXT_SENTENCE, requests[0].model_name):
            from disq_core.models.files import locate

            locate(one.model_name)
    with closing(Bars()) as bars:
        run_all = partial(run_now, user, on_download=bars.download, on_step=bars.run)
        threshold = args.threshold
        if args.tune_on:
            unlimited = [replace(one, limit=None) for one in (requests[0], *gates)]
            tried, *gate = run_all(_validation(user, args.tune_on, dataset), unlimited)
            threshold = tuned_threshold(user, tried, gate[0] if gate else None)
        done = run_all(dataset, requests + gates)
    runs = list({run.id: run for run in done[: len(requests)]}.values())
    found = evaluate_runs(
        user,
        runs,
        gate=done[-1] if gates else None,
        threshold=threshold,
        seed=args.seed,
        classifier=args.classifier,
    )
    warn(finder_warnings(user, list({run.id: run for run in done}.values())))
    run, left_out = runs[0], 0 if args.limit else dataset.size - runs[0].size
    if left_out:
        warn(
            [f"Left out {counted(left_out, 'question')}: faulty, or with no text after the anchor."]
        )
    record = {
        "run": run.id,
        "runs": dict(zip(found.systems, (one.id for one in runs), strict=False)),
        "model": run.model,
        "questions": run.size,
        "seconds": run.seconds,
        **plain(next(iter(found.systems.values()))),
        "baseline": plain(found.systems[NEXT_SENTENCE].accuracy),
        **plain(found),
    }
    head = f"Run {run.id}: {run.model} on {run.dataset}, {counted(run.size, 'question')}"
    return Output(record, f"{head}, {run.seconds:.1f} s\n\n{tables_text(finder_tables(found))}")


def _check(args: Namespace) -> None:
    scoring = args.answerability or args.tune_on or args.threshold is not None
    rules = {
        "With --endpoint, give the server's name for the model with --model.": (
            args.endpoint is not None and not args.model
        ),
        "--ablations runs every condition. Leave --condition out.": (
            args.ablations and args.condition
        ),
        "Give --threshold or --tune-on, not both.": args.tune_on and args.threshold is not None,
        "The threshold must be a finite number.": not math.isfinite(args.threshold or 0),
        f"The seed must be 0 or more, not {args.seed}.": args.seed < 0,
        "--background scores nothing, so it takes no options on answerability.": (
            args.background and scoring
        ),
    }
    for message, broken in rules.items():
        if broken:
            raise DisqError(message)


def _requests(args: Namespace) -> list[FinderRequest]:
    first = FinderRequest(
        model=DEFAULT_FINDER if args.model is None else args.model,
        condition=args.condition,
        cut=args.cut,
        limit=args.limit,
        device=args.device,
        **model_options(args),
    )
    own = [replace(first, condition=name) for name in CONDITIONS] if args.ablations else [first]
    return own + [replace(first, model=name, **_LOCAL) for name in args.against or ()]


def _validation(user: User, name: str, test: Dataset) -> Dataset:
    tested = fingerprints(dataset_material(user, test).articles)
    if shared := among(named_material(user, name).articles, tested):
        raise DisqError(
            f"{name} shares articles with {test.title} ({some_of(a.id for a in shared)}). Tune the "
            "threshold on other articles than those that it is tested on."
        )
    return find_dataset(user, name)
