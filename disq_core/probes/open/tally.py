"""A pair's counts at every threshold. They add up, so a summary never reads the answers again."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.flags import FLAGS, Link, find_links
from disq_core.probes.open.sense_auc import AUC_RELATIONS, sense_scores

THRESHOLDS = tuple(step / 20 for step in range(1, 20))
SHUFFLES = 20
_TOPOLOGY = ("symmetric", "contradiction", "symmetric_uncontradicted")
COUNTS = (
    "links", "checked", "hallucination", "unsupported", "control",
    *_TOPOLOGY,
    *(f"shuffled_{name}" for name in _TOPOLOGY),
)  # fmt: skip
"""The shuffled counts are summed over `SHUFFLES` shuffles."""


@dataclass(frozen=True, kw_only=True)
class Tally:
    """For the open probe, `counts` is `COUNTS` × `THRESHOLDS` and `scores` follows `AUC_RELATIONS`.

    `listed` counts the links and each flag at the default threshold, for sorting lists of pairs.
    `ceilings` has, for each flag, the threshold from which no link of the pair raises it.
    `claims` names the links at the default threshold.
    """

    counts: NDArray[np.uint32]
    scores: tuple[float, ...]
    listed: dict[str, int]
    ceilings: dict[str, float]
    claims: tuple[str, ...]

    @classmethod
    def of(cls, probed: ProbedPair, counts: ArrayLike, scores: Sequence[float]) -> "Tally":
        faint, links = (
            [link for link in find_links(probed, threshold) if not link.answer.paraphrase]
            for threshold in (THRESHOLDS[0], THRESHOLD)
        )
        return cls(
            counts=np.array(counts, dtype=np.uint32),
            scores=tuple(scores),
            listed={"links": len(links)}
            | {f: sum(f in link.flags for link in links) for f in FLAGS},
            ceilings={f: max((link.ceilings[f] for link in faint), default=0.0) for f in FLAGS},
            claims=tuple(
                f"{link.answer.source} {link.answer.relation} {link.answer.target}"
                for link in links
            ),
        )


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
    scores = sense_scores(probed) if probed.answers else (0.0,) * len(AUC_RELATIONS)
    return Tally.of(probed, np.vstack([*counts, _topology(links), shuffled]), scores)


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
