"""import, datasets, stats, delete, export, backup, types, split"""

from argparse import Namespace
from pathlib import Path

from disq_cli.console import (
    Output,
    confirm,
    mapped_columns,
    one_file,
    owner,
    screenful,
    typed,
    warn,
)
from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.formats.text import is_numbered, read_article
from disq_core.corpus.importing import read_corpus
from disq_core.dcqa.profile import type_profile
from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.files.source import SourceFile, find_files, load_files
from disq_core.folders import atomic_write
from disq_core.models.loading import MASKED_MODEL
from disq_core.probes.exported import ExportedRun, read_runs
from disq_core.report.plain import plain
from disq_core.report.table import Cell, Share, Table, cell_text, counted
from disq_workflows import access
from disq_workflows.datasets import (
    dataset_material,
    dataset_stats,
    find_dataset,
    fix_split,
    import_corpus,
    list_datasets,
)
from disq_workflows.exports import find_export, threshold_for
from disq_workflows.jobs.queue import delete_run, find_job
from disq_workflows.jobs.registry import JOBS
from disq_workflows.records import QUESTIONS, Dataset, Study
from disq_workflows.runs.importing import import_runs
from disq_workflows.runs.listing import list_runs
from disq_workflows.studies.exports import unsettled_note
from disq_workflows.studies.picks import delete_dataset
from disq_workflows.studies.setup import delete_study, find_study


def import_files(args: Namespace) -> Output:
    def companions(path: Path | None) -> tuple[SourceFile, ...]:
        return load_files([path], args.encoding) if path else ()

    options = ReadOptions(
        format=args.format,
        columns=mapped_columns(args.column),
        articles=companions(args.articles),
        raw=companions(args.raw),
        srl=companions(args.srl),
        skip_invalid=args.skip_invalid,
    )
    user = owner(args)
    files = find_files(args.files)
    if exported := read_runs(files):
        return _import_runs(user, args.name, exported)
    corpus = read_corpus([file.read(args.encoding) for file in files], options)
    dataset = import_corpus(user, args.name, corpus)
    warn([*corpus.notes, *(f"Skipped: {message}" for message in corpus.skipped)])
    what = counted(dataset.size, "pair" if corpus.pairs else "question")
    what += f" and {counted(len(corpus.articles), 'article')}" if corpus.articles else ""
    return Output(
        {"name": dataset.title, "kind": dataset.kind, "format": dataset.format}
        | {"count": dataset.size, "skipped": dataset_stats(user, dataset).skipped},
        f"Imported {what} ({dataset.format}) as {dataset.title}.",
        _next(dataset),
    )


def _next(dataset: Dataset) -> dict[str, str]:
    name = typed(dataset.title, "DATASET")
    if dataset.kind == QUESTIONS:
        return {f"disq answer {name}": "let a model find each question's answer"}
    return {f"disq probe {name} --model {MASKED_MODEL}": "let a model answer on its pairs"}


def _import_runs(user: access.User, name: str, exported: list[ExportedRun]) -> Output:
    dataset, runs = import_runs(user, name, exported)
    warn([warning for run in runs for warning in run.warnings])
    record = {"name": dataset.title, "kind": dataset.kind, "format": dataset.format}
    ids = [run.id for run in runs]
    return Output(
        record | {"count": dataset.size, "skipped": dataset.skipped, "run": ids[0], "runs": ids},
        "\n".join(
            f"Imported run {run.id}: {run.model} on {counted(run.done, 'pair')} of {dataset.title}."
            for run in runs
        ),
        {f"disq summary {ids[0]}": "what the run found"},
    )


def datasets(args: Namespace) -> Output:
    rows: list[list[Cell]] = [
        [d.title, d.kind, d.format, d.size] for d in list_datasets(owner(args))
    ]
    keys = ("name", "kind", "format", "count")
    table = Table(columns=[key.capitalize() for key in keys], rows=rows)
    records = [dict(zip(keys, row, strict=True)) for row in rows]
    if not rows:
        step = {"disq import FILE --name NAME": "import sentence pairs or articles"}
        return Output(records, "There is no dataset yet.", step)
    return Output(records, screenful(table, args), {"disq stats NAME": "what a dataset holds"})


