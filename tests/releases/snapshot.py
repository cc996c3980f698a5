"""What a user can get out of a database. `python -m tests.releases.snapshot` records a new format.

A recorded format is never written again: it stands for what users have stored.
"""

import io
import json
import re
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from db.workflows.access import local_owner
from db.workflows.data.datasets import article_datasets, dataset_material, list_datasets
from db.workflows.data.exports import export_dataset
from db.workflows.jobs.queue import export_run
from db.workflows.opening import open_database
from db.workflows.runs.browsing import run_summary
from db.workflows.runs.listing import list_runs
from db.workflows.runs.starring import starred_examples
from db.workflows.studies.exports import STUDY_EXPORTS
from db.workflows.studies.reports import study_report
from db.workflows.studies.setup import list_studies
from disq_core.probes.registry import PROBES
from disq_core.report.plain import plain
from tests.filled import fill

FOLDER = Path(__file__).parent
GROWS = re.compile(r"/to_frame/(columns|types|data/\d+)$")
# Layout, a table's note, and why a figure has no interval are for people and may be improved.
LAID_OUT = re.compile(r"\.tex(/file)?$|report\.html(/file)?$")
WORDING = re.compile(r' <small>\(n = \d\)</small>| \(n = \d\)|<p class="note">.*?</p>')
METHODS = re.compile(r"/methods(\.txt/0)?$")
FREE = re.compile(r"/heatmap$|/sense_auc/\w+/reason$|/summary\.csv/\d+/[^/]*/[^/]* reason$")


def restore(name, path):
    with closing(sqlite3.connect(path)) as file:
        file.executescript((FOLDER / f"{name}.sql").read_text(encoding="utf-8"))


def assert_kept(recorded, now, place="contents"):
    """Later releases may add keys, a frame's last columns, a new figure's tests and methods."""
    if FREE.search(place):
        assert bool(now) == bool(recorded), place
        return
    if LAID_OUT.search(place):
        old, new = (Counter(re.findall(r"\d+\.\d+", " ".join(own))) for own in (recorded, now))
        assert old <= new, place
        return
    if isinstance(now, str) and isinstance(recorded, str):
        recorded, now = (WORDING.sub("", own) for own in (recorded, now))
    if METHODS.search(place):
        assert set(recorded.split(". ")[:-1]) <= set(now.split(". ")), place
        assert recorded.split(". ")[-1] in now, place
        return
    if place.endswith("/differences.csv"):
        now = [row for row in now if row["Figure"] in {old["Figure"] for old in recorded}]
    if isinstance(recorded, dict | list):
        assert isinstance(recorded, dict) or GROWS.search(place) or len(now) == len(recorded), place
        for key, value in recorded.items() if isinstance(recorded, dict) else enumerate(recorded):
            assert_kept(value, now[key], f"{place}/{key}")
    else:
        assert now == (pytest.approx(recorded) if isinstance(recorded, float) else recorded), place


def snapshot(owner):
    def lines(export, what):
        export(owner, what, ".jsonl", out := io.StringIO())
        return [json.loads(line) for line in out.getvalue().splitlines()]

    found = {
        "datasets": {d.title: lines(export_dataset, d) for d in list_datasets(owner)},
        "articles": {d.title: dataset_material(owner, d).articles for d in article_datasets(owner)},
        "runs": {
            str(r.id): [r.state, r.settings, lines(export_run, r) if r.done else []]
            for r in list_runs(owner, None)
        },
        "summaries": {
            str(r.id): _values(PROBES[r.probe].summary_record(run_summary(owner, r))["overall"])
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


def _values(figures):
    """Without the intervals, whose method may be improved."""
    if not isinstance(figures, dict):
        return figures
    return figures["value"] if "value" in figures else {k: _values(v) for k, v in figures.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        owner = local_owner(open_database(f"{folder}/disq.db"))
        link, made = fill(owner), sqlite3.connect(f"{folder}/disq.db")
        (name,) = made.execute("SELECT version_num FROM disq_format").fetchone()
        with (FOLDER / f"{name}.sql").open("x", encoding="utf-8") as out:
            out.writelines(f"{statement}\n" for statement in made.iterdump())
        recorded = json.dumps({"link": link, "contents": snapshot(owner)}, ensure_ascii=False)
        (FOLDER / f"{name}.json").write_text(f"{recorded}\n", encoding="utf-8")
