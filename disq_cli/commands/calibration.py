"""calibrate"""

from argparse import Namespace
from contextlib import closing
from functools import partial

from disq_cli.console import Bars, Output, owner, typed, warn
from disq_core.errors import DisqError
from disq_core.folders import atomic_write
from disq_core.models.loading import FILLING, load_model
from disq_core.models.spec import ModelSpec
from disq_core.probes.open import calibration
from disq_core.probes.registry import PROBES
from disq_core.probes.spec import RunSpec
from disq_core.probes.tallies import Rows
from disq_core.report.plain import plain
from disq_core.report.table import counted
from disq_core.results.records import summary_record
from disq_core.results.slices import measure_runs
from disq_core.results.tables import main_table, summary_table
from disq_core.statistics.bootstrap import check_seed
from disq_workflows.datasets import dataset_pairs, find_dataset

_FITTED, _BEFORE = "Fitted, cross-validated", "Before"
_LINKS = ("link_precision", "link_recall", "unmatched_gold")
_NO_BETTER = {
    "agreement": "The fit agrees with people no better than the model did before it.",
    "link_precision": "The fit's links are no more precise than the model's were before it.",
}


def calibrate(args: Namespace) -> Output:
    user, request = owner(args), ModelSpec(model=args.model)
    check_seed(args.seed)
    if args.to.exists():
        raise DisqError(f"{args.to} exists, and a run may rest on it. Choose a new file with --to.")
    dataset = find_dataset(user, args.dataset)
    pairs = calibration.labelled_pairs(dataset.title, dataset_pairs(user, dataset))
    # Begun first, so that a place which cannot be written is told before the work.
    with atomic_write(args.to) as file, closing(Bars()) as bars:
        how = {"device": args.device, "on_progress": bars.download}
        model = load_model(request.model, FILLING, **how)
        cached = calibration.CachedFiller(model, partial(bars.show, "Reading", unit="gap"))
        fit = calibration.calibrate(cached, dataset.title, pairs, args.seed)
        file.write_text(fit.readout.as_json())
    probe, tallies = PROBES["open"], {}
    tally = probe.tallier(RunSpec(model=args.model), lambda: pairs)
    rows = Rows.of([probed.pair for probed in fit.before if not probed.refusal], args.seed)
    for name, tried in ((_FITTED, fit.held_out), (_BEFORE, fit.before)):
        answered = (probed for probed in tried if not probed.refusal)
        tallies[name] = probe.scoring.layout.gather(rows, map(tally, answered))
    figures = measure_runs(probe, tallies)
    for metric, warning in _NO_BETTER.items():
        fitted, before = (figure.value for figure in figures.whole.figures[metric].values())
        if before is not None and (fitted or 0) <= before:
            fit.warnings.append(warning)
    summaries = {name: summary_record(figures, name) for name in tallies}
    warn(fit.warnings)
    record = {
        "file": str(args.to),
        "readout": fit.readout.name,
        "pairs": len(rows),
        "folds": fit.folds,
        "reading": summaries[_FITTED]["reading"],
        "before": summaries[_BEFORE]["reading"],
        "links": {name: summaries[_FITTED]["overall"][name] for name in _LINKS},
        "links_before": {name: summaries[_BEFORE]["overall"][name] for name in _LINKS},
        "warnings": fit.warnings,
    }
    brief = main_table(figures, figures.leader, list(tallies))
    step = (
        f"disq probe DATASET --model {typed(args.model, 'ID')} --readout {typed(args.to, 'FILE')}"
    )
    return Output(
        plain(record),
        f"Fitted {args.to} on {counted(len(rows), 'pair')}. Each pair below is scored by a fit "
        f"that did not see its document ({fit.folds} folds).",
        summary_table(figures) if args.full else brief,
        {step: "use the fit on other pairs"},
    )
