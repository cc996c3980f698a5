"""Reading runs: their pairs, their summaries, and how they differ."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from sqlalchemy import Connection

from db.store import results, studies
from db.store import runs as run_store
from db.store.results import PairFilter
from db.store.runs import Run
from db.store.studies import Study
from db.workflows.access import User
from db.workflows.names import named
from db.workflows.reports import judged_now
from db.workflows.runs import check_comparable, run_names
from disq_core.errors import DisqError
from disq_core.probing.answers import THRESHOLD, ProbedPair
from disq_core.probing.comparison import Comparison, compare_open, compare_scores, disputed_links
from disq_core.probing.method import TRUE_FALSE, checked_threshold, summarise
from disq_core.probing.summary import RunSummary
from disq_core.probing.true_false.score import ScoreSummary
from disq_core.studies.label.standings import LabelStandings, label_standings

T = TypeVar("T")
_REMEMBERED = 16
_memory: dict[Hashable, Any] = {}
_lock = threading.Lock()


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


def run_summary(user: User, run: Run, threshold: float = THRESHOLD) -> RunSummary | ScoreSummary:
    def find(connection: Connection) -> RunSummary | ScoreSummary:
        return summarise(results.read_tallies(connection, run), threshold)

    return _remembered(user, [run], ("summary", threshold), find)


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
            name: results.read_tallies(connection, run)
            for name, run in zip(run_names(runs), runs, strict=True)
        }
        if runs[0].probe == TRUE_FALSE:
            return compare_scores(tallies)
        return compare_open(tallies, threshold, match_links=match_links)

    return _remembered(user, runs, ("comparison", threshold, match_links), compare)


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

    def count(connection: Connection) -> dict[int, int]:
        claims = [results.read_claims(connection, run.id) for run in runs]
        shared = sorted(set(claims[0]).intersection(*claims))
        disputed = {at: disputed_links([own[at] for own in claims]) for at in shared}
        return dict(sorted(disputed.items(), key=lambda entry: -entry[1]))

    return _remembered(user, runs, "disputed", count)


def _remembered(user: User, runs: list[Run], what: Hashable, find: Callable[[Connection], T]) -> T:
    """A page runs anew at every click, and a run's results only ever grow."""
    with user.read() as connection:
        now = [found for run in runs for found in run_store.find(connection, run.id)]
        key = (what, *((run.id, run.created_at, run.done) for run in now))
        with _lock:
            found = _memory.pop(key, None)
        if found is None:
            found = find(connection)
    with _lock:
        _memory[key] = found
        while len(_memory) > _REMEMBERED:
            del _memory[next(iter(_memory))]
    return found
