"""Stored tallies follow their probe's layout, and are recomputed from the answers when it moves."""

import json
import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import update

from db.store import schema
from db.workflows import opening
from db.workflows.access import local_owner
from db.workflows.opening import open_database
from db.workflows.runs.browsing import compare_runs, run_summary
from db.workflows.runs.listing import find_run, list_runs
from disq_core.probes.answers import THRESHOLDS
from disq_core.probes.leaderboard import Leaderboard
from disq_core.probes.open import probe as open_probe
from disq_core.probes.open.tally import LAYOUT, tally_pair
from disq_core.probes.registry import PROBES
from disq_core.probes.summary.metrics import Metric
from disq_core.report.table import cell_parts
from tests.made_up import answer, probed, store_runs
from tests.releases.snapshot import FOLDER, restore

PAIRS = [probed(answer("A1", "reason", "B1"), answer("B1", "result", "A1"), name=n) for n in "abc"]


def figures(owner, run):
    """Read anew: the cache is by run and by the time of its making."""
    return run_summary(owner, replace(run, created_at=time.time())).overall.figures


def spoil(owner):
    with owner.write() as connection:
        connection.execute(update(schema.tallies).values(counts=b"", links=0))


def test_a_new_version_is_recomputed_once_even_if_that_is_cut_short(
    owner, location, monkeypatch, capsys
):
    (run,) = store_runs(owner, {"m": PAIRS})
    before = figures(owner, run)
    spoil(owner)
    monkeypatch.setattr(opening, "_RETALLIED_AT_ONCE", 1)
    with monkeypatch.context() as newer:
        newer.setattr(open_probe, "LAYOUT", replace(LAYOUT, version=LAYOUT.version + 1))
        newer.setattr(
            open_probe,
            "tally_pair",
            lambda one, seed: 1 / 0 if one.pair.id == "b" else tally_pair(one),
        )
        with pytest.raises(ZeroDivisionError):
            opening.refresh_tallies(owner.database)
    for _ in range(2):
        open_database(location).engine.dispose()
    assert capsys.readouterr().err.count("Recomputing the figures of run 1") == 2
    assert figures(owner, run) == before and before["symmetric"].value == 1


def test_a_new_count_and_its_metric_reach_stored_runs_and_every_table(owner, monkeypatch):
    def with_reasons(one, seed):
        tally = tally_pair(one, seed)
        count = sum(a.relation == "reason" for a in one.answers)
        return replace(tally, counts={**tally.counts, "reasons": [count] * len(THRESHOLDS)})

    sensed = [replace(one, pair=replace(one.pair, sense="EntRel")) for one in PAIRS]
    runs = store_runs(
        owner, {"both": sensed, "one": [replace(p, answers=p.answers[:1]) for p in sensed]}
    )
    metric = Metric("why", "Why", lambda t: t.share("reasons", "links", empty=""), percent=True)
    probe = PROBES["open"]
    monkeypatch.setattr(open_probe, "LAYOUT", replace(LAYOUT, counts=("reasons", *LAYOUT.counts)))
    monkeypatch.setattr(open_probe, "tally_pair", with_reasons)
    monkeypatch.setattr(probe, "metrics", (*probe.metrics, metric))
    opening.refresh_tallies(owner.database)
    summary = run_summary(owner, runs[0])
    assert probe.summary_record(summary)["by_sense"]["EntRel"]["rates"]["why"]["value"] == 0.5
    assert "Why" in [row[0] for row in probe.summary_table({"both": summary}).rows]
    assert "Why" in probe.slice_tables(summary)[0].columns
    board = Leaderboard(compare_runs(owner, runs), figure="why")
    assert board.ranking == ["one", "both"]
    assert [cell_parts(row[2])[0] for row in board.tests("why").rows] == ["50.0%"]


def test_the_first_formats_tallies_are_recomputed_once(tmp_path, capsys):
    restore("0001", path := tmp_path / "disq.db")
    with closing(sqlite3.connect(path)) as file, file:
        # Run 3 as if it had been asked in its wording twice, and the second time said nothing.
        again = (
            "json_set(settings, '$.paraphrases', json_array(json_extract(settings, '$.wording')))"
        )
        file.execute(f"UPDATE runs SET settings = {again} WHERE id = 3")
    owner = local_owner(open_database(path))
    assert "Recomputing the figures of run 3 from its answers.\n" in capsys.readouterr().err
    open_database(path).engine.dispose()
    assert not capsys.readouterr().err
    assert [run.job for run in list_runs(owner, None)] == ["probing", "finding", *["probing"] * 4]
    summary = run_summary(owner, find_run(owner, 3))
    recorded = json.loads((FOLDER / "0001.json").read_text(encoding="utf-8"))["contents"]
    assert summary.overall.figures["score"].value == recorded["summaries"]["3"]["score"]
    assert [score.n for score in summary.details["paraphrases"].scores] == [4, 0]
