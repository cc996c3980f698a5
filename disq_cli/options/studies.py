"""Commands on human studies."""

from pathlib import Path
from typing import Any

from disq_cli.options.command import (
    SEED_HELP,
    command,
    declare_model_options,
    declare_spec,
    group,
)
from disq_cli.options.data import ENCODING_HELP, YES_HELP

_STUDY, _RATER = "the study's name", "the rater's name or pseudonym"
_EPSILON = "how much better than a model a rater may be, for the model still to replace them"


def declare(commands: Any) -> None:
    study = group(commands.add_parser("study", help="set up, run and report a human study"))
    _study_setup(study)
    _study_running(study)
    add = command(
        commands,
        "agreement",
        "reports:agreement",
        "measure how far raters agree, in a file of ratings made elsewhere",
        file="a table of ratings, or a labelling tool's export",
        full=True,
    )
    add(
        "--level",
        choices=("nominal", "ordinal", "interval"),
        default="nominal",
        help="whether labels only differ (nominal, the default), have an order, or are numbers",
    )
    add(
        "--raters",
        metavar="NAME",
        nargs="+",
        default=[],
        help="use only these raters, or these columns of ratings",
    )
    add(
        "--layout",
        choices=("long", "wide", "raters-in-rows", "counts"),
        help="say whether a row is a rating (long), an item (wide), a rater, or an item's counts",
    )
    add(
        "--column",
        metavar="FIELD=HEADER",
        action="append",
        default=[],
        help="read a field from the column with this header, as in item=Question",
    )
    add(
        "--ratings",
        metavar="HEADER",
        nargs="+",
        default=[],
        help="read the ratings from these columns",
    )
    add(
        "--ignore",
        metavar="HEADER",
        nargs="+",
        default=[],
        help="read no ratings from these columns",
    )
    add(
        "--no-header",
        action="store_true",
        help="read the first row as ratings, as the table has no header",
    )
    add("--encoding", metavar="NAME", help=ENCODING_HELP)
    add(
        "--order",
        metavar="LABEL",
        nargs="+",
        default=[],
        help="list all the labels, from the lowest to the highest",
    )
    add("--seed", type=int, default=0, help=SEED_HELP)
    add(
        "--models",
        metavar="FILE",
        type=Path,
        help="test whether the models whose labels are in this file may replace a rater",
    )
    add("--epsilon", metavar="E", type=float, help=f"{_EPSILON} (default: 0.1)")
    summary = "compute a report's figures again from its zip"
    command(
        commands,
        "reproduce",
        "reports:reproduce",
        summary,
        file="the zip that `disq study report --to` wrote",
        full=True,
    )


def _study_setup(study: Any) -> None:
    add = command(
        study,
        "create",
        "study_setup:create",
        "draw a sample and open a study",
        name="the new study's name, which raters see",
        later=_kinds,
    )
    add("--run", nargs="+", action="extend", help="draw a label study's items from these runs")
    add(
        "--items",
        metavar="FILE",
        type=Path,
        help="draw a label study's items from this file of questions and answers",
    )
    add("--dataset", help="draw the items of any other kind from these articles or questions")
    add(
        "--study",
        help="draw from this ask study, or copy the settings of this study of the same kind",
    )
    add(
        "--leave-out",
        metavar="STUDY",
        nargs="+",
        default=[],
        help="draw no item that these earlier studies had",
    )
    add(
        "--instructions",
        metavar="FILE",
        type=Path,
        help="show raters this text in place of the standard instructions",
    )
    add(
        "--labels",
        metavar="LABEL",
        nargs="+",
        help='use 2 to 9 labels of your own, each written as "Name [key]: meaning"',
    )
    add(
        "--follow-up",
        metavar="TEXT",
        help='ask a second question after one label, as in "Incorrect: wrong relation, fragment"',
    )
    add("--consent", metavar="FILE", type=Path, help="have raters agree to this text first")
    add(
        "--gold",
        dest="gold_file",
        metavar="FILE",
        type=Path,
        help="test the raters on the labelled questions and answers in this file",
    )
    add(
        "--gold-study",
        metavar="STUDY",
        help="test the raters on the items that this earlier study settled",
    )
    add(
        "--qualification",
        metavar="N",
        type=int,
        default=0,
        help="have each rater qualify on this many gold items first",
    )
    add(
        "--pass-mark",
        metavar="SHARE",
        help="the share of those to get right (default: 0.8), or `owner` to pass raters yourself",
    )
    add(
        "--attention",
        metavar="N",
        type=int,
        default=0,
        help="hide this many gold items among the rest, to check attention",
    )
    add(
        "--qualification-article",
        metavar="ID",
        help="in an ask study, have raters do this article first, for you to pass them",
    )
    add(
        "--dry-run",
        action="store_true",
        help="open nothing, and only show how wide the intervals would be",
    )
    command(study, "list", "study_setup:listing", "list the studies", full=True)
    command(
        study,
        "close",
        "study_setup:close",
        "close a study, so that it takes no more responses",
        name=_STUDY,
    )
    command(
        study,
        "reopen",
        "study_setup:reopen",
        "let a closed study take responses again",
        name=_STUDY,
    )


