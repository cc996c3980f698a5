"""Commands on human studies."""

from pathlib import Path
from typing import Any

from disq_cli.options.command import command, declare_model_options, declare_spec, group
from disq_cli.options.data import ENCODING_HELP, YES_HELP

_EPSILON = "the lead that a rater may have over a model that replaces them"


def declare(commands: Any) -> None:
    study = group(commands.add_parser("study", help="set up, run and report a human study"))
    _study_setup(study)
    _study_running(study)
    add = command(
        commands, "agreement", "reports:agreement", "agreement in a file of ratings", "file"
    )
    add("--level", choices=("nominal", "ordinal", "interval"), default="nominal")
    add("--raters", metavar="NAME", nargs="+", default=[], help="only these raters, or columns")
    add("--layout", choices=("long", "wide", "raters-in-rows", "counts"), help="what a row is")
    add("--column", metavar="FIELD=HEADER", action="append", default=[], help="maps a column")
    add("--ratings", metavar="HEADER", nargs="+", default=[], help="the columns with ratings")
    add("--ignore", metavar="HEADER", nargs="+", default=[], help="columns with no ratings")
    add("--no-header", action="store_true", help="the first row holds ratings")
    add("--encoding", metavar="NAME", help=ENCODING_HELP)
    add("--order", metavar="LABEL", nargs="+", default=[], help="the labels, lowest first")
    add("--seed", type=int, default=0, help="default: 0")
    add("--models", metavar="FILE", type=Path, help="models' labels, to test as replacements")
    add("--epsilon", metavar="E", type=float, help=f"{_EPSILON} (default: 0.1)")
    summary = "compute a report's figures again from its zip"
    command(commands, "reproduce", "reports:reproduce", summary, "file")


def _study_setup(study: Any) -> None:
    add = command(
        study,
        "create",
        "study_setup:create",
        "draw a sample and open a study",
        "name",
        later=_kinds,
    )
    add("--run", nargs="+", action="extend", help="label: draw from these runs")
    add("--items", metavar="FILE", type=Path, help="label: draw from a file of Q&A pairs")
    add("--dataset", help="the other kinds: draw from these articles or questions")
    add("--study", help="an ask study to draw from, or a study to clone without its items")
    add("--leave-out", metavar="STUDY", nargs="+", default=[], help="draw none of their items")
    add("--instructions", metavar="FILE", type=Path, help="replaces the standard instructions")
    add("--labels", metavar="LABEL", nargs="+", help='2 to 9 of your own, as "Name [key]: meaning"')
    add("--follow-up", metavar="TEXT", help='as "Incorrect: wrong relation, fragment"')
    add("--consent", metavar="FILE", type=Path, help="text that raters must agree to")
    add(
        "--gold",
        dest="gold_file",
        metavar="FILE",
        type=Path,
        help="labelled Q&A pairs to test the raters with",
    )
    add("--gold-study", metavar="STUDY", help="or: the items that this study settled")
    add("--qualification", metavar="N", type=int, default=0, help="gold items to qualify on")
    add("--pass-mark", metavar="SHARE", help="share to get right (default: 0.8), or `owner`")
    add("--attention", metavar="N", type=int, default=0, help="gold items to hide among the rest")
    add("--qualification-article", metavar="ID", help="ask: raters do it first, and you pass them")
    add("--dry-run", action="store_true", help="only show how wide the intervals will be")
    command(study, "list", "study_setup:listing", "list the studies")
    command(study, "close", "study_setup:close", "take no more responses", "name")
    command(study, "reopen", "study_setup:reopen", "take responses again", "name")


def _kinds(add: Any) -> None:
    from disq_core.studies.registry import KINDS
    from disq_core.studies.spec import StudySpec

    add("--kind", required=True, choices=KINDS)
    declare_spec(add, StudySpec, owners=KINDS.values())


def _study_running(study: Any) -> None:
    command(study, "invite", "raters:invite", "print a rater's personal link", "name", "rater")
    add = command(study, "link", "raters:link", "print a link for Prolific or MTurk", "name")
    add("--revoke", action="store_true", help="instead, end the study links made so far")
    command(study, "progress", "raters:progress", "show how far each rater is", "name")
    for name, summary in {
        "exclude": "drop a rater from the figures, and reopen their items",
        "admit": "pass a rater's qualification round, or let them back in",
        "screen-out": "fail a rater's qualification round",
        "revoke": "end all of a rater's links",
        "release": "let another browser take a worker id",
    }.items():
        command(study, name, f"raters:{name.replace('-', '_')}", summary, "name", "rater")
    summary = "delete a rater who withdraws, and all their responses in every study"
    add = command(study, "erase", "raters:erase", summary, "name", "rater")
    add("--yes", action="store_true", help=YES_HELP)
    command(study, "message", "raters:message", "leave a rater a message", "name", "rater", "text")
    add = command(study, "adjudicate", "reports:adjudicate", "list or settle disagreements", "name")
    add("item", metavar="ITEM", nargs="?")
    add(
        "decision",
        metavar="DECISION",
        nargs="?",
        help="a label or rating; sentences as 4,5 or none; undo",
    )
    summary = "set a model's labels (a table of item, label) beside the raters'"
    add = command(study, "add-model", "judges:add_model", summary, "name", "model", "file")
    add("--replace", action="store_true", help="first discard all of its earlier labels")
    summary = "delete a model's labels, and its runs as a judge"
    add = command(study, "remove-model", "judges:remove_model", summary, "name", "model")
    add("--yes", action="store_true", help=YES_HELP)
    add = command(
        study,
        "judge",
        "judges:judge",
        "let a model label the items",
        "name",
        later=lambda add: declare_model_options(add, "limit"),
    )
    add("--model", metavar="ID", required=True, help="a generative or NLI model")
    add("--all", action="store_true", help="also every link that the sample was drawn from")
    add("--epsilon", metavar="E", type=float, help=f"{_EPSILON}, from now on")
    add("--background", action="store_true", help="queue the run for a worker, and return")
    add = command(study, "items", "judges:items", "list the labelled items", "name")
    add("--differ", metavar="JUDGE", help="only those on which this model and the raters differ")
    add = command(
        study, "mark-model", "raters:mark_model", "say that a rater is a model", "name", "rater"
    )
    add("--undo", action="store_true", help="they are a person after all")
    summary = "make the final labels gold, on which every run of the dataset is scored"
    add = command(study, "gold", "reports:gold", summary, "name")
    add("--undo", action="store_true", help="take this study's gold back")
    add = command(study, "report", "reports:report", "figures, tables and methods", "name")
    add("--to", metavar="FILE", type=Path, help="also write .html, .tex, .json, or .zip with CSV")
    add("--epsilon", metavar="E", type=float, help=f"{_EPSILON} (default: the study's, or 0.1)")
