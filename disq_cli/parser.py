"""The commands and their options. Scripts depend on these names."""

from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any, NoReturn

from disq_core import __version__

_DB = "a SQLite file or a PostgreSQL URL (default: DISQ_DB, else your data folder)"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"disq: {message}. See `{self.prog} --help`.\n")


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="disq",
        description="Probe how models understand discourse, and have people judge the answers.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"DISQ Studio {__version__}")
    parser.add_argument("--db", help=_DB)
    parser.add_argument("--json", action="store_true", help="print one JSON value")
    commands = _group(parser)
    _server(commands)
    _data(commands)
    _runs(commands)
    study = _group(commands.add_parser("study", help="set up, run and report a human study"))
    _study_setup(study)
    _study_running(study)
    _results(commands)
    return parser


def _group(parser: ArgumentParser) -> Any:
    return parser.add_subparsers(required=True, metavar="COMMAND", title="commands")


def _command(group: Any, name: str, handler: str, summary: str, *positionals: str) -> Any:
    """Returns the command's `add_argument`."""
    parser = group.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(handler=handler)
    for positional in positionals:
        parser.add_argument(positional, metavar=positional.upper())
    parser.add_argument("--db", default=SUPPRESS, help=_DB)
    parser.add_argument(
        "--json", action="store_true", default=SUPPRESS, help="print one JSON value"
    )
    return parser.add_argument


