"""The table of docs/results.md: `pairs` writes its three datasets, and `table` prints it."""

import argparse
import random
from pathlib import Path

from benchmarks.corpora import CORPORA, DISCOGEM, is_reported
from disq_core.corpus.pair import Pair
from disq_core.corpus.records import pair_record
from disq_core.files.writing import write_jsonl
from disq_core.notebook.asking import read_pairs
from disq_core.probes.true_false.senses import SENSE_TESTS
from disq_core.report.table import cell_text
from disq_core.results.leaderboard import Leaderboard
from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.listing import list_runs, runs_verdict

SHORTEST = 100
FIGURES = {
    "reading": ("agreement",),
    "cells": ("link_precision", "link_recall"),
    "claims": ("score", "auc"),
}


def write_pairs(folder: Path) -> None:
    """Of each corpus the shortest, as a large model is slow; shuffled, so that any first few do."""

    def reported(path: Path) -> list[Pair]:
        return [pair for pair in read_pairs(path) if is_reported(pair.doc)]

    ted = read_pairs(CORPORA / "disq" / "dataset_TED.json")
    corpora = {
        "reading": reported(DISCOGEM),
        "cells": reported(CORPORA / "cells" / "matres.jsonl"),
        "claims": [pair for pair in ted if pair.sense in SENSE_TESTS and len(pair.salient) == 1],
    }
    for name, pairs in corpora.items():
        short = sorted(pairs, key=lambda pair: len(pair.sentence1 + pair.sentence2))[:SHORTEST]
        random.Random(0).shuffle(short)
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            write_jsonl(map(pair_record, short), file)


def print_table() -> None:
    """From the largest run of each model on each dataset, on the pairs that those share."""
    owner = local_owner(open_database(None))
    rows: dict[str, dict[str, str]] = {}
    titles, verdicts = [], []
    for dataset, names in FIGURES.items():
        largest = {
            f"`{run.short_model}`" + (", unfitted" if run.spec.readout == "none" else ""): run
            for run in sorted(list_runs(owner), key=lambda run: (run.done, run.id))
            if run.dataset == dataset and run.done
        }
        if not (runs := list(largest.values())):
            continue
        figures = run_figures(owner, runs)
        for metric in (figures.metrics[name] for name in names):
            titles.append(f"{metric.title} ({figures.whole.pairs} pairs)")
            values = dict(zip(largest, figures.whole.figures[metric.name].values(), strict=True))
            baselines = figures.baselines(metric, figures.runs[0])
            for row, value in (values | {f"*{b}*": v for b, v in baselines.items()}).items():
                rows.setdefault(row, {})[titles[-1]] = cell_text(metric.cell(value))
        verdicts.append(f"- `{dataset}`: {runs_verdict(Leaderboard(figures), runs).text}")
    print(f"| Model | {' | '.join(titles)} |\n|---|{'--:|' * len(titles)}")
    for row in sorted(rows, key=lambda row: (row.startswith("*"), row.lower())):
        print(f"| {row} | {' | '.join(rows[row].get(title, '') for title in titles)} |")
    print("", *verdicts, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("pairs", "table"))
    parser.add_argument("--to", type=Path, default=Path(), help="the folder for the pairs")
    options = parser.parse_args()
    if options.step == "pairs":
        write_pairs(options.to)
    else:
        print_table()


if __name__ == "__main__":
    main()
