"""calibrate"""

from argparse import Namespace
from contextlib import closing
from functools import partial

from db.workflows.data.datasets import dataset_pairs, find_dataset
from db.workflows.jobs.contract import ModelRequest
from disq_cli.bars import Bars
from disq_cli.console import Output, owner, tables_text, warn
from disq_core.errors import DisqError
from disq_core.folders import atomic_write
from disq_core.models.loading import FILLING, load_model
from disq_core.probes.open import calibration
from disq_core.probes.open.tables import reading_table
from disq_core.probes.open.tally import LAYOUT, tally_pair
from disq_core.probes.registry import PROBES
from disq_core.probes.summary.tallies import Rows
from disq_core.report.plain import plain
from disq_core.report.table import counted

_FITTED, _BEFORE = "Fitted, cross-validated", "Before"


def calibrate(args: Namespace) -> Output:
    user, request = owner(args), ModelRequest(model=args.model)
    request.check("pair")
    if args.seed < 0:
        raise DisqError(f"The seed must be 0 or more, not {args.seed}.")
    if args.to.exists():
        raise DisqError(f"{args.to} exists, and a run may rest on it. Choose a new file with --to.")
    dataset = find_dataset(user, args.dataset)
    pairs = calibration.labelled_pairs(dataset.title, dataset_pairs(user, dataset))
    # Begun first, so that a place which cannot be written is told before the work.
    with atomic_write(args.to) as file, closing(Bars()) as bars:
        how = {"device": args.device, "on_progress": bars.download}
        model = load_model(request.model_name, FILLING, **how)
        reading = calibration.Remembering(model, partial(bars.show, "Reading", unit="gap"))
        found = calibration.calibrate(reading, dataset.title, pairs, args.seed)
        file.write_text(found.readout.as_json())
    summaries = {}
    for name, probed in ((_FITTED, found.held_out), (_BEFORE, found.before)):
        answered = [one for one in probed if not one.refusal]
        rows = Rows.of([one.pair for one in answered], args.seed)
        summaries[name] = PROBES["open"].measure(LAYOUT.gather(rows, map(tally_pair, answered)))[0]
    fitted, before = (own.overall.figures["agreement"].value or 0 for own in summaries.values())
    if fitted <= before:
        found.warnings.append("The fit agrees with people no better than the model did before it.")
    warn(found.warnings)
    record = {
        "file": str(args.to),
        "readout": found.readout.name,
        "pairs": len(rows),
        "folds": found.folds,
        "reading": summaries[_FITTED].details["reading"],
        "before": summaries[_BEFORE].details["reading"],
        "warnings": found.warnings,
    }
    text = (
        f"Fitted {args.to} on {counted(len(rows), 'pair')}; use it with --readout. Cross-validated "
        f"in {found.folds} folds of whole documents:\n\n{tables_text([reading_table(summaries)])}"
    )
    return Output(plain(record), text)