def stats(args: Namespace) -> Output:
    user = owner(args)
    dataset = find_dataset(user, args.dataset)
    counts = dataset_stats(user, dataset)
    lead = f"{counts.name} has {counts.count:,} {counts.kind}, and {counts.skipped:,} were skipped."
    if counts.answerable is not None:
        articles = counted(counts.articles or 0, "article")
        lead += f" {counts.answerable:,} have an answer. It holds the text of {articles}."
    distances = Table(
        columns=["Sentences from anchor to answer", "Questions"],
        rows=[[band, f"{share:.1f}%"] for band, share in (counts.distance or {}).items()],
    )
    senses = Table(columns=["Sense", "Pairs"], rows=list((counts.senses or {}).items()))
    return Output(plain(counts), lead, distances, screenful(senses, args), _next(dataset))


def delete(args: Namespace) -> Output:
    user = owner(args)
    if args.what == "run":
        run = find_job(user, args.name)
        what = f"run {run.id}, of {run.model} on {run.dataset}"
        confirm(args, f"This deletes {what}. {JOBS[run.job].on_delete}")
        delete_run(user, run)
    elif args.what == "study":
        study = find_study(user, args.name)
        what = f"the study {study.name}"
        confirm(args, f"This deletes {what}, with its items and its judges' labels.")
        delete_study(user, study)
    else:
        dataset = find_dataset(user, args.name)
        what = f"the dataset {dataset.title}"
        runs = counted(sum(run.dataset_id == dataset.id for run in list_runs(user, None)), "run")
        confirm(args, f"This deletes {what} and its {runs}. Studies keep their copies.")
        delete_dataset(user, dataset)
    return Output({"deleted": args.name}, f"Deleted {what}.")


def export(args: Namespace) -> Output:
    user = owner(args)
    if args.events and args.what != "dataset":
        raise DisqError("--events is for a dataset; a run's export always has the events.")
    ending = args.to.suffix.lower()
    chosen = find_export("dataset --events" if args.events else args.what, ending)
    subject = chosen.find(user, args.name)
    options = (
        {} if args.threshold is None else {"threshold": threshold_for(subject, args.threshold)}
    )
    with atomic_write(args.to) as path, path.open("wb") as out:
        chosen.write(user, subject, ending, out, **options)
    if isinstance(subject, Study) and ending == ".json" and (note := unsettled_note(user, subject)):
        warn([note])
    return Output({"file": str(args.to)}, f"Wrote {args.to}.")


def backup(args: Namespace) -> Output:
    access.backup(owner(args), Path(args.file))
    return Output({"file": args.file}, f"Wrote {args.file}. Open it with --db {args.file}.")


def types(args: Namespace) -> Output:
    user = owner(args)
    material = dataset_material(user, find_dataset(user, args.dataset))
    if not material.questions:
        raise DisqError(f"{material.name} has articles, but no questions.")
    profile = type_profile(material.questions, args.classifier)
    record = {"classifier": args.classifier, "types": plain(profile.shares)}
    kind, share = max(profile.shares.items(), key=lambda named: named[1].value or 0)
    lead = f"The commonest type of question is {kind}, with {cell_text(Share(share))}."
    step = f"disq answer {typed(args.dataset, 'DATASET')} --full"
    return Output(record, lead, profile.table, {step: "a finder's accuracy on each type"})


def split(args: Namespace) -> Output:
    user, content = owner(args), Content(one_file(args.file))
    text = "\n".join(read_article(content).sentences) if is_numbered(content) else content.text
    chosen = {}
    for answer in args.answer:
        name, _, numbers = answer.rpartition("=")
        if not (name and all(part.strip().isdecimal() for part in numbers.split(","))):
            raise DisqError(
                f"--answer takes QUESTION=NUMBER, such as q7=4 or q7=4,5; not {answer!r}."
            )
        chosen[name] = [int(part) for part in numbers.split(",")]
    dataset = fix_split(user, find_dataset(user, args.dataset), args.article, text, chosen)
    warn(dataset.notes)
    return Output({"name": dataset.title}, f"The corrected dataset is {dataset.title}.")
