"""A pair's links and flags as bytes, to filter and compare pairs without their answers."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from disq_core.probes.answers import THRESHOLD, THRESHOLDS, ProbedPair
from disq_core.probes.flags import FLAGS, Link, find_links
from disq_core.probes.relations import PLACES, RELATIONS

_BYTES = [(flag, relation) for flag in FLAGS for relation in (None, *RELATIONS)]


def listing_columns(probed: ProbedPair) -> dict[str, int | bytes]:
    """What lists of pairs sort and filter by. The counts are at the default threshold."""
    probed = probed.in_wording(0)
    links = find_links(probed, THRESHOLD)
    return {
        "links": len(links),
        **{flag: sum(flag in link.flags for link in links) for flag in FLAGS},
        "ceilings": _pack_ceilings(probed, find_links(probed, THRESHOLDS[0])),
        "claims": _pack_links(probed, links),
    }


def _pack_ceilings(probed: ProbedPair, links: Sequence[Link]) -> bytes:
    """A byte for each flag, of any relation and of each: at how many thresholds it is raised."""
    raised = dict.fromkeys(_BYTES, 0)
    for link in links:
        for flag, ceiling in link.ceilings.items():
            for place in ((flag, None), (flag, probed.forwards(link.answer))):
                raised[place] = max(raised[place], bisect_left(THRESHOLDS, ceiling))
    return bytes(raised.values())


def ceiling_test(flag: str, relation: str | None, threshold: float) -> tuple[int, bytes]:
    """A pair raises the flag if its byte at this place is greater than this one."""
    return _BYTES.index((flag, relation)), bytes([bisect_left(THRESHOLDS, threshold)])


def _pack_links(probed: ProbedPair, links: Sequence[Link]) -> bytes:
    """Four bytes a link: its relation, then 12 bits each for its two events."""
    number: dict[str | None, int] = {None: 0}
    for side in (1, 2):
        ids = (event.id for event in probed.events if event.side == side)
        number |= {name: (2 * n + side) % 4096 for n, name in enumerate(ids)}
    answers = (link.answer for link in links)
    codes = {PLACES[a.relation] | number[a.source] << 8 | number[a.target] << 20 for a in answers}
    return np.array(sorted(codes), dtype="<u4").tobytes()


def disputed_links(
    runs: Sequence[Mapping[int, bytes]], relations: Collection[str]
) -> dict[int, int]:
    """By shared pair, most first: how many of its links some runs make and others do not.

    Each run has its pairs' packed links by position. Only those of `relations` count.
    """
    shared, made = sorted(set(runs[0]).intersection(*runs)), []
    for run in runs:
        packed = list(map(run.__getitem__, shared))
        pairs = np.repeat(
            np.arange(len(packed)), np.fromiter(map(len, packed), np.intp, len(packed)) // 4
        )
        made.append(pairs << 32 | np.frombuffer(b"".join(packed), dtype="<u4"))
    # Each run's are in order already, which a stable sort makes use of.
    links = np.sort(np.concatenate(made), kind="stable")
    firsts = np.flatnonzero(np.diff(links, prepend=-1))
    disputed = links[firsts[np.diff(firsts, append=len(links)) < len(runs)]]
    asked = np.array([name in relations for name in RELATIONS])[disputed & 255]
    counts = np.bincount(disputed[asked] >> 32, minlength=len(shared))
    order = np.argsort(-counts, kind="stable")
    return dict(zip(np.array(shared)[order].tolist(), counts[order].tolist(), strict=True))
