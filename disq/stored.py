"""Stored runs in a notebook: opening them, and comparing them, without asking a model again."""

import io
import os
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from disq_core.errors import DisqError
from disq_core.folders import write_file
from disq_core.notebook.results import Results
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.tallies import Tallies
from disq_core.report.render import table_csv, table_html
from disq_core.report.table import Table
from disq_core.results.charts import baselines_chart
from disq_core.results.leaderboard import Leaderboard
from disq_core.results.slices import Columns
from disq_core.results.tables import main_table
from disq_workflows.access import User, local_owner
from disq_workflows.opening import open_database
from disq_workflows.records import Run
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.listing import find_run, run_warnings, runs_verdict
from disq_workflows.runs.stored import StoredPairs
from disq_workflows.studies.reports import human_labels
from disq_workflows.web_page import web_page


class StoredResults(Results):
    """`Results` whose figures come from the stored tallies, as the command's and the app's do."""

    def __init__(self, user: User, run: Run) -> None:
        self._stored = StoredPairs(user, run)
        super().__init__(run.spec, self._stored.tally, self._stored)
        self.user, self.run = user, run

    def _tallies(self) -> Tallies:
        return self._stored.tallies()

    def _columns(self) -> Columns:
        return self._stored.columns()


def load_run(run_id: int, db: str | os.PathLike[str] | None = None) -> StoredResults:
    """The run with this number in `disq jobs`. `db` is as the command's `--db`."""
    user = local_owner(open_database(None if db is None else os.fspath(db), create=False))
    return StoredResults(user, find_run(user, run_id))


class Comparison:
    """The verdict on some runs, with the figures and the tests behind it."""

    def __init__(self, user: User, runs: list[Run], board: Leaderboard) -> None:
        self._user, self._runs, self._board = user, runs, board
        found = runs_verdict(board, runs)
        self.verdict, self.notes = found.sentence, list(found.notes)
        self.ahead, self.pairs_needed = found.ahead, found.pairs_needed
        self.ranking, self.warnings = board.ranking, [*board.figures.warnings, *run_warnings(runs)]

    def to_frame(self) -> pd.DataFrame:
        """A row a run, as in the leaderboard's CSV."""
        return _frame(self._board.table())

    def tests(self) -> pd.DataFrame:
        """A row for each figure and each two runs."""
        return _frame(self._board.tests(*self._board.figures.compared))

    def figure(self) -> go.Figure:
        return baselines_chart(self._board.figures, self._board.metric, self.ranking)

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Writes the page of `disq compare --to FILE.html`."""
        write_file(Path(path), web_page(self._user, self._runs, self._board))

    def __repr__(self) -> str:
        return " ".join([self.verdict, *self.notes, *self.warnings])

    def _repr_html_(self) -> str:
        table = main_table(self._board.figures, self._board.metric, self.ranking)
        return f"<p>{escape(repr(self))}</p>{table_html(table)}"


def compare(
    runs: Iterable[Any],
    *,
    threshold: float = THRESHOLD,
    match_links: bool = False,
    by: str | None = None,
    study: str | None = None,
) -> Comparison:
    """Of runs that `load_run` gave, with the options of `disq compare`."""
    loaded: Sequence[Any] = [runs] if isinstance(runs, Results) else list(runs)
    if len(loaded) < 2 or not all(isinstance(results, StoredResults) for results in loaded):
        raise DisqError("A comparison needs a list of two or more runs, each from load_run().")
    if len({results.user.database.location for results in loaded}) > 1:
        raise DisqError("These runs are in different databases. Import them into one first.")
    user = loaded[0].user
    stored = [find_run(user, results.run.id) for results in loaded]
    figures = run_figures(user, stored, threshold, match_links=match_links)
    return Comparison(user, stored, Leaderboard(figures, human_labels(user, stored, study), by))


def _frame(table: Table) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(table_csv(table)))
