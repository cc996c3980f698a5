"""map, ask"""

import io
import json
from argparse import Namespace
from textwrap import shorten

from disq_cli.console import ROWS, Block, Output, owner, run_here, screenful, typed, warn
from disq_cli.options.command import spec_values
from disq_core.corpus.records import question_record
from disq_core.dcqa.checks import check_counts, checks_finding
from disq_core.errors import DisqError
from disq_core.files.writing import ROW_ENDINGS, check_ending
from disq_core.folders import write_file
from disq_core.models.loading import MASKED_MODEL
from disq_core.report.table import Table, counted
from disq_core.texts.maps import UNMEASURED, TextMap
from disq_core.texts.picture import ENDINGS, map_file
from disq_core.texts.reading import MapSpec
from disq_workflows.access import User
from disq_workflows.datasets import dataset_material, find_dataset
from disq_workflows.jobs.queue import export_run
from disq_workflows.jobs.texts import AskSpec
from disq_workflows.records import Run
from disq_workflows.runs.maps import read_maps


def _run(user: User, args: Namespace, spec: MapSpec) -> Run:
    (run,) = run_here(user, find_dataset(user, args.dataset), spec)
    warn(run.warnings)
    return run


def map_articles(args: Namespace) -> Output:
    user, ending = owner(args), args.to and args.to.suffix.lower()
    if args.to:
        check_ending(ending, (*ENDINGS, ".json", *ROW_ENDINGS))
        if not args.to.parent.is_dir():
            raise DisqError(f"There is no folder {args.to.parent} to write the map in.")
    run = _run(user, args, MapSpec(model=args.model, **spec_values(args, MapSpec)))
    maps = read_maps(user, run)
    if run.model != MASKED_MODEL:
        warn([UNMEASURED])
    record = {"run": run.id, "model": run.model, "window": run.settings["window"]}
    record |= {"seconds": run.seconds, "articles": [mapped.to_dict() for mapped in maps]}
    if unread := [each for mapped in maps for each in mapped.sentences if each.refusal]:
        count = counted(len(unread), "sentence")
        warn([f"{count} could not be set against every neighbour: {unread[0].refusal}."])
    if args.to:
        if ending in ENDINGS:
            content = map_file([[mapped] for mapped in maps], ending)
        elif ending == ".json":
            content = json.dumps(record).encode()
        else:
            export_run(user, run, ending, rows := io.StringIO(newline=""))
            content = rows.getvalue().encode()
        write_file(args.to, content)
    shown = _sentences(maps[0], args) if len(maps) == 1 else _articles(maps, args)
    wrote = f"Wrote {args.to}." if args.to else "--to map.html draws the arcs and the questions."
    asking = f"disq ask {typed(args.dataset, 'DATASET')} --name NAME"
    return Output(record, *shown, wrote, {asking: "store the questions as a dataset"})


def ask(args: Namespace) -> Output:
    user = owner(args)
    run = _run(user, args, AskSpec(model=args.model, name=args.name, **spec_values(args, AskSpec)))
    dataset = find_dataset(user, run.settings["name"])
    questions, name = dataset_material(user, dataset).questions, typed(dataset.name, "DATASET")
    record = {"run": run.id, "name": dataset.name, "model": run.model, "notes": dataset.notes}
    record |= check_counts(questions) | {"questions": list(map(question_record, questions))}
    table = Table(
        columns=["Sentence", "Anchor", "Question"],
        rows=[[str(q.answers[0]), str(q.anchor), q.text] for q in questions],
    )
    steps = {
        f"disq study create NAME --kind answer --dataset {name}": "have people answer them",
        f"disq export dataset {name} --to questions.json": "save them in DCQA's layout",
    }
    said = "\n".join([checks_finding(questions), *dataset.notes])
    return Output(record, said, screenful(table, args, rows=10), steps)


def _short(text: str, width: int) -> str:
    return shorten(text, width, placeholder="…")


def _sentences(mapped: TextMap, args: Namespace) -> list[Block]:
    """Of a long text, those with the lowest fit."""
    is_long, fits = len(mapped.sentences) > 2 * ROWS and not args.full, mapped.fits
    lowest = sorted(fits, key=fits.__getitem__)[:ROWS]
    table = Table(
        title=f"The {ROWS} sentences that fit least; --full has all" if is_long else "",
        columns=["No.", "Fit", "", "Anchor", "Relation", "Sentence"],
        rows=[
            [
                str(each.number),
                "" if each.fit is None else f"{each.fit:.0%}",
                "weak" if each.weak else "",
                str(each.anchor or ""),
                each.relation or "",
                _short(each.text, 56),
            ]
            for each in mapped.sentences
            if each.number in lowest or not is_long
        ],
    )
    return [mapped.finding, table]


def _articles(maps: list[TextMap], args: Namespace) -> list[Block]:
    """The weakest place of each, the weakest first."""
    places = [(mapped, mapped.sentences[mapped.weakest - 1]) for mapped in maps if mapped.weakest]
    places.sort(key=lambda place: place[1].fit or 0)
    table = Table(
        columns=["Article", "Mean fit", "Weakest", "Its fit", "Sentence"],
        rows=[
            [
                mapped.id,
                f"{mapped.mean_fit:.0%}",
                str(s.number),
                f"{s.fit:.0%}",
                _short(s.text, 44),
            ]
            for mapped, s in places
        ],
        note="--article ID shows one article's sentences.",
    )
    weak = sum(any(each.weak for each in mapped.sentences) for mapped in maps)
    finding = f"A weak place stands out in {weak:,} of {len(maps):,} articles."
    return [finding, screenful(table, args)]
