"""What a probe stores for a pair."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from disq_core.corpus.cells import CellPlace, GoldCell, gold_by_place, gold_holds
from disq_core.corpus.pair import Event, Pair
from disq_core.models.contract import CERTAIN
from disq_core.probes.relations import LINKING, RELATIONS

THRESHOLD = 0.5
"""An answer is a link when its strength is above this, unless the user moves it."""
THRESHOLDS = tuple(step / 20 for step in range(1, 20))
"""Where the user can move it."""


@dataclass(frozen=True, kw_only=True)
class Control:
    """The same question, asked with `sentence` in place of the one that holds the answer."""

    sentence: str
    logit: float


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A model's answer to the `relation` question about event `source`.

    `start` and `end` lie in the other sentence, and are None where the answer is not in the text.
    `target` is the event there that the answer overlaps most. No `controls` means not checked.

    A true/false question names its `target`, and its `text` is yes or no. `expected` is the right
    answer where the pair's sense gives one, and `paraphrase` the number of its wording.
    `prompt`, `thinking`, `cut` and `reply` are as in `Said`.

    A masked model rates every cell. `cells` has this relation's probability with each event of the
    other sentence, and `pair_logit` its log-odds between the whole sentences. A question that links
    to several events has an answer for each.
    """

    source: str
    relation: str
    target: str | None
    question: str
    text: str
    start: int | None
    end: int | None
    strength: float
    logit: float
    controls: tuple[Control, ...] = ()
    prompt: str | None = None
    expected: bool | None = None
    paraphrase: int = 0
    mass: float | None = None
    thinking: str | None = None
    cut: str | None = None
    reply: str | None = None
    cells: tuple[float, ...] = ()
    pair_logit: float | None = None

    @property
    def unsupported(self) -> bool:
        return self.start is None and self.target is None

    @property
    def is_claim(self) -> bool:
        return self.start is None and self.target is not None

    @property
    def abstains(self) -> bool:
        return not self.text or (self.unsupported and self.logit <= -CERTAIN)

    @property
    def can_link(self) -> bool:
        return self.relation in LINKING or self.is_claim

    def is_link(self, threshold: float = THRESHOLD) -> bool:
        return self.strength > threshold and self.can_link and not self.abstains


@dataclass(frozen=True, kw_only=True)
class ProbedPair:
    """`left_out` counts the events over the limit, for each side.

    A pair that the model could not take has no answers, and `refusal` says why. One whose
    sense the true/false probe leaves out has neither. With `fitted`, the model's read-out was
    fitted on this pair, so it is no test of it.

    Some pairs are probed again with an unrelated sentence 2. `control_pair` has the highest
    strength that each relation got there, of those that made a link at some threshold.
    """

    pair: Pair
    events: tuple[Event, ...]
    answers: tuple[Answer, ...]
    left_out: tuple[int, int] = (0, 0)
    refusal: str | None = None
    fitted: bool = False
    control_pair: Mapping[str, float] | None = None

    def event(self, event_id: str) -> Event:
        return next(event for event in self.events if event.id == event_id)

    def forwards(self, answer: Answer) -> str:
        """Its relation, turned to run from sentence 1 to sentence 2."""
        first = self.event(answer.source).side == 1
        return answer.relation if first else RELATIONS[answer.relation].converse

    def place(self, answer: Answer) -> CellPlace | None:
        """Its cell, from sentence 1 to sentence 2. None if it overlaps no event."""
        if answer.target is None:
            return None
        first = self.event(answer.source).side == 1
        return (answer.source, answer.target) if first else (answer.target, answer.source)

    def gold_cell(self, answer: Answer) -> GoldCell | None:
        """What it claims, as gold would say it."""
        if (place := self.place(answer)) is None:
            return None
        first, second = (self.event(name).predicate for name in place)
        return GoldCell(first, second, self.forwards(answer))

    @cached_property
    def gold(self) -> dict[CellPlace, list[GoldCell]]:
        return gold_by_place(self.pair, self.events)

    def gold_verdict(self, answer: Answer) -> bool | None:
        """Whether the gold gives its cell its relation. None where it is unjudged."""
        place = self.place(answer)
        return gold_holds(self.gold.get(place, ()), self.forwards(answer)) if place else None

    def in_wording(self, number: int) -> "ProbedPair":
        """With the answers to that wording, as if it were the only one.

        A masked model's answers are the same in every wording, and are kept once.
        """
        if not any(answer.paraphrase for answer in self.answers):
            return self
        answers = (replace(a, paraphrase=0) for a in self.answers if a.paraphrase == number)
        control = None if number else self.control_pair
        return replace(self, answers=tuple(answers), control_pair=control)

    def only(self, relations: Collection[str]) -> "ProbedPair":
        answers = tuple(answer for answer in self.answers if answer.relation in relations)
        control = self.control_pair and {
            r: s for r, s in self.control_pair.items() if r in relations
        }
        return replace(self, answers=answers, control_pair=control)
