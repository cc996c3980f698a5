"""What a user can get out of a database. `python -m tests.releases.snapshot` records a new format.

A recorded format is never written again: it stands for what users have stored.
"""

import io
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from db import jobs
from db.outputs import anchorings
from db.runs import DONE
from disq_core.report.plain import plain
from disq_core.results.records import summary_record
from disq_core.texts.reading import MapSpec
from disq_core.texts.ties import Anchoring
from disq_workflows.access import local_owner
from disq_workflows.datasets import article_datasets, dataset_material, list_datasets
from disq_workflows.exports import export_dataset
from disq_workflows.jobs.queue import export_run, start_run
from disq_workflows.opening import open_database
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.listing import list_runs
from disq_workflows.runs.maps import paste_text
from disq_workflows.runs.starring import starred_examples
from disq_workflows.studies.exports import export_items, export_payments, export_study
from disq_workflows.studies.reports import study_report
from disq_workflows.studies.setup import list_studies
from tests.filled import fill, odd

FOLDER = Path(__file__).parent
STUDY_EXPORTS = {"study": export_study, "items": export_items, "payments": export_payments}
FLAGS = ("flags", "weaker", "contradiction")


def restore(name, path):
    with closing(sqlite3.connect(path)) as file:
        file.executescript((FOLDER / f"{name}.sql").read_text(encoding="utf-8"))


def assert_kept(recorded, now, place="contents"):
    """Later releases may add keys, and define the flags anew."""
    if place.rpartition("/")[2] in FLAGS:
        return
    if isinstance(recorded, dict | list):
        assert isinstance(recorded, dict) or len(now) == len(recorded), place
        for key, value in recorded.items() if isinstance(recorded, dict) else enumerate(recorded):
            assert_kept(value, now[key], f"{place}/{key}")
    else:
        assert now == (pytest.approx(recorded) if isinstance(recorded, float) else recorded), place


def snapshot(owner):
    def lines(export, what):
        export(owner, what, ".jsonl", out := io.StringIO())
        return [json.loads(line) for line in out.getvalue().splitlines()]

    found = {
        "datasets": {_name(d): lines(export_dataset, d) for d in list_datasets(owner)},
        "articles": {
            _name(d): dataset_material(owner, d).articles for d in article_datasets(owner)
        },
        "runs": {
            str(r.id): [r.state, r.settings, lines(export_run, r) if r.done else []]
            for r in list_runs(owner, None)
        },
        "summaries": {
            str(r.id): _values(summary_record(run_figures(owner, [r]), r.short_model)["overall"])
            for r in list_runs(owner)
        },
        "stars": {
            str(r.id): {str(at): one.notes for at, one in starred_examples(owner, r).items()}
            for r in list_runs(owner)
        },
        "studies": {
            s.name: {name: lines(export, s) for name, export in STUDY_EXPORTS.items()}
            | {"settings": s.settings, "fieldwork": study_report(owner, s).fieldwork}
            for s in list_studies(owner)
        },
    }
    return json.loads(json.dumps(plain(found)))


def _name(dataset):
    return dataset.pinned.removesuffix("@1")


def _values(figures):
    """Without the intervals, whose method may be improved."""
    if not isinstance(figures, dict):
        return figures
    return figures["value"] if "value" in figures else {k: _values(v) for k, v in figures.items()}


def _add_map(owner):
    dataset, article = paste_text(owner, "It rained all day. The match was called off.")
    run = start_run(owner, dataset, MapSpec(model=odd("six")))
    second = Anchoring(anchor=1, relation="result", question=odd("so?"), ties=[(1, 1.5)])
    with owner.write() as connection:
        anchorings.add(connection, run.id, 0, [(article.id, Anchoring()), (article.id, second)])
        jobs.end(connection, run.id, DONE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        owner = local_owner(open_database(f"{folder}/disq.db"))
        link = fill(owner)
        _add_map(owner)
        made = sqlite3.connect(f"{folder}/disq.db")
        (name,) = made.execute("SELECT version_num FROM disq_format").fetchone()
        with (FOLDER / f"{name}.sql").open("x", encoding="utf-8") as out:
            out.writelines(f"{statement}\n" for statement in made.iterdump())
        recorded = json.dumps({"link": link, "contents": snapshot(owner)}, ensure_ascii=False)
        (FOLDER / f"{name}.json").write_text(f"{recorded}\n", encoding="utf-8")
