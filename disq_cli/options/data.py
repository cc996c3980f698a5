"""Commands on datasets and files."""

from pathlib import Path
from typing import Any

from disq_cli.options.command import command

ENCODING_HELP = "of files that are not Unicode, such as windows-1252"
YES_HELP = "do not ask first"


def declare(commands: Any) -> None:
    add = command(commands, "import", "data:import_files", "import pairs or anchor questions")
    add("files", metavar="FILE", nargs="+", type=Path, help="files, folders or zips")
    add("--name", required=True, help="the new dataset's name")
    add("--articles", metavar="DIR", type=Path, help="the articles of DCQA questions")
    add("--raw", metavar="DIR", type=Path, help="the raw text of PDTB-3 pipe files")
    add("--srl", metavar="FILE", type=Path, help="AllenNLP SRL output, to take the events from")
    add("--format", help="overrides the format that the content shows")
    add("--column", metavar="FIELD=HEADER", action="append", default=[], help="maps a column")
    add("--encoding", metavar="NAME", help=ENCODING_HELP)
    add("--skip-invalid", action="store_true", help="leave invalid rows out, and import the rest")
    command(commands, "datasets", "data:datasets", "list the datasets")
    command(commands, "stats", "data:stats", "count a dataset's rows and distances", "dataset")
    add = command(commands, "types", "data:types", "question types, beside the paper's", "dataset")
    add(
        "--classifier", metavar="ID", help="a Hugging Face id or a folder (default: built-in rules)"
    )
    summary = "fix an article's sentence split, from a file with one sentence a line"
    add = command(commands, "split", "data:split", summary, "dataset", "article", "file")
    meaning = "the new sentence that answers a question whose answer is cut in parts"
    add("--answer", metavar="QUESTION=NUMBER", action="append", default=[], help=meaning)
    add = command(
        commands,
        "delete",
        "data:delete",
        "delete a run, a dataset with its runs, or an unused study",
    )
    add("what", choices=("dataset", "run", "study"))
    add("name", metavar="NAME")
    add("--yes", action="store_true", help=YES_HELP)
    summary = "write a dataset, a run or a study to a file"
    command(commands, "export", "data:export", summary, later=_exports)
    command(commands, "backup", "data:backup", "copy the database, while it is in use", "file")


def _exports(add: Any) -> None:
    from disq_workflows.exports import EXPORTS

    add("what", choices=dict.fromkeys(export.word.split()[0] for export in EXPORTS))
    add("name", metavar="NAME")
    endings = ".jsonl or .csv; .json for DCQA; .zip; .html for a run; .tex or .html for stars"
    add("--to", metavar="FILE", type=Path, required=True, help=endings)
    add("--events", action="store_true", help="add each pair's events; needs no model")
    add("--threshold", type=float, help="of a run's links: 0.05, 0.1 … 0.95 (default: 0.5)")
