"""Commands on datasets and files."""

from functools import partial
from typing import Any

from disq_cli.options.command import DATASET_HELP, command

ENCODING_HELP = "read files that are not Unicode in this encoding, such as windows-1252"
YES_HELP = "go ahead without asking first"


def declare(commands: Any) -> None:
    data = partial(command, commands, "data")
    on_dataset = partial(data, dataset=DATASET_HELP)
    add = data(
        "import",
        "import sentence pairs, articles, anchor questions or exported runs",
        function="import_files",
    )
    add("files FILE...", "the files, folders or zips to read")
    add("--name NAME", "the new dataset's name", required=True)
    add("--articles DIR", "read the articles of DCQA questions from this folder")
    add("--raw DIR", "read the raw text of PDTB-3 pipe files from this folder")
    add("--srl FILE", "take the events from this output of AllenNLP's semantic role labeller")
    add(
        "--format FORMAT",
        "read the files in this format (default: the one that their content shows)",
    )
    declare_columns(add, "doc=Source")
    add("--encoding NAME", ENCODING_HELP)
    add("--skip-invalid", "leave invalid rows out, and import the rest")
    data("datasets", "list the datasets", full=True)
    on_dataset("stats", "count a dataset's rows, and its senses or distances", full=True)
    add = on_dataset(
        "types", "sort a dataset's questions into types, beside the shares in the DCQA paper"
    )
    add(
        "--classifier ID",
        "use this classifier, by its Hugging Face id or folder (default: built-in rules)",
    )
    summary = "fix an article's sentence split, from a file with one sentence a line"
    add = on_dataset(
        "split", summary, article="the article's id", file="its text, one sentence a line"
    )
    meaning = "say which new sentence answers a question whose answer the split cuts in parts"
    add("--answer QUESTION=NUMBER", meaning, action="append", default=[])
    add = data("delete", "delete a run, a dataset with its runs, or an unused study")
    add("what", "what kind of thing NAME is", choices=("dataset", "run", "study"))
    add("name NAME", "its name, or a run's number")
    add("--yes", YES_HELP)
    summary = "write a dataset, a run or a study to a file"
    data("export", summary, later=_exports)
    data("backup", "copy the database to a file, even while it is in use", file="the new file")


def declare_columns(add: Any, example: str) -> None:
    meaning = f"read a field from the column with this header, as in {example}"
    add("--column FIELD=HEADER", meaning, action="append", default=[])


def _exports(add: Any) -> None:
    from disq_workflows.exports import EXPORTS

    add(
        "what",
        "what kind of thing NAME is",
        choices=dict.fromkeys(export.word.split()[0] for export in EXPORTS),
    )
    add("name NAME", "its name, or a run's number")
    add(
        "--to FILE",
        "the file to write: .jsonl, .csv or .zip; .json for DCQA; .html for a run; .tex "
        "or .html for stars",
        required=True,
    )
    add("--events", "add each pair's events to a dataset's export, which needs no model")
    add(
        "--threshold THRESHOLD",
        "count a run's answer as a link above this strength: 0.05, 0.1 … 0.95 (default: 0.5)",
    )
