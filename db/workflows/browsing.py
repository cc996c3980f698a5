"""Reading runs: their pairs, their summaries, and how they differ."""

from collections.abc import Sequence

from db.store import results
from db.store.results import PairFilter
from db.store.runs import Run
from db.workflows.access import User
from db.workflows.runs import check_comparable, run_names
from disq_core.errors import DisqError
from disq_core.probing.answers import THRESHOLD, ProbedPair
from disq_core.probing.comparison import Comparison, compare, disputed_links
from disq_core.probing.summary import RunSummary, summarise
from disq_core.probing.tally import THRESHOLDS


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


def run_summary(user: User, run: Run, threshold: float = THRESHOLD) -> RunSummary:
    with user.read() as connection:
        tallies = results.read_tallies(connection, run)
    return summarise(tallies, _on_grid(threshold), run.settings["seed"])


def compare_runs(
    user: User, runs: list[Run], threshold: float = THRESHOLD, *, match_links: bool = False
) -> Comparison:
    if len(runs) < 2:
        raise DisqError("A comparison needs two or more runs.")
    check_comparable(runs)
    with user.read() as connection:
        tallies = [results.read_tallies(connection, run) for run in runs]
    named = dict(zip(run_names(runs), tallies, strict=True))
    return compare(
        named, _on_grid(threshold), match_links=match_links, seed=runs[0].settings["seed"]
    )


def most_different(user: User, runs: list[Run]) -> dict[int, int]:
    """For each shared pair's position, its disputed links at the default threshold; most first."""
    check_comparable(runs)
    with user.read() as connection:
        claims = [results.read_claims(connection, run.id) for run in runs]
    shared = sorted(set(claims[0]).intersection(*claims))
    disputed = {position: disputed_links([own[position] for own in claims]) for position in shared}
    return dict(sorted(disputed.items(), key=lambda entry: -entry[1]))


def _on_grid(threshold: float) -> float:
    if round(threshold, 6) not in THRESHOLDS:
        raise DisqError(f"The threshold is one of 0.05, 0.1 … 0.95, not {threshold}.")
    return round(threshold, 6)
