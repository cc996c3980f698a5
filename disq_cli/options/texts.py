"""Commands on whole texts."""

from functools import partial
from typing import Any

from disq_cli.options.command import DATASET_HELP, command, declare_spec


def declare(commands: Any) -> None:
    on_dataset = partial(command, commands, "texts", dataset=DATASET_HELP)
    summary = "map where a dataset's articles hold together, and where they break"
    add = on_dataset("map", summary, function="map_articles", full=True, later=_options)
    add("--to FILE", "also write the map as .svg, .png, .html, .json, .jsonl or .csv")
    summary = "let a model write the question that each sentence answers"
    add = on_dataset("ask", summary, full=True, later=_options)
    add("--name NAME", "store the questions as a new dataset of this name", required=True)


def _options(add: Any) -> None:
    from disq_core.models.loading import MASKED_MODEL
    from disq_core.texts.reading import MapSpec

    meaning = f"a masked, extractive or generative model (default: {MASKED_MODEL})"
    add("--model ID", meaning, default=MASKED_MODEL)
    declare_spec(add, MapSpec)
