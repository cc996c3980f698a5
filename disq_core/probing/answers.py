"""What a probe stores for a pair."""

from dataclasses import dataclass

from disq_core.corpus.pair import Event, Pair

THRESHOLD = 0.5
"""An answer is a link when its strength is above this, unless the user moves it."""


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


@dataclass(frozen=True, kw_only=True)
class ProbedPair:
    """`left_out` counts the events over the limit, for each side.

    A pair that the model could not take has no answers, and `refusal` says why.
    """

    pair: Pair
    events: tuple[Event, ...]
    answers: tuple[Answer, ...]
    left_out: tuple[int, int] = (0, 0)
    refusal: str | None = None

    def event(self, event_id: str) -> Event:
        return next(event for event in self.events if event.id == event_id)
