"""The server's work for Compare and for a summary, on large true/false runs of random answers.

Each is timed when first opened and again, beside reading the answers of one of the runs.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from benchmarks.made_up.studies import fresh_owner
from db.store import results
from db.store.runs import Run
from db.workflows.access import User
from db.workflows.data.datasets import import_corpus
from db.workflows.jobs.probing import RunRequest
from db.workflows.jobs.queue import create_run
from db.workflows.runs.browsing import compare_runs, most_different, run_summary
from db.workflows.runs.listing import find_run
from disq_core.corpus.corpus import Corpus
from disq_core.models.contract import Claim, Verdict, sigmoid
from disq_core.probes.leaderboard import Leaderboard
from disq_core.probes.true_false.probe import TrueFalseProbe
from disq_core.probes.true_false.senses import SENSE_TESTS
from disq_core.report.render import table_html
from tests.judges import sensed

PROBE = TrueFalseProbe()
DISTINCT = 10 * len(SENSE_TESTS)


class Dice(random.Random):
    def judge(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [Verdict(strength=sigmoid(x), logit=x) for x in (self.gauss(-1, 2) for _ in claims)]


def store_runs(owner: User, count: int, size: int) -> list[Run]:
    senses = list(SENSE_TESTS)
    distinct = [
        sensed(n, senses[n % len(senses)], meta={"type": ("explicit", "implicit")[n % 2]})
        for n in range(DISTINCT)
    ]
    pairs = tuple(replace(distinct[n % DISTINCT], id=str(n)) for n in range(size))
    dataset, ids = import_corpus(owner, "repeated", Corpus(format="jsonl", pairs=pairs)), []
    for number in range(count):
        plan = RunRequest(model=f"model-{number}", probe=PROBE.name).plan_on(dataset)
        probed = PROBE.asker(plan.settings, tuple, whole_matrix=False)(distinct, Dice(number))
        tallies, layout = (
            list(map(PROBE.tallier(plan.settings, tuple), probed)),
            PROBE.layout(plan.settings),
        )
        if number:
            # Only the baseline reads answers, and only the first run's.
            probed = [replace(one, events=(), answers=()) for one in probed]
        with owner.write() as connection:
            ids.append(create_run(connection, plan))
            found = {n: (probed[n % DISTINCT], tallies[n % DISTINCT]) for n in range(size)}
            results.add(connection, ids[-1], layout, found)
    return [find_run(owner, run_id) for run_id in ids]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--pairs", type=int, default=10_000)
    parser.add_argument("--clock", choices=("wall", "cpu"), default="wall")
    args = parser.parse_args()
    clock = time.perf_counter if args.clock == "wall" else time.process_time

    def milliseconds(action: Callable[[], object]) -> float:
        began = clock()
        action()
        return 1000 * (clock() - began)

    with tempfile.TemporaryDirectory() as folder:
        owner = fresh_owner(f"{folder}/disq.db")
        runs = store_runs(owner, args.runs, args.pairs)

        def leaderboard() -> list[str]:
            board = Leaderboard(compare_runs(owner, runs))
            tables = (board.table(), board.tests(board.figure), *board.breakdowns(board.figure))
            return list(map(table_html, tables))

        with owner.read() as connection:
            baseline = milliseconds(lambda: sum(1 for _ in results.read(connection, runs[0])))
        print(f"Reading one run's answers to {args.pairs:,} pairs: {baseline:,.0f} ms")
        views: dict[str, Callable[[], object]] = {
            "One run's summary": lambda: run_summary(owner, runs[0]),
            f"Leaderboard of {args.runs} runs": leaderboard,
            "Their most different pairs": lambda: most_different(owner, runs),
        }
        for name, view in views.items():
            first, again = milliseconds(view), milliseconds(view)
            print(f"{name}: {first:,.0f} ms ({first / baseline:.2f}× that), then {again:,.0f} ms")


if __name__ == "__main__":
    main()
