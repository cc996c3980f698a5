"""Commands on datasets and files."""

from pathlib import Path
from typing import Any

from disq_cli.options.command import DATASET_HELP, command

ENCODING_HELP = "read files that are not Unicode in this encoding, such as windows-1252"
YES_HELP = "go ahead without asking first"


def declare(commands: Any) -> None:
    add = command(
        commands,
        "import",
        "data:import_files",
        "import sentence pairs, articles, anchor questions or exported runs",
    )
    add("files", metavar="FILE", nargs="+", type=Path, help="the files, folders or zips to read")
    add("--name", required=True, help="the new dataset's name")
    add(
        "--articles",
        metavar="DIR",
        type=Path,
        help="read the articles of DCQA questions from this folder",
    )
    add(
        "--raw",
        metavar="DIR",
        type=Path,
        help="read the raw text of PDTB-3 pipe files from this folder",
    )
    add(
        "--srl",
        metavar="FILE",
        type=Path,
        help="take the events from this output of AllenNLP's semantic role labeller",
    )
    add(
        "--format", help="read the files in this format (default: the one that their content shows)"
    )
    add(
        "--column",
        metavar="FIELD=HEADER",
        action="append",
        default=[],
        help="read a field from the column with this header, as in doc=Source",
    )
    add("--encoding", metavar="NAME", help=ENCODING_HELP)
    add("--skip-invalid", action="store_true", help="leave invalid rows out, and import the rest")
    command(commands, "datasets", "data:datasets", "list the datasets", full=True)
    command(
        commands,
        "stats",
        "data:stats",
        "count a dataset's rows, and its senses or distances",
        dataset=DATASET_HELP,
        full=True,
    )
    add = command(
        commands,
        "types",
        "data:types",
        "sort a dataset's questions into types, beside the shares in the DCQA paper",
        dataset=DATASET_HELP,
    )
    add(
        "--classifier",
        metavar="ID",
        help="use this classifier, by its Hugging Face id or folder (default: built-in rules)",
    )
    summary = "fix an article's sentence split, from a file with one sentence a line"
    add = command(
        commands,
        "split",
        "data:split",
        summary,
        dataset=DATASET_HELP,
        article="the article's id",
        file="its text, one sentence a line",
    )
    meaning = "say which new sentence answers a question whose answer the split cuts in parts"
    add("--answer", metavar="QUESTION=NUMBER", action="append", default=[], help=meaning)
    add = command(
        commands,
        "delete",
        "data:delete",
        "delete a run, a dataset with its runs, or an unused study",
    )
    add("what", choices=("dataset", "run", "study"), help="what kind of thing NAME is")
    add("name", metavar="NAME", help="its name, or a run's number")
    add("--yes", action="store_true", help=YES_HELP)
    summary = "write a dataset, a run or a study to a file"
    command(commands, "export", "data:export", summary, later=_exports)
    command(
        commands,
        "backup",
        "data:backup",
        "copy the database to a file, even while it is in use",
        file="the new file",
    )


def _exports(add: Any) -> None:
    from disq_workflows.exports import EXPORTS

    add(
        "what",
        choices=dict.fromkeys(export.word.split()[0] for export in EXPORTS),
        help="what kind of thing NAME is",
    )
    add("name", metavar="NAME", help="its name, or a run's number")
    add(
        "--to",
        metavar="FILE",
        type=Path,
        required=True,
        help="the file to write: .jsonl, .csv or .zip; .json for DCQA; .html for a run; .tex "
        "or .html for stars",
    )
    add(
        "--events",
        action="store_true",
        help="add each pair's events to a dataset's export, which needs no model",
    )
    add(
        "--threshold",
        type=float,
        help="count a run's answer as a link above this strength: 0.05, 0.1 … 0.95 (default: 0.5)",
    )