def _kinds(add: Any) -> None:
    from disq_core.studies.registry import KINDS
    from disq_core.studies.spec import StudySpec

    add(
        "--kind",
        required=True,
        choices=KINDS,
        help="whether raters label answers, ask questions, rate their similarity, or answer them",
    )
    declare_spec(add, StudySpec, owners=KINDS.values())


def _study_running(study: Any) -> None:
    command(
        study,
        "invite",
        "raters:invite",
        "print a rater's personal link",
        name=_STUDY,
        rater="the rater's name, which only you see",
    )
    add = command(study, "link", "raters:link", "print a link for Prolific or MTurk", name=_STUDY)
    add(
        "--revoke", action="store_true", help="end the study links made so far, and make no new one"
    )
    command(
        study, "progress", "raters:progress", "show how far each rater is", name=_STUDY, full=True
    )
    for name, summary in {
        "exclude": "drop a rater from the figures, and reopen their items",
        "admit": "pass a rater's qualification round, or let them back in",
        "screen-out": "fail a rater's qualification round",
        "revoke": "end all of a rater's links",
        "release": "let a crowd worker go on in another browser",
    }.items():
        command(study, name, f"raters:{name.replace('-', '_')}", summary, name=_STUDY, rater=_RATER)
    summary = "delete a rater who withdraws, and all their responses in every study"
    add = command(study, "erase", "raters:erase", summary, name=_STUDY, rater=_RATER)
    add("--yes", action="store_true", help=YES_HELP)
    command(
        study,
        "message",
        "raters:message",
        "leave a rater a message",
        name=_STUDY,
        rater=_RATER,
        text="what they read above their task",
    )
    add = command(
        study,
        "adjudicate",
        "reports:adjudicate",
        "list the items on which raters differ, or settle one",
        name=_STUDY,
        full=True,
    )
    add("item", metavar="ITEM", nargs="?", help="the item to settle, as the list names it")
    add(
        "decision",
        metavar="DECISION",
        nargs="?",
        help='a label such as Correct or "Incorrect: fragment", a rating, sentences as 4,5 or '
        "none, or undo",
    )
    summary = "add the labels that a model gave elsewhere, to set them beside the raters'"
    add = command(
        study,
        "add-model",
        "judges:add_model",
        summary,
        name=_STUDY,
        model="the model's name",
        file="a table with the columns item and label",
    )
    add("--replace", action="store_true", help="first discard all of its earlier labels")
    summary = "delete a model's labels, and its runs as a judge"
    add = command(
        study, "remove-model", "judges:remove_model", summary, name=_STUDY, model="the model's name"
    )
    add("--yes", action="store_true", help=YES_HELP)
    add = command(
        study,
        "judge",
        "judges:judge",
        "let a model label the items",
        name=_STUDY,
        later=lambda add: declare_model_options(add, "limit"),
    )
    add(
        "--model",
        metavar="ID",
        required=True,
        help="the judge, which is a generative or an NLI model",
    )
    add("--all", action="store_true", help="also label every link that the sample was drawn from")
    add("--epsilon", metavar="E", type=float, help=f"{_EPSILON}, from now on")
    add("--background", action="store_true", help="queue the run for a worker, and return")
    add = command(study, "items", "judges:items", "list the labelled items", name=_STUDY, full=True)
    add(
        "--differ",
        metavar="JUDGE",
        help="list only the items on which this model and the raters differ",
    )
    add = command(
        study,
        "mark-model",
        "raters:mark_model",
        "say that a rater is a model",
        name=_STUDY,
        rater=_RATER,
    )
    add("--undo", action="store_true", help="mark them as a person again")
    summary = "make the final labels gold, on which every run of the dataset is scored"
    add = command(study, "gold", "reports:gold", summary, name=_STUDY)
    add("--undo", action="store_true", help="take this study's gold back")
    add = command(
        study, "report", "reports:report", "say what a study found", name=_STUDY, full=True
    )
    add(
        "--to",
        metavar="FILE",
        type=Path,
        help="also write it as .html, .tex, .json, or a .zip with every table and response",
    )
    add("--epsilon", metavar="E", type=float, help=f"{_EPSILON} (default: the study's, or 0.1)")
