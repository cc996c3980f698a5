"""Reading runs: their pairs, their summaries, and how they differ."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from db.store import results, studies
from db.store.results import PairFilter
from db.store.runs import Run
from db.store.studies import Study
from db.workflows.access import User
from db.workflows.jobs.queue import check_comparable, run_names
from db.workflows.names import named
from db.workflows.runs.cache import RunCache
from db.workflows.studies.reports import judged_now
from disq_core.errors import DisqError
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.comparison import Comparison, compare_open, compare_scores, disputed_links
from disq_core.probes.method import TRUE_FALSE, checked_threshold, summarise
from disq_core.probes.open.summary import RunSummary
from disq_core.probes.true_false.score import ScoreSummary
from disq_core.studies.label.standings import LabelStandings, label_standings

_figures = RunCache(16)
# Nearly a kilobyte a pair.
_tallies = RunCache(4)


def search_pairs(user: User, run: Run, wanted: PairFilter) -> list[int]:
    with user.read() as connection:
        return results.search(connection, run, wanted)


def pair_headings(user: User, run: Run, positions: Sequence[int]) -> dict[int, tuple[str, str]]:
    with user.read() as connection:
        return results.headings(connection, run, positions)


def pair_position(user: User, run: Run, pair_id: str) -> int | None:
    with user.read() as connection:
        return results.position_of(connection, run, pair_id)


def probed_pair(user: User, run: Run, position: int) -> ProbedPair | None:
    """None until the run has reached the pair."""
    with user.read() as connection:
        return next(results.read(connection, run, [position]), None)


def first_refusal(user: User, run: Run) -> str | None:
    with user.read() as connection:
        return results.first_refusal(connection, run.id)


def run_summary(user: User, run: Run, threshold: float = THRESHOLD) -> RunSummary | ScoreSummary:
    with user.read() as connection:

        def find() -> RunSummary | ScoreSummary:
            return summarise(_read_tallies(connection, run), threshold)

        return _figures.recall(connection, [run], ("summary", threshold), find)


def compare_runs(
    user: User, runs: list[Run], threshold: float = THRESHOLD, *, match_links: bool = False
) -> Comparison[Any]:
    if len(runs) < 2:
        raise DisqError("A comparison needs two or more runs.")
    check_comparable(runs)
    threshold = checked_threshold(runs[0].probe, threshold)
    if match_links and runs[0].probe == TRUE_FALSE:
        raise DisqError("Link rates are matched between runs of the open probe only.")

    def compare(connection: Connection) -> Comparison[Any]:
        tallies: dict[str, Any] = {
            name: _read_tallies(connection, run)
            for name, run in zip(run_names(runs), runs, strict=True)
        }
        if runs[0].probe == TRUE_FALSE:
            return compare_scores(tallies)
        return compare_open(tallies, threshold, match_links=match_links)

    with user.read() as connection:
        what = ("comparison", threshold, match_links)
        return _figures.recall(connection, runs, what, lambda: compare(connection))


def label_studies(user: User, runs: list[Run]) -> list[Study]:
    """Those that drew from any of these runs: the most of them first, then the newest."""
    wanted = {run.id for run in runs}
    with user.read() as connection:
        found = [study for study in studies.visible(connection) if study.kind == "label"]
    shared = {s.id: len(wanted & {run["id"] for run in s.design.get("runs", ())}) for s in found}
    return sorted((s for s in found if shared[s.id]), key=lambda s: (-shared[s.id], -s.id))


def human_labels(user: User, runs: list[Run], study: str | None = None) -> LabelStandings | None:
    """From the study of this name, else from the first of `label_studies` that has labels."""
    candidates = label_studies(user, runs)
    if study is not None:
        candidates = [named({s.name: s for s in candidates}, study, "label study of these runs")]
    names = dict(zip((run.id for run in runs), run_names(runs), strict=True))
    for one in candidates:
        items = list(judged_now(user, one).values())
        if found := label_standings(one.name, items, one.design, names, one.settings.seed):
            return found
    return None


def most_different(user: User, runs: list[Run]) -> dict[int, int]:
    """For each shared pair's position, its disputed links at the default threshold; most first."""
    check_comparable(runs)
    with user.read() as connection:

        def count() -> dict[int, int]:
            return disputed_links([results.read_claims(connection, run.id) for run in runs])

        return _figures.recall(connection, runs, "disputed", count)


def _read_tallies(connection: Connection, run: Run) -> Any:
    return _tallies.recall(connection, [run], None, lambda: results.read_tallies(connection, run))
