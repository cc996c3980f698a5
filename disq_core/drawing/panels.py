"""A matrix as two panels with the same axes: sentence 1's events down, and sentence 2's across.

The upper one has the links asked about sentence 1, and the lower one those asked about sentence 2,
turned to run from sentence 1. So a symmetric link reads the same in the same place of both.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from disq_core.corpus.pair import Event
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.probes.flags import Link
from disq_core.probes.matrix import Matrix, Place, link_name

MARKS = {"symmetric": "●", "contradiction": "✖", "hallucination": "▲"}
INK, PAPER = "#14202e", "#ffffff"


class Shade(NamedTuple):
    name: str
    fill: str
    ink: str


# Models are mostly very sure, so the steps shorten towards 1.
_STEPS = (0.5, 0.6, 0.75, 0.9, 0.99, 0.999)
SHADES = (
    Shade("to 0.5", "#f3f7fc", INK),
    Shade("over 0.5", "#dbe9f6", INK),
    Shade("over 0.6", "#b7d4ea", INK),
    Shade("over 0.75", "#88bddc", INK),
    Shade("over 0.9", "#509ccc", INK),
    Shade("over 0.99", "#2068ab", PAPER),
    Shade("over 0.999", "#08306b", PAPER),
)
_GOLD = Shade("gold cell", "#fff8dc", INK)
# None is blue, which stands for strength.
_HUES = (
    (230, 159, 0), (204, 121, 167), (150, 150, 150), (150, 90, 210),
    (0, 158, 115), (215, 200, 40), (213, 60, 30), (120, 170, 40),
)  # fmt: skip


class Stripe(NamedTuple):
    """One link, or one gold relation."""

    text: str
    shade: Shade
    tip: str


Stripes = Mapping[Place, Sequence[Stripe]]


class Panel(NamedTuple):
    """A row or a column of None is for the answers that overlap no event."""

    side: int
    rows: Sequence[Event | None]
    columns: Sequence[Event | None]

    @property
    def title(self) -> str:
        check = " (a consistent model gives the same links)" if self.side == 2 else ""
        return f"Asked about sentence {self.side}{check}"

    def place(self, row: Event | None, column: Event | None) -> Place:
        source, target = (row, column) if self.side == 1 else (column, row)
        assert source is not None
        return source.id, target.id if target else None


def panels(events: Sequence[Event], used: Collection[Place]) -> list[Panel]:
    first, second = ([event for event in events if event.side == side] for side in (1, 2))

    def spare(asked: Sequence[Event]) -> list[None]:
        return [None] if any((event.id, None) in used for event in asked) else []

    return [Panel(1, first, [*second, *spare(first)]), Panel(2, [*first, *spare(second)], second)]


def hues(events: Sequence[Event]) -> dict[str, tuple[int, int, int]]:
    """By event id. Sentence 2 starts half-way round, so its hues differ from sentence 1's."""
    return {
        event.id: _HUES[(index + 4 * (side - 1)) % len(_HUES)]
        for side in (1, 2)
        for index, event in enumerate(e for e in events if e.side == side)
    }


def tints(events: Sequence[Event]) -> dict[str, str]:
    """By event id, the CSS colour behind its words, in the sentence and on the matrix's axes."""
    return {name: "rgba({}, {}, {}, 0.3)".format(*hue) for name, hue in hues(events).items()}


def link_stripes(
    probed: ProbedPair, matrix: Matrix, more: Callable[[Answer], str] = lambda _: ""
) -> Stripes:
    """`more` gives what follows a link's relation and flags."""

    def stripe(link: Link) -> Stripe:
        answer, marks = link.answer, [MARKS[flag] for flag in link.flags]
        text = " ".join([probed.forwards(answer), *marks, more(answer)]).strip()
        tip = f"Strength {answer.strength:.2f}: {answer.question} {answer.text}"
        return Stripe(text, SHADES[bisect_left(_STEPS, answer.strength)], tip)

    return {place: list(map(stripe, links)) for place, links in matrix.cells.items()}


def flags_key(stripes: Stripes) -> list[str]:
    """Each flag that is there, after its mark."""
    texts = [stripe.text for of_cell in stripes.values() for stripe in of_cell]
    return [f"{mark} {flag}" for flag, mark in MARKS.items() if any(mark in t for t in texts)]


def stripes_key(stripes: Stripes, box: Callable[[Stripe], str]) -> str:
    """The flags and the shades that are there. `box` draws a shade."""
    shades = dict.fromkeys(stripe.shade for of_cell in stripes.values() for stripe in of_cell)
    steps = [box(Stripe(shade.name, shade, "")) for shade in SHADES if shade in shades]
    others = [box(Stripe(s.name, s, "")) for s in shades if s not in (*SHADES, _GOLD)]
    if steps:
        others.append(f"a link's strength: {' '.join(steps)}")
    return "; ".join([*flags_key(stripes), *others]) or "No link."


def with_gold(probed: ProbedPair, stripes: Stripes) -> Stripes:
    """Each gold cell's relation follows the links of its places, in both panels."""
    added = {place: list(of_cell) for place, of_cell in stripes.items()}
    for (first, second), cells in probed.gold.items():
        for cell in cells:
            stripe = Stripe(f"gold: {cell.text}", _GOLD, f"Gold from {cell.origin}: {cell.text}")
            for place in ((first, second), (second, first)):
                if stripe not in added.setdefault(place, []):
                    added[place].append(stripe)
    return added


def difference_stripes(probed: ProbedPair, matrices: Mapping[str, Matrix]) -> Stripes:
    """The links of two matrices with the same events, shaded by who makes them."""
    first, second = matrices
    made = [{link_name(k.answer): k.answer for k in matrix.links} for matrix in matrices.values()]
    shades = {
        (True, False): Shade(f"only {first}", "#2068ab", PAPER),
        (False, True): Shade(f"only {second}", "#f1a340", INK),
        (True, True): Shade("both", "#d9dde3", INK),
    }
    stripes: dict[Place, list[Stripe]] = {}
    for name, answer in (made[0] | made[1]).items():
        shade = shades[name in made[0], name in made[1]]
        stripe = Stripe(probed.forwards(answer), shade, answer.question)
        stripes.setdefault((answer.source, answer.target), []).append(stripe)
    return stripes
