"""Runs side by side, on the pairs that all of them answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from disq_core.probing.answers import THRESHOLD
from disq_core.probing.summary import RATES, RunSummary, Tallies, sense_auc_draws, summarise
from disq_core.probing.tally import THRESHOLDS
from disq_core.statistics.estimate import Difference

TESTED = ("symmetric", "contradiction", "symmetric_uncontradicted", "hallucination")


@dataclass(frozen=True, kw_only=True)
class Comparison:
    pairs: int
    summaries: Mapping[str, RunSummary]
    differences: Mapping[str, tuple[Difference, ...]]


def compare(
    runs: Mapping[str, Tallies],
    threshold: float = THRESHOLD,
    *,
    match_links: bool = False,
    seed: int = 0,
) -> Comparison:
    """With `match_links`, each later run takes the threshold nearest the first's link rate."""
    shared = reduce(np.intersect1d, [tallies.positions for tallies in runs.values()])
    runs = {
        name: tallies.only(np.isin(tallies.positions, shared)) for name, tallies in runs.items()
    }
    first = next(iter(runs.values()))
    links = first.column("links", threshold).sum()
    at = {
        name: _nearest(tallies, links, threshold) if match_links else threshold
        for name, tallies in runs.items()
    }
    bootstrap, each = first.bootstrap(seed), np.ones(len(shared))
    ratios = {"links_per_pair": ("links", None)} | {rate: (rate, RATES[rate]) for rate in TESTED}
    differences = {
        figure: bootstrap.differences(
            {
                name: bootstrap.ratio_draws(
                    tallies.column(part, at[name]),
                    tallies.column(whole, at[name]) if whole else each,
                )
                for name, tallies in runs.items()
            },
            each,
            empty="a run has no links",
            n=len(shared),
        )
        for figure, (part, whole) in ratios.items()
    }
    aucs = {name: sense_auc_draws(tallies, seed) for name, tallies in runs.items()}
    scored, _, resampled = next(iter(aucs.values()))
    differences["sense_auc"] = resampled.differences(
        {name: draws["mean"] for name, (_, draws, _) in aucs.items()},
        [True] * scored,
        empty="it needs pairs of each of the four senses",
        n=scored,
    )
    return Comparison(
        pairs=len(shared),
        summaries={name: summarise(tallies, at[name], seed) for name, tallies in runs.items()},
        differences=differences,
    )


def _nearest(tallies: Tallies, links: float, preferred: float) -> float:
    return min(
        THRESHOLDS,
        key=lambda t: (abs(tallies.column("links", t).sum() - links), abs(t - preferred)),
    )


def disputed_links(claims: Sequence[Sequence[str]]) -> int:
    """How many of a pair's links some runs make and others do not."""
    sets = [set(own) for own in claims]
    return len(set.union(*sets) - set.intersection(*sets))
