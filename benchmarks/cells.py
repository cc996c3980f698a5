"""Whether a masked model's cells mean something: on MATRES, GUM and DiscoGeM.

Each corpus's documents are halved by a hash. Settings were chosen on one half, and figures are
reported on the other.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from scipy.stats import mannwhitneyu

from benchmarks.corpora import CORPORA, DISCOGEM, is_reported
from db.results import packed_answers
from disq_core.corpus.cells import gold_cells
from disq_core.corpus.pair import Pair
from disq_core.models.contract import Filler
from disq_core.models.loading import MASKED_MODEL, load_model
from disq_core.notebook.asking import read_pairs
from disq_core.notebook.results import Results
from disq_core.probes.answers import ProbedPair
from disq_core.probes.controls import ControlPool
from disq_core.probes.flags import FLAGS, Link, find_links
from disq_core.probes.matrix import cell_probabilities
from disq_core.probes.open.calibration import CachedFiller, fit_readout
from disq_core.probes.open.masked_asking import probe_masked
from disq_core.probes.open.readout import RelationRater, readout_for
from disq_core.probes.readings import relation_votes
from disq_core.probes.registry import PROBES
from disq_core.probes.relations import LINKING
from disq_core.probes.spec import RunSpec
from disq_core.report.plain import plain

Figures = Iterator[tuple[str, str]]
LATER, EARLIER = ("after", "result"), ("before", "reason")
BLIND_LINKS = 200
_TIMING = """
import sys, time, disq_core as disq
pairs, model = disq.read_pairs(sys.argv[1])[::19], disq.load_model(sys.argv[2], device="cpu")
disq.probe(pairs[:1], model)
wall, cpu = time.perf_counter(), time.process_time()
count = len(disq.probe(pairs[1:], model))
print(count, (time.perf_counter() - wall) / count, (time.process_time() - cpu) / count)
"""


class Sample(NamedTuple):
    """At most `limit` pairs of one half of a corpus's documents."""

    reported: bool
    limit: int | None

    def of(self, pairs: Iterable[Pair]) -> list[Pair]:
        half = [pair for pair in pairs if is_reported(pair.doc) == self.reported]
        random.Random(0).shuffle(half)
        return half[: self.limit]


def share(cases: Iterable[bool]) -> str:
    found = list(cases)
    return f"{fmean(found):.3f} ({sum(found)} of {len(found)})" if found else "no cases"


def auc(higher: Sequence[float], lower: Sequence[float]) -> float:
    return float(mannwhitneyu(higher, lower)[0]) / len(higher) / len(lower)


def links_in(probed: ProbedPair, places: Iterable[tuple[str, str]]) -> list[Link]:
    ends = [set(place) for place in places]
    return [link for link in find_links(probed) if {link.answer.source, link.answer.target} in ends]


def order_auc(results: Sequence[ProbedPair]) -> str:
    """A cell's score is the share of later in its ordered relations, over both directions."""
    aucs = []
    for probed in results:
        cells = cell_probabilities(probed)
        scores: dict[str, list[float]] = {"after": [], "before": [], "during": []}
        for cell in gold_cells(probed.pair):
            for place in cell.places(probed.events):
                there, back = cells[place], cells[place[::-1]]
                later = sum(there[r] for r in LATER) + sum(back[r] for r in EARLIER)
                earlier = sum(there[r] for r in EARLIER) + sum(back[r] for r in LATER)
                scores[cell.relation].append(later / (later + earlier) if later + earlier else 0.5)
        if scores["after"] and scores["before"]:
            aucs.append(auc(scores["after"], scores["before"]))
    return f"{fmean(aucs):.3f} ({len(aucs)} pairs whose events keep both orders)"


