"""The matrix (DISQM): row = the event asked about, column = the event that holds the answer."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from disq_core.corpus.pair import Event
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.flags import FLAGS, Link, find_links

Place = tuple[str, str | None]
"""A row and a column. The column None holds the answers that overlap no event."""


@dataclass(frozen=True)
class MatrixCell:
    """The links from one event to another, strongest first."""

    links: tuple[Link, ...]

    @property
    def value(self) -> float:
        return self.links[0].answer.strength

    @property
    def flags(self) -> tuple[str, ...]:
        return tuple(flag for flag in FLAGS if any(flag in link.flags for link in self.links))


@dataclass(frozen=True, kw_only=True)
class Matrix:
    """`cells` has only the places that hold a link."""

    events: tuple[Event, ...]
    cells: Mapping[Place, MatrixCell]

    def value(self, place: Place) -> float:
        return self.cells[place].value if place in self.cells else 0.0

    def places(self) -> list[Place]:
        """Every place that a link could take."""
        return [
            (row.id, column)
            for row in self.events
            for column in (*(e.id for e in self.events if e.side != row.side), None)
        ]


def build_matrix(
    probed: ProbedPair, threshold: float = THRESHOLD, relation: str | None = None
) -> Matrix:
    """Flags come from all the links, even where the matrix shows one relation."""
    found = defaultdict(list)
    for link in sorted(find_links(probed, threshold), key=lambda link: -link.answer.strength):
        if relation in (None, link.answer.relation) and not link.answer.paraphrase:
            found[link.answer.source, link.answer.target].append(link)
    return Matrix(
        events=probed.events,
        cells={place: MatrixCell(tuple(links)) for place, links in found.items()},
    )
