"""Commands on human studies."""

from functools import partial
from typing import Any

from disq_cli.options.command import SEED_HELP, command, declare_spec, group
from disq_cli.options.data import ENCODING_HELP, YES_HELP, declare_columns

_STUDY, _RATER = "the study's name", "the rater's name or pseudonym"
_EPSILON = "how much better than a model a rater may be, for the model still to replace them"


def declare(commands: Any) -> None:
    study = group(commands.add_parser("study", help="set up, run and report a human study"))
    _study_setup(study)
    _study_running(study)
    reports = partial(command, commands, "reports", full=True)
    add = reports(
        "agreement",
        "measure how far raters agree, in a file of ratings made elsewhere",
        file="a table of ratings, or a labelling tool's export",
    )
    add(
        "--level",
        "whether labels only differ (nominal, the default), have an order, or are numbers",
        choices=("nominal", "ordinal", "interval"),
        default="nominal",
    )
    add("--raters NAME...", "use only these raters, or these columns of ratings")
    add(
        "--layout",
        "say whether a row is a rating (long), an item (wide), a rater, or an item's counts",
        choices=("long", "wide", "raters-in-rows", "counts"),
    )
    declare_columns(add, "item=Question")
    add("--ratings HEADER...", "read the ratings from these columns")
    add("--ignore HEADER...", "read no ratings from these columns")
    add("--no-header", "read the first row as ratings, as the table has no header")
    add("--encoding NAME", ENCODING_HELP)
    add("--order LABEL...", "list all the labels, from the lowest to the highest")
    add("--seed SEED", SEED_HELP, default=0)
    add(
        "--models FILE", "test whether the models whose labels are in this file may replace a rater"
    )
    add("--epsilon E", f"{_EPSILON} (default: 0.1)")
    summary = "compute a report's figures again from its zip"
    reports("reproduce", summary, file="the zip that `disq study report --to` wrote")


def _study_setup(study: Any) -> None:
    setup = partial(command, study, "study_setup")
    add = setup(
        "create",
        "draw a sample and open a study",
        name="the new study's name, which raters see",
        later=_kinds,
    )
    add("--run RUN...", "draw a label study's items from these runs")
    add("--items FILE", "draw a label study's items from this file of questions and answers")
    add("--dataset DATASET", "draw the items of any other kind from these articles or questions")
    add(
        "--study STUDY",
        "draw from this ask study, or copy the settings of this study of the same kind",
    )
    add("--leave-out STUDY...", "draw no item that these earlier studies had")
    add("--instructions FILE", "show raters this text in place of the standard instructions")
    add("--labels LABEL...", 'use 2 to 9 labels of your own, each written as "Name [key]: meaning"')
    add(
        "--follow-up TEXT",
        'ask a second question after one label, as in "Incorrect: wrong relation, fragment"',
    )
    add("--consent FILE", "have raters agree to this text first")
    add(
        "--gold FILE",
        "test the raters on the labelled questions and answers in this file",
        dest="gold_file",
    )
    add("--gold-study STUDY", "test the raters on the items that this earlier study settled")
    add("--qualification N", "have each rater qualify on this many gold items first", default=0)
    add(
        "--pass-mark SHARE",
        "the share of those to get right (default: 0.8), or `owner` to pass raters yourself",
    )
    add("--attention N", "hide this many gold items among the rest, to check attention", default=0)
    add(
        "--qualification-article ID",
        "in an ask study, have raters do this article first, for you to pass them",
    )
    add("--dry-run", "open nothing, and only show how wide the intervals would be")
    setup("list", "list the studies", function="listing", full=True)
    setup("close", "close a study, so that it takes no more responses", name=_STUDY)
    setup("reopen", "let a closed study take responses again", name=_STUDY)


def _kinds(add: Any) -> None:
    from disq_core.studies.registry import KINDS
    from disq_core.studies.spec import StudySpec

    add(
        "--kind",
        "whether raters label answers, ask questions, rate their similarity, or answer them",
        required=True,
        choices=KINDS,
    )
    declare_spec(add, StudySpec, owners=KINDS.values())


def _study_running(study: Any) -> None:
    raters, judges, reports = (
        partial(command, study, module, name=_STUDY) for module in ("raters", "judges", "reports")
    )
    on_rater = partial(raters, rater=_RATER)
    raters("invite", "print a rater's personal link", rater="the rater's name, which only you see")
    add = raters("link", "print a link for Prolific or MTurk")
    add("--revoke", "end the study links made so far, and make no new one")
    raters("progress", "show how far each rater is", full=True)
    for name, summary in {
        "exclude": "drop a rater from the figures, and reopen their items",
        "admit": "pass a rater's qualification round, or let them back in",
        "screen-out": "fail a rater's qualification round",
        "revoke": "end all of a rater's links",
        "release": "let a crowd worker go on in another browser",
    }.items():
        on_rater(name, summary)
    summary = "delete a rater who withdraws, and all their responses in every study"
    add = on_rater("erase", summary)
    add("--yes", YES_HELP)
    on_rater("message", "leave a rater a message", text="what they read above their task")
    add = reports("adjudicate", "list the items on which raters differ, or settle one", full=True)
    add("item ITEM", "the item to settle, as the list names it", nargs="?")
    add(
        "decision DECISION",
        'a label such as Correct or "Incorrect: fragment", a rating, sentences as 4,5 or '
        "none, or undo",
        nargs="?",
    )
    summary = "add the labels that a model gave elsewhere, to set them beside the raters'"
    add = judges(
        "add-model",
        summary,
        model="the model's name",
        file="a table with the columns item and label",
    )
    add("--replace", "first discard all of its earlier labels")
    summary = "delete a model's labels, and its runs as a judge"
    add = judges("remove-model", summary, model="the model's name")
    add("--yes", YES_HELP)
    add = judges("judge", "let a model label the items", later=_judge_options)
    add("--model ID", "the judge, which is a generative or an NLI model", required=True)
    add("--all", "also label every link that the sample was drawn from")
    add("--epsilon E", f"{_EPSILON}, from now on")
    add("--background", "queue the run for a worker, and return")
    add = judges("items", "list the labelled items", full=True)
    add("--differ JUDGE", "list only the items on which this model and the raters differ")
    add = on_rater("mark-model", "say that a rater is a model")
    add("--undo", "mark them as a person again")
    summary = "make the final labels gold, on which every run of the dataset is scored"
    add = reports("gold", summary)
    add("--undo", "take this study's gold back")
    add = reports("report", "say what a study found", full=True)
    add("--to FILE", "also write it as .html, .tex, .json, or a .zip with every table and response")
    add("--epsilon E", f"{_EPSILON} (default: the study's, or 0.1)")


def _judge_options(add: Any) -> None:
    from disq_core.models.spec import ModelSpec

    declare_spec(add, ModelSpec, without=["limit"])
