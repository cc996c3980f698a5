"""Commands on model runs."""

from functools import partial
from typing import Any

from disq_cli.options.command import DATASET_HELP, DEVICE_HELP, SEED_HELP, command, declare_spec


def declare(commands: Any) -> None:
    runs = partial(command, commands, "runs", full=True)
    add = runs(
        "probe",
        "let a model answer questions about each pair of a dataset",
        dataset=DATASET_HELP,
        later=_probes,
    )
    add("--model ID", "the model's id on the Hugging Face hub, or its folder", required=True)
    add("--wording FILE", "word the questions as this file does")
    add("--background", "queue the run for a worker, and return")
    add("--dry-run", "only count the questions and tokens that the run would take")
    purpose = "fit how a masked model's guesses become relations (its read-out), on labelled pairs"
    add = command(
        commands,
        "calibration",
        "calibrate",
        purpose,
        dataset="a dataset whose pairs have senses or votes",
        full=True,
    )
    add("--model ID", "the masked language model to fit", required=True)
    add("--to FILE", "write the fit to this new file, for `disq probe --readout`", required=True)
    add("--device DEVICE", DEVICE_HELP)
    add("--seed SEED", SEED_HELP, default=0)
    add = runs("jobs", "list the runs and how far they are, or stop or resume one")
    add("--cancel ID", "stop this run, and keep the pairs that it has finished")
    add("--resume ID", "queue a cancelled or failed run again")
    add("--endpoint URL", "with --resume, confirm that the run may use this server")
    summary = runs(
        "summary", "say what a run found", run="the run's number, as `disq jobs` lists it"
    )
    compare = runs("compare", "say which run is ahead, and by how much")
    compare("runs RUN...", "the numbers of two or more runs on the same dataset")
    compare(
        "--match-links", "give each run its own threshold, so that all make about as many links"
    )
    compare("--study NAME", "add the labels of this study to the leaderboard")
    compare("--by FIGURE", "rank by this figure, and use it for the slices")
    for add in (summary, compare):
        add("--to FILE", "also write a web page (.html), or the tables (.tex, .csv or .zip)")
        add(
            "--slice COLUMN",
            "split the figures by sense, document, length, agreement, or a column of your own",
        )
        add(
            "--threshold THRESHOLD",
            "count an answer as a link above this strength: 0.05, 0.1 … 0.95 (default: 0.5)",
            default=0.5,
        )


def _probes(add: Any) -> None:
    from disq_core.probes.registry import DEFAULT_PROBE, PROBES
    from disq_core.probes.spec import RunSpec

    meaning = f"ask open questions, or ones to call true or false (default: {DEFAULT_PROBE})"
    add("--probe", meaning, choices=PROBES, default=DEFAULT_PROBE)
    declare_spec(add, RunSpec, owners=PROBES.values())
