"""train, build squad, build eli5"""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing

from disq_cli.console import Bars, Output, owner, queued, typed, warn
from disq_cli.options.command import spec_values
from disq_core.dcqa.finder.pretraining.chains import read_chains
from disq_core.dcqa.finder.pretraining.from_eli5 import build_from_eli5, read_explained
from disq_core.dcqa.finder.pretraining.from_squad import build_from_squad
from disq_core.dcqa.finder.recipe import Recipe
from disq_core.dcqa.finder.tables import finder_findings, finder_tables
from disq_core.dcqa.finder.training.data import HOLD_OUT
from disq_core.dcqa.material import FULL
from disq_core.errors import DisqError
from disq_core.files.source import load_files
from disq_core.report.table import counted
from disq_workflows.datasets import check_new_name, find_dataset, import_corpus, named_material
from disq_workflows.jobs.queue import start_run
from disq_workflows.jobs.training import TrainingSpec, remember_finder
from disq_workflows.records import Dataset


def train(args: Namespace) -> Output | None:
    if args.validation and args.hold_out is not None:
        raise DisqError("Give --validation or --hold-out, not both.")
    task = {"base": args.base, "condition": args.condition or FULL, "cut": args.cut}
    request = TrainingSpec(
        model=args.base,
        datasets=args.datasets,
        recipe=Recipe(**task, seed=args.seed, **spec_values(args, Recipe)),
        folder=args.to,
        validation=args.validation or (HOLD_OUT if args.hold_out is None else args.hold_out),
        tests=args.test,
        drop_overlap=args.drop_overlap,
        device=args.device,
    )
    user = owner(args)
    if args.background:
        run = start_run(user, find_dataset(user, args.datasets[0]), request)
        return Output({"run": run.id}, queued(run))
    # It takes no run's number, which scripts count on, and may be one of several processes.
    base, data = request.prepare(user)
    with closing(Bars()) as bars:

        def stepped(title: str, done: int, total: int, loss: float | None) -> None:
            bars.show(title, done, total, f"loss {loss:.2f}" if loss else "")

        base.download(bars.download)
        stage = request.train(base, data, stepped)
    if stage is None:
        return None
    remember_finder(user, args.to)
    warn(stage.warnings)
    record = stage.record()
    text = (
        f"Trained {args.to} on {counted(record['questions'], 'question')} in "
        f"{counted(record['articles'], 'article')}."
    )
    tables = finder_tables(stage.evaluation) if stage.evaluation and args.full else []
    if stage.evaluation:
        held = counted(len(record["validation_articles"]), "article")
        text += f" It was tried on {held} that it did not learn from. "
        text += finder_findings(stage.evaluation, "It")
    step = f"disq answer DATASET --model {typed(args.to, 'DIR')}"
    return Output(record, text, *tables, {step: "score it on other questions"})


def squad(args: Namespace) -> Output:
    user, files = owner(args), load_files([args.chains]) if args.chains else ()
    check_new_name(user, args.name)
    material = named_material(user, args.dataset)
    chains = read_chains(files, material.articles) if files else None
    return _built(import_corpus(user, args.name, build_from_squad(material, chains, args.seed)))


def eli5(args: Namespace) -> Output:
    user, files = owner(args), load_files(args.files)
    check_new_name(user, args.name)
    explained, articles = read_explained(files), named_material(user, args.passages).articles
    if not articles:
        raise DisqError(f"{args.passages} has no articles to search. Import some as plain text.")

    def cosines(texts: Sequence[str], others: Sequence[str]) -> list[float]:
        from disq_core.dcqa.finder.models.embedding import SentenceEncoder

        with closing(Bars()) as bars:
            return SentenceEncoder(args.encoder, args.device, bars.download).cosines(texts, others)

    how = {"above": args.cosine, "length": args.sentences, "seed": args.seed}
    return _built(
        import_corpus(user, args.name, build_from_eli5(explained, articles, cosines, **how))
    )


def _built(dataset: Dataset) -> Output:
    record = {"name": dataset.title, "count": dataset.size, "notes": list(dataset.notes)}
    step = {f"disq train {typed(dataset.title)} --base ID --to DIR": "pretrain a finder on it"}
    return Output(record, " ".join([f"Built {dataset.title}.", *dataset.notes]), step)
