"""Commands on the answer finder."""

from pathlib import Path
from typing import Any

from disq_cli.options.command import command, declare_model_options, declare_spec, group

_CUT_AT = 12
_DEVICE = "cuda, mps or cpu (default: the first of these that exists)"
_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def declare(commands: Any) -> None:
    _answer(commands)
    _train(commands)
    _build(commands)


def _task(add: Any) -> None:
    from disq_core.dcqa.material import CONDITIONS

    add("--condition", choices=CONDITIONS, help="the whole input (default), or an ablation")
    meaning = f"end articles at sentence N ({_CUT_AT} if left out); a later answer is no answer"
    add("--cut", metavar="N", type=int, nargs="?", const=_CUT_AT, help=meaning)
    add("--seed", type=int, default=0, help="default: 0")


def _answer_options(add: Any) -> None:
    _task(add)
    declare_model_options(add)


def _recipe_options(add: Any) -> None:
    from disq_core.dcqa.finder.recipe import Recipe

    declare_spec(add, Recipe)
    _task(add)


def _answer(commands: Any) -> None:
    summary = "find the sentences that answer anchor questions, and score them"
    add = command(commands, "answer", "answering:answer", summary, "dataset", later=_answer_options)
    kinds = "a trained folder, a reranker, a generative model, or next-sentence"
    add("--model", metavar="ID", help=f"{kinds} (default: one that needs no training)")
    add("--against", metavar="ID", nargs="+", action="extend", help="others, for a paired test")
    add("--ablations", action="store_true", help="run the paper's three ablations as well")
    add("--answerability", metavar="ID", help="another finder says whether there is an answer")
    add("--threshold", type=float, help="the confidence under which there is no answer")
    add("--tune-on", metavar="DATASET", help="take the threshold with the best F1 there")
    add("--classifier", metavar="ID", help="for question types (default: built-in rules)")
    add("--background", action="store_true", help="queue the runs for a worker, and return")


def _train(commands: Any) -> None:
    add = command(
        commands, "train", "training:train", "train an answer finder", later=_recipe_options
    )
    add("datasets", metavar="DATASET", nargs="+", help="several are mixed")
    add("--base", metavar="ID", required=True, help="an encoder, or an earlier stage's folder")
    add("--to", metavar="DIR", type=Path, required=True, help="a new folder, or one to resume")
    add("--validation", metavar="DATASET", help="to check on, and to tune the threshold on")
    add("--hold-out", metavar="SHARE", type=float, help="of the articles, instead (default: 0.1)")
    add("--test", metavar="DATASET", nargs="+", action="extend", help="refuse their articles")
    add("--drop-overlap", action="store_true", help="leave such articles out, and train on")
    add("--device", help=_DEVICE)
    add("--background", action="store_true", help="queue the training for a worker, and return")


def _build(commands: Any) -> None:
    summary = "make a dataset of synthetic questions, to pretrain a finder on"
    builders = group(commands.add_parser("build", help=summary, description=summary))
    summary = "from imported SQuAD: questions that lean on a highlighted mention"
    squad = command(builders, "squad", "training:squad", summary, "dataset")
    squad("--chains", metavar="FILE", type=Path, help="AllenNLP's or fastcoref's clusters")
    summary = "from questions with written answers: the best sentence of your passages"
    eli5 = command(builders, "eli5", "training:eli5", summary)
    eli5("files", metavar="FILE", nargs="+", type=Path, help="the questions, as JSON Lines")
    eli5("--passages", metavar="DATASET", required=True, help="imported articles to search")
    eli5("--encoder", metavar="ID", default=_ENCODER, help=f"default: {_ENCODER}")
    eli5("--cosine", type=float, default=0.55, help="keep sentences above it (default: 0.55)")
    eli5("--sentences", metavar="N", type=int, default=20, help="in an article (default: 20)")
    eli5("--device", help=_DEVICE)
    for add in (squad, eli5):
        add("--name", required=True, help="the new dataset's name")
        add("--seed", type=int, default=0, help="default: 0")
