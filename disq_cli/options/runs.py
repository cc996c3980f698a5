"""Commands on model runs."""

from pathlib import Path
from typing import Any

from disq_cli.options.command import DATASET_HELP, SEED_HELP, command, declare_spec


def declare(commands: Any) -> None:
    add = command(
        commands,
        "probe",
        "runs:probe",
        "let a model answer questions about each pair of a dataset",
        dataset=DATASET_HELP,
        full=True,
        later=_probes,
    )
    add(
        "--model",
        metavar="ID",
        required=True,
        help="the model's id on the Hugging Face hub, or its folder",
    )
    add("--wording", metavar="FILE", type=Path, help="word the questions as this file does")
    add("--background", action="store_true", help="queue the run for a worker, and return")
    add(
        "--dry-run",
        action="store_true",
        help="only count the questions and tokens that the run would take",
    )
    purpose = "fit how a masked model's guesses become relations (its read-out), on labelled pairs"
    add = command(
        commands,
        "calibrate",
        "calibration:calibrate",
        purpose,
        dataset="a dataset whose pairs have senses or votes",
        full=True,
    )
    add("--model", metavar="ID", required=True, help="the masked language model to fit")
    add(
        "--to",
        metavar="FILE",
        type=Path,
        required=True,
        help="write the fit to this new file, for `disq probe --readout`",
    )
    add("--device", help="run on cuda, mps or cpu (default: the first of these that exists)")
    add("--seed", type=int, default=0, help=SEED_HELP)
    add = command(
        commands,
        "jobs",
        "runs:jobs",
        "list the runs and how far they are, or stop or resume one",
        full=True,
    )
    add("--cancel", metavar="ID", help="stop this run, and keep the pairs that it has finished")
    add("--resume", metavar="ID", help="queue a cancelled or failed run again")
    add("--endpoint", metavar="URL", help="with --resume, confirm that the run may use this server")
    summary = command(
        commands,
        "summary",
        "runs:summary",
        "say what a run found",
        run="the run's number, as `disq jobs` lists it",
        full=True,
    )
    compare = command(
        commands, "compare", "runs:compare", "say which run is ahead, and by how much", full=True
    )
    compare(
        "runs", metavar="RUN", nargs="+", help="the numbers of two or more runs on the same dataset"
    )
    compare(
        "--match-links",
        action="store_true",
        help="give each run its own threshold, so that all make about as many links",
    )
    compare("--study", metavar="NAME", help="add the labels of this study to the leaderboard")
    compare("--by", metavar="FIGURE", help="rank by this figure, and use it for the slices")
    for add in (summary, compare):
        add(
            "--to",
            metavar="FILE",
            type=Path,
            help="also write a web page (.html), or the tables (.tex, .csv or .zip)",
        )
        add(
            "--slice",
            metavar="COLUMN",
            help="split the figures by sense, document, length, agreement, or a column of your own",
        )
        add(
            "--threshold",
            type=float,
            default=0.5,
            help="count an answer as a link above this strength: 0.05, 0.1 … 0.95 (default: 0.5)",
        )


def _probes(add: Any) -> None:
    from disq_core.probes.registry import DEFAULT_PROBE, PROBES
    from disq_core.probes.spec import RunSpec

    meaning = f"ask open questions, or ones to call true or false (default: {DEFAULT_PROBE})"
    add("--probe", choices=PROBES, default=DEFAULT_PROBE, help=meaning)
    declare_spec(add, RunSpec, owners=PROBES.values())