def _server(commands: Any) -> None:
    add = _command(commands, "serve", "server:serve", "run the app, and print the owner's link")
    add("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
    add("--port", type=int, default=8501, help="default: 8501")
    add("--open", action="store_true", help="open the owner's link in a browser")
    add("--no-worker", action="store_true", help="leave model work to `disq worker`")
    _command(commands, "worker", "server:worker", "work on queued runs until stopped")
    add = _command(commands, "link", "server:link", "print a new sign-in link for the owner")
    add("--revoke-others", action="store_true", help="and end all of the owner's earlier links")


def _data(commands: Any) -> None:
    add = _command(commands, "import", "data:import_files", "import pairs or anchor questions")
    add("files", metavar="FILE", nargs="+", type=Path, help="files, folders or zips")
    add("--name", required=True, help="the new dataset's name")
    add("--articles", metavar="DIR", type=Path, help="the articles of DCQA questions")
    add("--raw", metavar="DIR", type=Path, help="the raw text of PDTB-3 pipe files")
    add("--srl", metavar="FILE", type=Path, help="AllenNLP SRL output, to take the events from")
    add("--format", help="overrides the format that the content shows")
    add("--column", metavar="FIELD=HEADER", action="append", default=[], help="maps a column")
    add("--skip-invalid", action="store_true", help="leave invalid rows out, and import the rest")
    _command(commands, "datasets", "data:datasets", "list the datasets")
    _command(commands, "stats", "data:stats", "count a dataset's rows and distances", "dataset")
    add = _command(commands, "delete", "data:delete", "delete a run, or a dataset with its runs")
    add("what", choices=("dataset", "run"))
    add("name", metavar="NAME")


def _runs(commands: Any) -> None:
    add = _command(commands, "probe", "runs:probe", "let a model answer on a dataset", "dataset")
    add("--model", metavar="ID", required=True, help="an id on the Hugging Face hub, or a folder")
    add("--probe", choices=("open",), default="open", help="default: open")
    add("--limit", metavar="N", type=int, help="only the first N pairs")
    add("--device", help="cuda, cuda:1, mps or cpu (default: the first of these that exists)")
    add("--events", metavar="N", type=int, help="at most N events a sentence (default: 4)")
    add("--wording", metavar="FILE", type=Path, help="your own wording of the questions")
    add("--seed", type=int, default=0, help="for chance levels and intervals (default: 0)")
    add("--background", action="store_true", help="queue the run for a worker, and return")
    add = _command(commands, "jobs", "runs:jobs", "list the runs and the state of their jobs")
    add("--cancel", metavar="ID", help="stop this run; its finished pairs stay")
    add("--resume", metavar="ID", help="queue a cancelled or failed run again")
    summary = _command(commands, "summary", "runs:summary", "summarise a run", "run")
    compare = _command(commands, "compare", "runs:compare", "compare runs on the pairs they share")
    compare("runs", metavar="RUN", nargs="+")
    compare("--match-links", action="store_true", help="match the first run's links per pair")
    for add in (summary, compare):
        add("--threshold", type=float, default=0.5, help="0.05, 0.1 … 0.95 (default: 0.5)")


def _study_setup(study: Any) -> None:
    add = _command(study, "create", "study_setup:create", "draw a sample and open a study", "name")
    add("--kind", required=True, choices=("label", "answer"))
    add("--run", nargs="+", action="extend", help="label: draw from these runs")
    add("--items", metavar="FILE", type=Path, help="label: draw from a file of Q&A pairs")
    add("--dataset", help="answer: draw from these anchor questions")
    add("--study", help="clone this study, and leave its items out; other options change the clone")
    add("--size", metavar="N", type=int, help="items (default: 200 from runs, else all)")
    add("--raters", metavar="K", type=int, help="raters an item (default: 2)")
    add("--seed", type=int, help="default: 0")
    add(
        "--spread",
        choices=("relation", "flag"),
        help="spread over model and this (default: relation)",
    )
    add("--below", metavar="SHARE", type=float, help="share of answers under the threshold")
    add("--leave-out", metavar="STUDY", nargs="+", default=[], help="draw none of their items")
    add("--quota", metavar="N", type=int, help="at most N items a rater")
    add("--lease", metavar="MINUTES", type=float, help="how long an item is held (default: 30)")
    add("--instructions", metavar="FILE", type=Path, help="replaces the standard instructions")
    add("--consent", metavar="FILE", type=Path, help="text that raters must agree to")
    add("--gold", metavar="FILE", type=Path, help="labelled Q&A pairs to test the raters with")
    add("--gold-study", metavar="STUDY", help="or: the items that this study settled")
    add("--qualification", metavar="N", type=int, default=0, help="gold items to qualify on")
    add("--pass-mark", metavar="SHARE", help="share to get right (default: 0.8), or `owner`")
    add("--attention", metavar="N", type=int, default=0, help="gold items to hide among the rest")
    add("--attention-every", metavar="N", type=int, help="one in N items (default: 10)")
    add("--attention-misses", metavar="N", type=int, help="screen out who misses more than N")
    add("--completion-code", metavar="CODE", help="default: random")
    add("--screened-out-code", metavar="CODE", help="default: random")
    add("--dry-run", action="store_true", help="only show how wide the intervals will be")
    _command(study, "list", "study_setup:listing", "list the studies")
    _command(study, "close", "study_setup:close", "take no more responses", "name")
    _command(study, "reopen", "study_setup:reopen", "take responses again", "name")


def _study_running(study: Any) -> None:
    _command(study, "invite", "raters:invite", "print a rater's personal link", "name", "rater")
    add = _command(study, "link", "raters:link", "print a link for Prolific or MTurk", "name")
    add("--revoke", action="store_true", help="instead, end the study links made so far")
    _command(study, "progress", "raters:progress", "show how far each rater is", "name")
    for name, summary in {
        "exclude": "drop a rater from the figures, and reopen their items",
        "admit": "pass a rater's qualification round, or let them back in",
        "screen-out": "fail a rater's qualification round",
        "revoke": "end all of a rater's links",
        "release": "let another browser take a worker id",
        "erase": "delete a rater who withdraws, and all their responses in every study",
    }.items():
        _command(study, name, f"raters:{name.replace('-', '_')}", summary, "name", "rater")
    _command(study, "message", "raters:message", "leave a rater a message", "name", "rater", "text")
    add = _command(
        study, "adjudicate", "reports:adjudicate", "list or settle disagreements", "name"
    )
    add("item", metavar="ITEM", nargs="?")
    add(
        "decision", metavar="DECISION", nargs="?", help="a label; sentences as 4,5 or none; or undo"
    )
    summary = "set a model's labels (a table of item, label) beside the raters'"
    _command(study, "add-model", "reports:add_model", summary, "name", "model", "file")
    add = _command(study, "report", "reports:report", "figures, tables and methods", "name")
    add("--to", metavar="FILE", type=Path, help="also write .html, .tex, .json, or .zip with CSV")


def _results(commands: Any) -> None:
    add = _command(
        commands, "agreement", "reports:agreement", "agreement in a file of ratings", "file"
    )
    add("--level", choices=("nominal", "ordinal", "interval"), default="nominal")
    add("--raters", metavar="NAME", nargs="+", default=[], help="only these raters, or columns")
    add("--order", metavar="LABEL", nargs="+", default=[], help="the labels, lowest first")
    add("--seed", type=int, default=0, help="default: 0")
    add = _command(commands, "export", "data:export", "write a dataset, a run or a study to a file")
    add("what", choices=("dataset", "run", "study", "items", "payments"))
    add("name", metavar="NAME")
    add("--to", metavar="FILE", type=Path, required=True, help=".jsonl or .csv; .json for DCQA")
    add("--events", action="store_true", help="add each pair's events; needs no model")
    _command(commands, "backup", "data:backup", "copy the database, while it is in use", "file")