def matres(model: Filler, sample: Sample) -> Figures:
    everything = read_pairs(CORPORA / "cells" / "matres.jsonl")
    mixed = [p for p in everything if {"after", "before"} <= {c.relation for c in gold_cells(p)}]
    pairs, readout, pool = sample.of(mixed), readout_for(model), ControlPool(everything)
    results = probe_masked(pairs, RelationRater(model, readout), controls=pool)
    linked, judged, gold = [], [], 0
    for probed in results:
        for cell in (cell for cell in gold_cells(probed.pair) if cell.relation != "during"):
            gold += 1
            if places := cell.places(probed.events):
                made = [(k, probed.forwards(k.answer)) for k in links_in(probed, places)]
                ordered = [(link, r in LATER) for link, r in made if r in LATER + EARLIER]
                judged += [(k.flags, later == (cell.relation == "after")) for k, later in ordered]
                linked.append(bool(ordered))
    doubted = {"contradiction", "hallucination"}
    yield (
        "MATRES pairs with both orders",
        f"{len(pairs)}; {len(linked)} of {gold} cells match events",
    )
    yield "  ordered links in the right order", share(right for _, right in judged)
    yield "  matched cells with an ordered link", share(linked)
    yield "  AUC of later against earlier, within a pair", order_auc(results)
    other_half = sample._replace(reported=not sample.reported).of(mixed)
    fitted = RelationRater(model, fit_readout(model, other_half, pool, readout))
    title = f"  … after calibrating on {len(other_half)} pairs of the other half"
    yield title, order_auc(probe_masked(pairs, fitted, controls=None))
    yield "  ordered links that are ●", share("symmetric" in flags for flags, _ in judged)
    yield "  ● in the right order", share(right for flags, right in judged if "symmetric" in flags)
    yield "  ✖ and ▲ in the right order", share(r for flags, r in judged if doubted & {*flags})
    yield "  the others in the right order", share(r for f, r in judged if not doubted & {*f})


def gum(model: Filler, sample: Sample) -> Figures:
    """The reading that ships was fitted on all these pairs, and its choice of a cell on half."""
    everything = read_pairs(CORPORA / "cells" / "gum.jsonl")
    pairs = sample.of(pair for pair in everything if gold_cells(pair)[0].relation in LINKING)
    linked, in_gold, main_is_gold = [], [], []
    for probed in probe_masked(pairs, RelationRater(model, readout_for(model)), controls=None):
        places = gold_cells(probed.pair)[0].places(probed.events)
        if 0 < 2 * len(places) < len(cell_probabilities(probed)):
            strongest = max(find_links(probed), key=lambda k: k.answer.strength, default=None)
            linked.append(strongest is not None)
            in_gold.append(strongest in links_in(probed, places))
            by_depth = sorted(probed.events, key=lambda event: event.depth)
            main = tuple(next(e.id for e in by_depth if e.side == side) for side in (1, 2))
            main_is_gold.append(main in places)
    yield "GUM pairs, less same-situation", f"{len(pairs)}; {len(linked)} offer a choice of cells"
    yield "  the strongest link is in the gold cell", share(in_gold)
    yield "  … of those with a link", share(compress(in_gold, linked))
    yield "  the first main clauses are the gold cell", share(main_is_gold)


