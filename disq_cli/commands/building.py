"""build squad, build eli5"""

from argparse import Namespace
from contextlib import closing

from db.workflows.data.pretraining import build_eli5, build_squad
from db.workflows.records import Dataset
from disq_cli.bars import Bars
from disq_cli.console import Output, owner
from disq_core.files.source import load_files


def squad(args: Namespace) -> Output:
    chains = load_files([args.chains]) if args.chains else ()
    return _built(build_squad(owner(args), args.dataset, args.name, chains, args.seed))


def eli5(args: Namespace) -> Output:
    with closing(Bars()) as bars:
        dataset = build_eli5(
            owner(args),
            load_files(args.files),
            args.passages,
            args.name,
            encoder=args.encoder,
            above=args.cosine,
            length=args.sentences,
            seed=args.seed,
            device=args.device,
            on_download=bars.download,
        )
    return _built(dataset)


def _built(dataset: Dataset) -> Output:
    record = {"name": dataset.title, "count": dataset.size, "notes": list(dataset.notes)}
    return Output(record, " ".join([f"Built {dataset.title}.", *dataset.notes]))
