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
from db import results
from db.runs import Run
from disq_core.corpus.corpus import Corpus
from disq_core.models.contract import Claim, Verdict, sigmoid
from disq_core.probes.registry import PROBES, complete
from disq_core.probes.spec import RunSpec
from disq_core.probes.true_false.senses import SENSE_TESTS
from disq_core.report.render import table_html
from disq_core.results.leaderboard import Leaderboard
from disq_workflows.access import User
from disq_workflows.datasets import import_corpus
from disq_workflows.jobs.probing import plan_probing
from disq_workflows.jobs.queue import create_run
from disq_workflows.runs.browsing import most_different
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.listing import find_run
from tests.judges import sensed

PROBE = PROBES["true-false"]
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
        spec = complete(RunSpec(model=f"model-{number}", probe=PROBE.name))
        probed = PROBE.asker(spec, tuple, False)(distinct, Dice(number))
        tallies = list(map(PROBE.tallier(spec, tuple), probed))
        if number:
            # Only the baseline reads answers, and only the first run's.
            probed = [replace(pair, events=(), answers=()) for pair in probed]
        with owner.write() as connection:
            ids.append(create_run(connection, plan_probing(dataset, spec)))
            found = {n: (probed[n % DISTINCT], tallies[n % DISTINCT]) for n in range(size)}
            results.add(connection, ids[-1], found)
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
            board = Leaderboard(run_figures(owner, runs))
            tables = (board.table(), board.tests(board.metric), *board.breakdowns(board.metric))
            return list(map(table_html, tables))

        with owner.read() as connection:
            baseline = milliseconds(lambda: sum(1 for _ in results.read(connection, runs[0])))
        print(f"Reading one run's answers to {args.pairs:,} pairs: {baseline:,.0f} ms")
        views: dict[str, Callable[[], object]] = {
            "One run's summary": lambda: run_figures(owner, runs[:1]),
            f"Leaderboard of {args.runs} runs": leaderboard,
            "Their most different pairs": lambda: most_different(owner, runs),
        }
        for name, view in views.items():
            first, again = milliseconds(view), milliseconds(view)
            print(f"{name}: {first:,.0f} ms ({first / baseline:.2f}× that), then {again:,.0f} ms")


if __name__ == "__main__":
    main()