def discogem(model: Filler, sample: Sample, links_file: Path | None) -> Figures:
    everything = read_pairs(DISCOGEM)
    pairs, strangers = sample.of(everything), ControlPool(everything, size=None)
    apart = [replace(pair, sentence2=strangers.pick(pair, 2)[0]) for pair in pairs[::2]]
    spec, rater = RunSpec(model=model.info.name), RelationRater(model, readout_for(model))
    real = PROBES["open"].asker(spec, lambda: everything, False)(pairs, rater)
    unrelated = probe_masked(apart, rater, controls=ControlPool(everything))
    summary = Results(spec, PROBES["open"].tallier(spec, tuple), real).summary()
    links = [(probed, link) for probed in real for link in find_links(probed)]

    def interval(figure: dict[str, Any]) -> str:
        if figure["low"] is None:
            return str(figure["reason"])
        return "{value:.3f} [{low:.3f}, {high:.3f}], n = {n}".format(**figure)

    def has_sound_link(probed: ProbedPair) -> bool:
        return any(not link.hallucination for link in find_links(probed))

    yield "DiscoGeM pairs", f"{len(pairs)}, with {len(links)} links"
    yield "  agreement with a person", interval(summary["reading"]["agreement"])
    yield "  … of another person", interval(summary["reading"]["two_people"])
    yield "  mean AUC", interval(summary["reading"]["mean_auc"])
    yield "  real pairs with a link", share(bool(find_links(probed)) for probed in real)
    yield "  … that has no ▲", share(map(has_sound_link, real))
    yield "  unrelated pairs with a link", share(bool(find_links(probed)) for probed in unrelated)
    yield "  … that has no ▲", share(map(has_sound_link, unrelated))
    yield "  control pairs with a link", interval(summary["overall"]["unrelated_linked"])
    for flag in FLAGS:
        yield f"  links flagged {flag}", share(flag in link.flags for _, link in links)
        for title, is_raised in (("them", True), ("the others", False)):
            votes = [vote_share(p, link) for p, link in links if (flag in link.flags) == is_raised]
            yield f"  … people's votes for {title}", f"{fmean(votes):.3f}" if votes else "no cases"
    stored = ([plain(probed.events), packed_answers(probed)] for probed in real)
    sizes = [len(json.dumps(record, separators=(",", ":"))) for record in stored]
    yield "  stored events and answers, KB a pair", f"{fmean(sizes) / 1000:.1f}"
    if links_file:
        write_links(links, links_file)


def vote_share(probed: ProbedPair, link: Link) -> float:
    votes = relation_votes(probed.pair)
    return votes[probed.forwards(link.answer)] / max(1, votes.total())


def write_links(links: Sequence[tuple[ProbedPair, Link]], path: Path) -> None:
    """Drawn at random, flagged or not, with nothing to go by but the text."""
    with path.open("w", encoding="utf-8") as file:
        for probed, link in random.Random(0).sample(links, min(BLIND_LINKS, len(links))):
            pair, answer = probed.pair, link.answer
            name = f"{pair.id}/{answer.source}/{answer.target}"
            texts = {"id": name, "sentence1": pair.sentence1, "sentence2": pair.sentence2}
            record = texts | {"question": answer.question, "answer": answer.text}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")


def timing(model: str, other_checkout: Path) -> Figures:
    """Each checkout probes the same pairs through its Python API, in a process of its own."""
    for title, folder in (("This checkout", Path.cwd()), ("The other", other_checkout.resolve())):
        command = [sys.executable, "-c", _TIMING, str(DISCOGEM.resolve()), model]
        environment = os.environ | {"PYTHONPATH": str(folder)}
        printed = subprocess.check_output(command, cwd=folder, env=environment, text=True)
        count, wall, cpu = map(float, printed.split())
        yield f"{title}, seconds a pair", f"{wall:.2f}, and {cpu:.2f} of CPU ({count:.0f} pairs)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MASKED_MODEL)
    parser.add_argument("--pairs", type=int, help="draw at most so many pairs of each corpus")
    parser.add_argument("--choosing", action="store_true", help="on the half for choosing")
    parser.add_argument("--links", type=Path, help=f"write {BLIND_LINKS} links to label blind")
    parser.add_argument("--time-beside", type=Path, help="only time this checkout and that one")
    options = parser.parse_args()
    if options.time_beside:
        parts = [timing(options.model, options.time_beside)]
    else:
        model = CachedFiller(load_model(options.model), lambda *_: None)
        sample = Sample(reported=not options.choosing, limit=options.pairs)
        half = "settings were chosen on" if options.choosing else "is for reporting"
        drawn = f"At most {options.pairs} pairs, at random," if options.pairs else "All the pairs"
        print(f"{drawn} from the half of each corpus's documents that {half}.")
        parts = [matres(model, sample), gum(model, sample), discogem(model, sample, options.links)]
    for part in parts:
        for title, value in part:
            print(f"{title:<56}{value}", flush=True)


if __name__ == "__main__":
    main()
