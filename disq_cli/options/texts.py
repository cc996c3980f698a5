"""Commands on whole texts."""

from pathlib import Path
from typing import Any

from disq_cli.options.command import DATASET_HELP, command, declare_spec


def declare(commands: Any) -> None:
    summary = "map where a dataset's articles hold together, and where they break"
    add = command(
        commands,
        "map",
        "texts:map_articles",
        summary,
        dataset=DATASET_HELP,
        full=True,
        later=_options,
    )
    add(
        "--to",
        metavar="FILE",
        type=Path,
        help="also write the map as .svg, .png, .html, .json, .jsonl or .csv",
    )
    summary = "let a model write the question that each sentence answers"
    add = command(
        commands, "ask", "texts:ask", summary, dataset=DATASET_HELP, full=True, later=_options
    )
    add("--name", required=True, help="store the questions as a new dataset of this name")


def _options(add: Any) -> None:
    from disq_core.models.loading import MASKED_MODEL
    from disq_core.texts.reading import MapSpec

    meaning = f"a masked, extractive or generative model (default: {MASKED_MODEL})"
    add("--model", metavar="ID", default=MASKED_MODEL, help=meaning)
    declare_spec(add, MapSpec)
