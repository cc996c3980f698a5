"""Stored tallies follow their probe's layout, and are recomputed from the answers when it moves."""

import json
import time
from dataclasses import replace

import pytest
from sqlalchemy import update

from db import schema
from disq_core.probes.answers import THRESHOLDS
from disq_core.probes.metrics import Metric
from disq_core.probes.open.scoring import SCORING, tally_pair
from disq_core.probes.registry import PROBES
from disq_core.report.table import cell_parts
from disq_core.results.leaderboard import Leaderboard
from disq_core.results.records import summary_record
from disq_core.results.tables import slice_tables, summary_table
from disq_workflows import opening
from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.listing import find_run, list_runs
from tests.made_up import answer, probed, run_summary, store_runs
from tests.releases.snapshot import FOLDER, restore

LAYOUT = SCORING.layout
PAIRS = [probed(answer("A1", "reason", "B1"), answer("B1", "result", "A1"), name=n) for n in "abc"]


def figures(owner, run):
    """Read anew: the cache is by run and by the time of its making."""
    return run_summary(owner, replace(run, created_at=time.time())).figures


def rescore(monkeypatch, **changes):
    monkeypatch.setitem(
        PROBES, "open", replace(PROBES["open"], scoring=replace(SCORING, **changes))
    )


def spoil(owner):
    with owner.write() as connection:
        connection.execute(update(schema.tallies).values(counts=b"", links=0))


def test_a_new_version_is_recomputed_once_even_if_that_is_cut_short(
    owner, location, monkeypatch, capsys
):
    (run,) = store_runs(owner, {"m": PAIRS})
    before = figures(owner, run)
    spoil(owner)
    monkeypatch.setattr(opening, "_BATCH_PAIRS", 1)
    with monkeypatch.context() as newer:
        rescore(
            newer,
            layout=replace(LAYOUT, version=LAYOUT.version + 1),
            tallier=lambda *_: lambda pair: 1 / 0 if pair.pair.id == "b" else tally_pair(pair),
        )
        with pytest.raises(ZeroDivisionError):
            opening.refresh_tallies(owner.database)
    for _ in range(2):
        open_database(location).engine.dispose()
    assert capsys.readouterr().err.count("Recomputing the figures of run 1") == 2
    assert figures(owner, run) == before and before["symmetric"].value == 1


def test_a_new_count_and_its_metric_reach_stored_runs_and_every_table(owner, monkeypatch):
    def with_reasons(one):
        tally = tally_pair(one)
        count = sum(a.relation == "reason" for a in one.answers)
        return tally._replace(counts={**tally.counts, "reasons": [count] * len(THRESHOLDS)})

    sensed = [replace(one, pair=replace(one.pair, sense="EntRel")) for one in PAIRS]
    runs = store_runs(
        owner, {"both": sensed, "one": [replace(p, answers=p.answers[:1]) for p in sensed]}
    )
    why = Metric("why", "Why", lambda t: t.share("reasons", "links", empty=""), shown_as="share")
    rescore(
        monkeypatch,
        layout=replace(LAYOUT, counts=("reasons", *LAYOUT.counts)),
        tallier=lambda *_: with_reasons,
        metrics=(*SCORING.metrics, why),
    )
    opening.refresh_tallies(owner.database)
    found = run_figures(owner, runs[:1])
    assert summary_record(found, "both")["by_sense"]["EntRel"]["why"]["value"] == 0.5
    assert "Why" in [row[0] for row in summary_table(found).rows]
    assert "Why" in slice_tables(found)[0].columns
    board = Leaderboard(run_figures(owner, runs), by="why")
    assert board.ranking == ["one", "both"]
    assert [cell_parts(row[2])[0] for row in board.tests(why).rows] == ["50.0%"]


def test_the_first_formats_tallies_are_recomputed_once(tmp_path, capsys):
    restore("0001", path := tmp_path / "disq.db")
    owner = local_owner(open_database(path))
    assert "Recomputing the figures of run 3 from its answers.\n" in capsys.readouterr().err
    open_database(path).engine.dispose()
    assert not capsys.readouterr().err
    assert [run.job for run in list_runs(owner, None)] == ["probing", "finding", *["probing"] * 4]
    summary = run_summary(owner, find_run(owner, 3))
    recorded = json.loads((FOLDER / "0001.json").read_text(encoding="utf-8"))["contents"]
    assert summary.figures["score"].value == recorded["summaries"]["3"]["score"]
