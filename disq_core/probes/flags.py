"""Links and their topology flags: pure functions of a pair's stored answers."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from disq_core.models.contract import sigmoid
from disq_core.probes.answers import THRESHOLD, Answer, ProbedPair
from disq_core.probes.relations import RELATIONS

_OPPOSITES = [
    f"{first}/{second}"
    for first, second in combinations(RELATIONS, 2)
    if second in RELATIONS[first].incompatible
]
FLAGS = {
    "symmetric": "the model makes the same link when it is asked the other way round",
    "contradiction": "another link between the same two events says the opposite. Only these "
    f"count as opposites: {', '.join(_OPPOSITES)}",
    "hallucination": "the answer does not rest on the other sentence",
}
FLAG_TITLES = dict(zip(FLAGS, ("Symmetric", "In contradiction", "Hallucinated"), strict=True))
CONTROL_SHARE = 0.9
"""A link is hallucinated if an unrelated sentence gives its answer this much of its probability."""


@dataclass(frozen=True, kw_only=True)
class Link:
    """An answer above the threshold, with the evidence for its flags."""

    answer: Answer
    mirror: Answer | None
    conflicts: tuple[Answer, ...]

    @property
    def checked(self) -> bool:
        """Whether a hallucination could have been found."""
        return self.answer.unsupported or bool(self.answer.controls)

    @property
    def best_control(self) -> float:
        """The highest probability of an answer, against none, with an unrelated sentence."""
        return max((sigmoid(control.logit) for control in self.answer.controls), default=0.0)

    @property
    def hallucination(self) -> str | None:
        """The cause: "unsupported" (not in the text) or "control" (another sentence would do)."""
        answer = self.answer
        if answer.unsupported:
            return "unsupported"
        if answer.controls and self.best_control >= CONTROL_SHARE * sigmoid(answer.logit):
            return "control"
        return None

    @property
    def weaker(self) -> bool | None:
        """Whether a link that it contradicts is stronger. None if it contradicts none."""
        if not self.conflicts:
            return None
        return any(other.strength > self.answer.strength for other in self.conflicts)

    @property
    def ceilings(self) -> dict[str, float]:
        """For each flag, the threshold from which it is no longer raised; 0 if it is not now."""
        strength = self.answer.strength
        return {
            "symmetric": min(strength, self.mirror.strength) if self.mirror else 0.0,
            "contradiction": min(strength, max((c.strength for c in self.conflicts), default=0.0)),
            "hallucination": strength if self.hallucination else 0.0,
        }

    @property
    def flags(self) -> tuple[str, ...]:
        return tuple(flag for flag, ceiling in self.ceilings.items() if ceiling)


def find_links(probed: ProbedPair, threshold: float = THRESHOLD) -> tuple[Link, ...]:
    strong = [(a, probed.forwards(a)) for a in probed.answers if a.is_link(threshold)]
    between: dict[frozenset[object], list[tuple[Answer, str]]] = defaultdict(list)
    for answer, forwards in strong:
        if answer.target is not None:
            between[_ends(answer)].append((answer, forwards))

    links = []
    for answer, forwards in strong:
        barred = RELATIONS[forwards].incompatible
        others = between.get(_ends(answer), [])
        mirrors = (a for a, r in others if r == forwards and a.source != answer.source)
        conflicts = tuple(a for a, r in others if r in barred)
        links.append(Link(answer=answer, mirror=next(mirrors, None), conflicts=conflicts))
    return tuple(links)


def _ends(answer: Answer) -> frozenset[object]:
    """Answers to one wording are not set against those to another."""
    return frozenset((answer.source, answer.target, answer.paraphrase))
