"""Commands on model runs."""

from pathlib import Path
from typing import Any

from disq_cli.options.command import command, declare_spec

_FULL = "print every figure and test, and how they were made"


def declare(commands: Any) -> None:
    add = command(
        commands, "probe", "runs:probe", "let a model answer on a dataset", "dataset", later=_probes
    )
    add("--model", metavar="ID", required=True, help="an id on the Hugging Face hub, or a folder")
    add("--wording", metavar="FILE", type=Path, help="your own wording of the questions")
    add("--background", action="store_true", help="queue the run for a worker, and return")
    add("--full", action="store_true", help=_FULL)
    add("--dry-run", action="store_true", help="only count the questions and tokens")
    purpose = "fit a masked model's read-out on labelled pairs"
    add = command(commands, "calibrate", "calibration:calibrate", purpose, "dataset")
    add("--model", metavar="ID", required=True, help="a masked language model")
    add("--to", metavar="FILE", type=Path, required=True, help="a new file, for --readout")
    add("--device", help="as for `disq probe`")
    add("--seed", type=int, default=0, help="for the folds and intervals (default: 0)")
    add = command(commands, "jobs", "runs:jobs", "list the runs and the state of their jobs")
    add("--cancel", metavar="ID", help="stop this run; its finished pairs stay")
    add("--resume", metavar="ID", help="queue a cancelled or failed run again")
    add("--endpoint", metavar="URL", help="with --resume: confirm that the run may use its server")
    summary = command(commands, "summary", "runs:summary", "summarise a run", "run")
    compare = command(
        commands, "compare", "runs:compare", "say which run is ahead, and by how much"
    )
    compare("runs", metavar="RUN", nargs="+")
    compare("--match-links", action="store_true", help="give the runs about as many links")
    compare("--study", metavar="NAME", help="the label study whose labels join the leaderboard")
    compare("--by", metavar="FIGURE", help="the figure to rank by and to break down by sense")
    for add in (summary, compare):
        add("--full", action="store_true", help=_FULL)
        add(
            "--to",
            metavar="FILE",
            type=Path,
            help="also write a web page (.html), or the tables (.tex, .csv or .zip)",
        )
        add("--slice", metavar="COLUMN", help="sense, document, length, agreement, or your own")
        add("--threshold", type=float, default=0.5, help="0.05, 0.1 … 0.95 (default: 0.5)")


def _probes(add: Any) -> None:
    from disq_core.probes.registry import DEFAULT_PROBE, PROBES
    from disq_core.probes.spec import RunSpec

    add("--probe", choices=PROBES, default=DEFAULT_PROBE, help=f"default: {DEFAULT_PROBE}")
    declare_spec(add, RunSpec, owners=PROBES.values())
