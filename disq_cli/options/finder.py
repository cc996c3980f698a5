"""Commands on the answer finder."""

from typing import Any

from disq_cli.options.command import (
    DATASET_HELP,
    DEVICE_HELP,
    SEED_HELP,
    command,
    declare_spec,
    group,
)

_CUT_AT = 12
_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def declare(commands: Any) -> None:
    _answer(commands)
    _train(commands)
    _build(commands)


def _task(add: Any) -> None:
    from disq_core.dcqa.material import CONDITIONS

    add(
        "--condition",
        "hide the context, the anchor or both from the finder (default: full, which hides nothing)",
        choices=CONDITIONS,
    )
    meaning = (
        f"end articles at sentence N ({_CUT_AT} if left out), and count a later answer as none"
    )
    add("--cut N", meaning, nargs="?", const=_CUT_AT)
    add("--seed SEED", SEED_HELP, default=0)


def _answer_options(add: Any) -> None:
    from disq_core.models.spec import ModelSpec

    _task(add)
    declare_spec(add, ModelSpec)


def _recipe_options(add: Any) -> None:
    from disq_core.dcqa.finder.recipe import Recipe

    declare_spec(add, Recipe)
    _task(add)


def _answer(commands: Any) -> None:
    summary = "find the sentences that answer anchor questions, and score them"
    add = command(
        commands,
        "answering",
        "answer",
        summary,
        dataset=DATASET_HELP,
        full=True,
        later=_answer_options,
    )
    kinds = "the finder: a trained folder, a reranker, a generative model, or next-sentence"
    add("--model ID", f"{kinds} (default: one that needs no training)")
    add("--against ID...", "also run these finders, and test the differences")
    add(
        "--ablations",
        "also run with the context, the anchor and both hidden, as the DCQA paper does",
    )
    add("--answerability ID", "let this other finder say whether a question has an answer")
    add("--threshold THRESHOLD", "say that there is no answer when the confidence is under this")
    add("--tune-on DATASET", "choose the threshold that has the best F1 on this other dataset")
    add(
        "--classifier ID",
        "sort the questions into types with this classifier (default: built-in rules)",
    )
    add("--background", "queue the runs for a worker, and return")


def _train(commands: Any) -> None:
    add = command(
        commands,
        "training",
        "train",
        "train a model to find the sentence that answers a question",
        full=True,
        later=_recipe_options,
    )
    add("datasets DATASET...", "the datasets to learn from, which are mixed")
    add(
        "--base ID",
        "start from this encoder, or from the folder of an earlier training",
        required=True,
    )
    add(
        "--to DIR",
        "save the finder in this new folder, or resume the training in it",
        required=True,
    )
    add("--validation DATASET", "check the finder and tune its threshold on this dataset")
    add(
        "--hold-out SHARE",
        "without --validation, keep this share of the articles for that (default: 0.1)",
        type=float,
    )
    add("--test DATASET...", "refuse to train on any article of these test datasets")
    add("--drop-overlap", "leave the articles of the test datasets out, where it would refuse them")
    add("--device DEVICE", DEVICE_HELP)
    add("--background", "queue the training for a worker, and return")


def _build(commands: Any) -> None:
    summary = "make a dataset of synthetic questions, to pretrain a finder on"
    builders = group(commands.add_parser("build", help=summary, description=summary))
    summary = "rewrite SQuAD's questions so that they lean on an earlier sentence"
    squad = command(builders, "training", "squad", summary, dataset="an imported SQuAD dataset")
    squad(
        "--chains FILE", "take the coreference clusters from this output of AllenNLP or fastcoref"
    )
    summary = "pair each question with the sentence that is most like its written answer"
    eli5 = command(builders, "training", "eli5", summary)
    eli5("files FILE...", "the questions, as JSON Lines")
    eli5("--passages DATASET", "search the articles of this dataset for the answers", required=True)
    eli5(
        "--encoder ID",
        f"compare texts with this sentence encoder (default: {_ENCODER})",
        default=_ENCODER,
    )
    eli5(
        "--cosine COSINE",
        "keep a sentence whose similarity to the written answer is above this (default: 0.55)",
        default=0.55,
    )
    eli5("--sentences N", "give each new article this many sentences (default: 20)", default=20)
    eli5("--device DEVICE", DEVICE_HELP)
    for add in (squad, eli5):
        add("--name NAME", "the new dataset's name", required=True)
        add("--seed SEED", SEED_HELP, default=0)
