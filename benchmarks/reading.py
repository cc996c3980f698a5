"""How well a model's readings, links and flags agree with DiscoGeM's votes, and how fast it is.

Its documents are sorted by name, and taken in turn into two halves. The project's choices were made
on the first.
"""

import argparse
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy.stats import mannwhitneyu
from tqdm import tqdm

from disq_core.corpus.pair import Pair
from disq_core.models.loading import MASKED_MODEL, QA_MODEL, load_model
from disq_core.notebook.asking import read_pairs
from disq_core.notebook.results import Results
from disq_core.probes.answers import ProbedPair
from disq_core.probes.controls import ControlPool
from disq_core.probes.flags import FLAGS, Link, find_links
from disq_core.probes.open.reading import pair_reading
from disq_core.probes.readings import relation_votes
from disq_core.probes.registry import PROBES
from disq_core.probes.spec import RunSpec
from disq_core.report.render import table_text
from disq_core.report.table import Table

DISCOGEM = Path(os.environ.get("DISQ_TEST_DATA", "../shared/data")) / "discogem" / "pairs.jsonl"
ALL = RunSpec(model="any")
_STEP = 16


def fill(
    pairs: Sequence[Pair], among: Sequence[Pair], model: Any, how: RunSpec
) -> list[ProbedPair]:
    ask = PROBES["open"].asker(how, lambda: among, False)
    model = PROBES["open"].equip(how, model)
    steps = tqdm(range(0, len(pairs), _STEP), mininterval=30)
    return [one for start in steps for one in ask(pairs[start : start + _STEP], model)]


def vote_share(one: ProbedPair, link: Link) -> float:
    votes = relation_votes(one.pair)
    return votes[one.forwards(link.answer)] / votes.total()


def vote_ratio(links: Sequence[tuple[ProbedPair, Link]], flag: str) -> float:
    """The votes of flagged links, over what other links of the same relations get."""
    flagged: dict[str, list[float]] = defaultdict(list)
    others: dict[str, list[float]] = defaultdict(list)
    for one, link in links:
        group = flagged if flag in link.flags else others
        group[one.forwards(link.answer)].append(vote_share(one, link))
    both = flagged.keys() & others.keys()
    expected = sum(len(flagged[name]) * fmean(others[name]) for name in both)
    return sum(sum(flagged[name]) for name in both) / expected if expected else float("nan")


def crossed(probed: Sequence[ProbedPair]) -> list[ProbedPair]:
    """Each pair with the reverse answers of another that has as many events on each side."""
    alike = defaultdict(list)
    for one in probed:
        alike[tuple(event.id for event in one.events)].append(one)

    def asked_of(one: ProbedPair, side: int) -> tuple[Any, ...]:
        return tuple(answer for answer in one.answers if one.event(answer.source).side == side)

    return [
        replace(one, answers=asked_of(one, 1) + asked_of(own[(n + len(own) // 2) % len(own)], 2))
        for own in alike.values()
        for n, one in enumerate(own)
        if len(own) > 1
    ]


def link_figures(probed: Sequence[ProbedPair], unrelated: Sequence[ProbedPair]) -> dict[str, float]:
    found = [(one, find_links(one)) for one in probed]
    links = [(one, link) for one, own in found for link in own]
    strongest = [
        vote_share(one, max(own, key=lambda link: link.answer.strength)) if own else 0.0
        for one, own in found
    ]
    real, false = ([(pair_reading(p) or {})["none"] for p in own] for own in (probed, unrelated))

    def rate(test: Callable[[tuple[str, ...]], Any], own: Sequence[ProbedPair] = probed) -> float:
        return fmean(bool(test(link.flags)) for one in own for link in find_links(one))

    symmetric = rate(lambda flags: "symmetric" in flags)
    relations = Counter(one.forwards(link.answer) for one, link in links)
    return {
        "Strongest link's agreement": fmean(strongest),
        "Largest relation's share of links": max(relations.values()) / len(links),
        "Links with a strength over 0.95": fmean(link.answer.strength > 0.95 for _, link in links),
        "AUC, real against unrelated": mannwhitneyu(false, real)[0] / (len(real) * len(false)),
        "Real pairs with a link": fmean(bool(own) for _, own in found),
        "Unrelated pairs with a link": fmean(bool(find_links(one)) for one in unrelated),
        "Symmetric": symmetric,
        "… over that with another pair's reverse answers": symmetric
        / rate(lambda flags: "symmetric" in flags, crossed(probed)),
        "In contradiction or hallucinated": rate(lambda flags: set(flags) - {"symmetric"}),
        **{f"Votes, {flag} over not": vote_ratio(links, flag) for flag in FLAGS},
    }


def report(probed: Sequence[ProbedPair], unrelated: Sequence[ProbedPair]) -> None:
    docs = sorted({one.pair.doc or "" for one in probed})
    columns = {}
    for title, kept in (("All", docs), ("First half", docs[::2]), ("Second half", docs[1::2])):
        own, false = ([p for p in some if p.pair.doc in kept] for some in (probed, unrelated))
        reading = Results(ALL, PROBES["open"].tallier(ALL, tuple), own).summary()["reading"]
        columns[title] = {
            "Pairs": str(len(own)),
            **{
                name: "{value:.3f} [{low:.3f}, {high:.3f}]".format(**reading[name])
                for name in ("agreement", "commonest", "two_people", "panel", "mean_auc")
            },
            **{name: f"{value:.3f}" for name, value in link_figures(own, false).items()},
        }
    rows: list[Any] = [[name, *(c[name] for c in columns.values())] for name in columns["All"]]
    print(table_text(Table(columns=["Figure", *columns], rows=rows)))


def unrelated_pairs(pairs: Sequence[Pair]) -> list[Pair]:
    """Every third pair, with a sentence of another document as its second."""
    pool = ControlPool(pairs)
    return [replace(pair, sentence2=pool.pick(pair, 2)[0]) for pair in pairs[::3]]


def race(pairs: Sequence[Pair], model: Any) -> None:
    some, seconds = pairs[:: max(1, len(pairs) // _STEP)][:_STEP], []
    for runner, how in ((model, ALL), (load_model(QA_MODEL), ALL)):
        fill(pairs[1:2], pairs, runner, how)
        began = time.perf_counter()
        fill(some, pairs, runner, how)
        seconds.append((time.perf_counter() - began) / len(some))
    print(
        f"A pair takes {seconds[0]:.2f} s with all relations, and {seconds[1]:.2f} s with "
        f"{QA_MODEL}: {seconds[1] / seconds[0]:.2f} times as fast."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="?", type=Path, default=DISCOGEM)
    parser.add_argument("--model", default=MASKED_MODEL)
    parser.add_argument("--speed-only", action="store_true")
    options = parser.parse_args()
    pairs, model = read_pairs(options.pairs), load_model(options.model)
    race(pairs, model)
    if not options.speed_only:
        report(*(fill(own, pairs, model, ALL) for own in (pairs, unrelated_pairs(pairs))))


if __name__ == "__main__":
    main()
