"""Pairs and events that a user types."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from disq_core.corpus.alignment import align_event
from disq_core.corpus.cells import CORRECTION, moved
from disq_core.corpus.pair import Event, Pair, event_id
from disq_core.errors import DisqError
from disq_core.files import limits

MAX_EVENTS = 20
_LEAST_LIKENESS = 0.4


@dataclass(frozen=True, kw_only=True)
class EventEdit:
    """`predicate` is a word of the sentence; left empty, it is guessed."""

    side: int
    text: str
    predicate: str = ""


def typed_pair(pair_id: str, sentence1: str, sentence2: str) -> Pair:
    for side, sentence in enumerate((sentence1, sentence2), 1):
        if not any(character.isalnum() for character in sentence):
            raise DisqError(f"Sentence {side} has no words. Type one sentence in each box.")
        if len(sentence) > limits.SENTENCE_CHARACTERS:
            raise DisqError(
                f"Sentence {side} is over {limits.SENTENCE_CHARACTERS:,} characters long."
            )
    return Pair(id=pair_id, sentence1=sentence1.strip(), sentence2=sentence2.strip())


def edit_of(pair: Pair, event: Event) -> EventEdit:
    word = pair.sentence(event.side)[slice(*event.predicate)]
    return EventEdit(side=event.side, text=event.text, predicate=word)


def corrected_pair(pair: Pair, events: Sequence[Event], edits: Sequence[EventEdit]) -> Pair:
    """An event that was not edited keeps its ranges; the others are aligned word by word.

    A reworded event stays salient: old and new ones are matched one to one, the likest first.
    """
    if stray := next((edit for edit in edits if edit.side not in (1, 2)), None):
        raise DisqError(f"Choose the sentence of the event “{stray.text}”: 1 or 2.")
    kept = {edit_of(pair, event): event for event in events}
    if set(edits) == set(kept):
        raise DisqError("No event was changed.")
    new: list[Event] = []
    added: list[Event] = []
    renamed = {}
    for side in (1, 2):
        on_side = [
            kept.get(edit)
            or align_event(
                pair.sentence(side), edit.text, id="", side=side, predicate=edit.predicate or None
            )
            for edit in dict.fromkeys(edits)
            if edit.side == side
        ]
        if not 1 <= len(on_side) <= MAX_EVENTS:
            raise DisqError(f"Sentence {side} needs 1 to {MAX_EVENTS} events, not {len(on_side)}.")
        for number, event in enumerate(sorted(on_side, key=lambda event: event.predicate), 1):
            new.append(replace(event, id=event_id(side, number)))
            if event.id:
                renamed[event.id] = new[-1].id
            else:
                added.append(new[-1])
    gone = [old for old in events if old.id not in renamed]
    for old, heir in sorted(product(gone, added), key=lambda both: -_likeness(*both)):
        free = old.id not in renamed and heir.id not in renamed.values()
        if free and _likeness(old, heir) >= _LEAST_LIKENESS:
            renamed[old.id] = heir.id
            # An edit is not parsed, and a masked model's cells depend on these two.
            new[new.index(heir)] = replace(heir, depth=old.depth, episodic=old.episodic)
    salient = ((renamed[a], renamed[b]) for a, b in pair.salient if {a, b} <= set(renamed))
    # Gold that was set on an event stays with it, if the event gets another predicate.
    heirs, in_use = {event.id: event for event in new}, {(e.side, e.predicate) for e in new}
    moves = (
        {"source": CORRECTION, "span": f"span{old.side}"}
        | {"from": list(old.predicate), "to": list(heirs[renamed[old.id]].predicate)}
        for old in events
        if old.id in renamed and (old.side, old.predicate) not in in_use
    )
    # Once an old predicate is an event's again, new gold on it must stay there.
    earlier = list(pair.marks)
    for move in (mark for mark in pair.marks if mark["source"] == CORRECTION):
        if (int(move["span"][-1]), tuple(move["from"])) in in_use:
            earlier = moved([mark for mark in earlier if mark is not move], move)
    marks = (*earlier, *moves)
    return replace(pair, events=tuple(new), salient=tuple(dict.fromkeys(salient)), marks=marks)


def _likeness(event: Event, other: Event) -> float:
    """The share of their letters that both have, and one more for the same predicate."""
    if event.side != other.side:
        return 0
    first, second = _places(event), _places(other)
    return len(first & second) / len(first | second) + (event.predicate == other.predicate)


def _places(event: Event) -> set[int]:
    return {place for start, end in event.ranges for place in range(start, end)}
