"""train"""

from argparse import Namespace
from contextlib import closing
from dataclasses import fields

from db.workflows.jobs.training import AFTER, BEFORE, train_finder
from disq_cli.bars import Bars
from disq_cli.console import Output, owner, tables_text, warn
from disq_core.dcqa.finder.baseline import NEXT_SENTENCE
from disq_core.dcqa.finder.recipe import Recipe
from disq_core.dcqa.finder.tables import finder_tables
from disq_core.dcqa.finder.training.data import HOLD_OUT
from disq_core.dcqa.finder.training.splits import articles_of
from disq_core.errors import DisqError
from disq_core.report.plain import plain
from disq_core.report.words import counted


def train(args: Namespace) -> Output | None:
    if args.validation and args.hold_out is not None:
        raise DisqError("Give --validation or --hold-out, not both.")
    given = {field.name: getattr(args, field.name) for field in fields(Recipe)}
    recipe = Recipe(**{name: value for name, value in given.items() if value is not None})
    with closing(Bars()) as bars:

        def stepped(title: str, done: int, total: int, loss: float | None) -> None:
            bars.show(title, done, total, f"loss {loss:.2f}" if loss else "")

        stage = train_finder(
            owner(args),
            args.datasets,
            recipe,
            args.to,
            validation=args.validation or (HOLD_OUT if args.hold_out is None else args.hold_out),
            tests=args.test or (),
            drop_overlap=args.drop_overlap,
            device=args.device,
            on_download=bars.download,
            on_step=stepped,
        )
    if stage is None:
        return None
    data, evaluation = stage.data, stage.evaluation
    warn(data.notes)
    if stage.card.threshold is not None:
        warn(["The threshold was tuned on these questions, so their F1 is too high for a paper."])
    elif recipe.unanswerable or recipe.cut:
        warn(
            ["No threshold was tuned: that takes validation questions with and without an answer."]
        )
    learnt, held = articles_of(data.training), articles_of(data.validation)
    record = {
        "folder": str(args.to),
        "questions": len(data.training),
        "articles": len(learnt),
        "validation_articles": [article.id for article in held],
        "threshold": stage.card.threshold,
        "stages": list(stage.card.stages),
    }
    text = (
        f"Trained {args.to} on {counted(len(data.training), 'question')} in "
        f"{counted(len(learnt), 'article')}. Use it with `disq answer DATASET --model {args.to}`."
    )
    if evaluation is None:
        return Output(record, text)
    keys = {"accuracy": AFTER, "before": BEFORE, "baseline": NEXT_SENTENCE}
    record |= {key: plain(evaluation.systems[name].accuracy) for key, name in keys.items()}
    text += f"\nOn {counted(len(held), 'article')} that it did not learn from:"
    return Output(record | plain(evaluation), f"{text}\n\n{tables_text(finder_tables(evaluation))}")
