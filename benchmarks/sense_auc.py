"""Sense AUC of a model on pairs in JSON Lines: `python -m benchmarks.sense_auc [PAIRS]`."""

import argparse
import os
import sys
import time
from pathlib import Path
from statistics import fmean

from scipy.stats import mannwhitneyu

from disq_core.english import pipeline_name
from disq_core.files.source import load_files
from disq_core.models.loading import QA_MODEL, load_model
from disq_core.notebook.asking import read_pairs
from disq_core.probes.answers import ProbedPair
from disq_core.probes.method import read_wording
from disq_core.probes.open.asking import probe_pairs
from disq_core.probes.open.probe import OpenProbe
from disq_core.probes.open.tally import AUC_RELATIONS, sense_scores
from disq_core.probes.open.wording import DEFAULT_WORDING, Wording
from disq_core.probes.relations import gold_relation

GUM_PAIRS = Path(os.environ.get("DISQ_TEST_DATA", "../shared/data")) / "gum" / "pairs.jsonl"
_CHUNK = 16


def report(probed: list[ProbedPair]) -> None:
    scored = [(gold_relation(each.pair.sense), sense_scores(each)) for each in probed]
    aucs = []
    for n, relation in enumerate(AUC_RELATIONS):
        own = [scores[n] for gold, scores in scored if gold == relation]
        others = [scores[n] for gold, scores in scored if gold != relation]
        if not own or not others:
            sys.exit(f"The AUC needs pairs of each of {', '.join(AUC_RELATIONS)}.")
        aucs.append(mannwhitneyu(own, others).statistic / (len(own) * len(others)))
        print(f"{relation:8} {aucs[-1]:.3f}  (n = {len(own)})")
    print(f"{'mean':8} {fmean(aucs):.3f}  (n = {len(scored)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="?", type=Path, default=GUM_PAIRS)
    parser.add_argument("--model", default=QA_MODEL)
    parser.add_argument("--device")
    parser.add_argument("--wording", type=Path, help="a TOML or JSON file")
    options = parser.parse_args()

    wording = DEFAULT_WORDING
    if options.wording:
        wording = Wording.from_dict(read_wording(load_files([options.wording])[0], OpenProbe.name))
    pairs = [p for p in read_pairs(options.pairs) if gold_relation(p.sense) in AUC_RELATIONS]
    model = load_model(options.model, device=options.device)
    started = time.perf_counter()
    probed: list[ProbedPair] = []
    for start in range(0, len(pairs), _CHUNK):
        # The score does not use controls, which would only add to the time.
        probed += probe_pairs(pairs[start : start + _CHUNK], model, controls=None, wording=wording)
        print(f"{len(probed)} of {len(pairs)} pairs", file=sys.stderr, flush=True)
    answered = [each for each in probed if each.answers]
    print(f"{model.info.name} on {model.info.device}, {pipeline_name()}")
    print(
        f"{sum(len(each.answers) for each in answered)} questions in "
        f"{time.perf_counter() - started:.0f} s; {len(probed) - len(answered)} pairs refused"
    )
    report(answered)


if __name__ == "__main__":
    main()
