"""A pair's counts at every threshold, and the scores that its answers give the relations."""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from disq_core.probes.answers import THRESHOLDS, ProbedPair
from disq_core.probes.flags import Link, find_links
from disq_core.probes.open.reading import READING_SCORES, open_reading, reading_scores
from disq_core.probes.summary.tallies import Layout, Tally

SHUFFLES = 20
_TOPOLOGY = ("symmetric", "contradiction", "symmetric_uncontradicted")
COUNTS = (
    "links", "checked", "hallucination", "unsupported", "control",
    *_TOPOLOGY,
    *(f"shuffled_{name}" for name in _TOPOLOGY),
)  # fmt: skip
"""The shuffled counts are summed over `SHUFFLES` shuffles."""
LAYOUT = Layout(version=3, counts=COUNTS, steps=THRESHOLDS, scores=READING_SCORES)


def tally_pair(probed: ProbedPair, seed: int = 0) -> Tally:
    links = find_links(probed, THRESHOLDS[0])
    alive = _above([link.answer.strength for link in links])
    kinds = (
        [True] * len(links),
        [link.checked for link in links],
        [link.hallucination is not None for link in links],
        [link.hallucination == "unsupported" for link in links],
        [link.hallucination == "control" for link in links],
    )
    shuffler = random.Random(f"{seed} {probed.pair.id}")
    shuffled = sum(
        _topology(find_links(_shuffle(probed, shuffler), THRESHOLDS[0])) for _ in range(SHUFFLES)
    )
    counts = [alive[np.array(kind, dtype=bool)].sum(axis=0) for kind in kinds]
    counts += [*_topology(links), *np.asarray(shuffled)]
    named, reading = dict(zip(COUNTS, counts, strict=True)), open_reading(probed)
    return Tally.of(probed, named, [reading_scores(reading)], reading)


def _above(ceilings: list[float]) -> NDArray[np.bool_]:
    return np.array(ceilings).reshape(-1, 1) > np.array(THRESHOLDS)


def _topology(links: tuple[Link, ...]) -> NDArray[np.int64]:
    ceilings = [link.ceilings for link in links]
    symmetric = _above([c["symmetric"] for c in ceilings])
    contradiction = _above([c["contradiction"] for c in ceilings])
    return np.array([symmetric, contradiction, symmetric & ~contradiction]).sum(axis=1)


def _shuffle(probed: ProbedPair, shuffler: random.Random) -> ProbedPair:
    """What a model that ignores the relation could equally have answered."""
    by_event = defaultdict(list)
    for answer in probed.answers:
        by_event[answer.source].append(answer)
    answers = []
    for own in by_event.values():
        relations = shuffler.sample([answer.relation for answer in own], len(own))
        answers += [
            replace(answer, relation=relation)
            for answer, relation in zip(own, relations, strict=True)
            if answer.is_link(THRESHOLDS[0])
        ]
    return replace(probed, answers=tuple(answers))
