"""The matrix (DISQM): row = the event asked about, column = the event that holds the answer."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from disq_core.corpus.pair import Event
from disq_core.probes.answers import THRESHOLD, Answer, ProbedPair
from disq_core.probes.flags import Link, find_links
from disq_core.probes.relations import NONE

Place = tuple[str, str | None]
"""A row and a column. The column None holds the answers that overlap no event."""


@dataclass(frozen=True, kw_only=True)
class Matrix:
    """`cells` has only the places that hold a link, each with its links, the strongest first."""

    events: tuple[Event, ...]
    cells: Mapping[Place, Sequence[Link]]

    def value(self, place: Place) -> float:
        return self.cells[place][0].answer.strength if place in self.cells else 0.0

    @property
    def links(self) -> list[Link]:
        return [link for links in self.cells.values() for link in links]

    def places(self) -> list[Place]:
        """Every place that a link could take."""
        return [
            (row.id, column)
            for row in self.events
            for column in (*(e.id for e in self.events if e.side != row.side), None)
        ]


def build_matrix(
    probed: ProbedPair, threshold: float = THRESHOLD, wanted: Callable[[Answer], bool] = bool
) -> Matrix:
    """Flags come from all the links, even where the matrix shows only the `wanted` ones."""
    cells = defaultdict(list)
    for link in sorted(find_links(probed, threshold), key=lambda link: -link.answer.strength):
        if wanted(link.answer) and not link.answer.paraphrase:
            cells[link.answer.source, link.answer.target].append(link)
    return Matrix(events=probed.events, cells=dict(cells))


def cell_probabilities(probed: ProbedPair) -> dict[tuple[str, str], dict[str, float]]:
    """For each ordered cell, those of the relations asked that can link, and of none.

    A model that gives one answer a question puts its strength in the cell that it points to. Its
    relations do not share one probability, so `none` is what the strongest leaves.
    """
    answers = [answer for answer in probed.in_wording(0).answers if answer.can_link]
    rated, cells = any(answer.cells for answer in answers), {}
    for source in probed.events:
        asked = [answer for answer in answers if answer.source == source.id]
        targets = [event.id for event in probed.events if event.side != source.side]
        for column, target in enumerate(targets if asked else ()):
            chances = {answer.relation: _chance(answer, column, target) for answer in asked}
            taken = sum(chances.values()) if rated else max(chances.values())
            cells[source.id, target] = chances | {NONE: round(max(0.0, 1 - taken), 6)}
    return cells


def _chance(answer: Answer, column: int, target: str) -> float:
    if answer.cells:
        return answer.cells[column]
    return answer.strength if answer.target == target and not answer.abstains else 0.0


def of_relation(probed: ProbedPair, relation: str | None) -> Callable[[Answer], bool]:
    """Answers that hold `relation` from sentence 1 to 2, whichever way round they were asked."""
    return lambda answer: relation in (None, probed.forwards(answer))


def place_name(place: Place) -> str:
    return f"{place[0]}-{place[1] or 'none'}"


def link_name(answer: Answer) -> str:
    """Unique among a pair's links. Stars are stored under it."""
    return f"{answer.source} → {answer.target or 'no event'}: {answer.relation}"
