"""The open probe with a masked model, which rates every relation between two events at once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from disq_core.corpus.pair import Event, Pair, other_side
from disq_core.events.finding import EVENT_LIMIT, find_events
from disq_core.models.contract import Refusal, TextPair, sigmoid
from disq_core.probes.answers import Answer, Control, ProbedPair
from disq_core.probes.batches import collect
from disq_core.probes.controls import ControlPool
from disq_core.probes.open.gaps import CLASSES
from disq_core.probes.open.readout import RelationRater, pair_mark
from disq_core.probes.open.wording import DEFAULT_WORDING, Wording
from disq_core.probes.relations import RELATIONS
from disq_core.statistics.bootstrap import Floats

EVENT_WEIGHT = 0.3
"""The share of a cell's scores that comes from its two events; the rest is their sentences'."""


class _Cell(NamedTuple):
    """The event asked about and its sentence, and then the answering ones."""

    event: str
    sentence: str
    other_event: str
    other_sentence: str
    backwards: bool


_Rated = Mapping[_Cell, Floats | Refusal]


def probe_masked(
    pairs: Sequence[Pair],
    model: RelationRater,
    *,
    controls: ControlPool | None,
    wording: Wording = DEFAULT_WORDING,
    event_limit: int = EVENT_LIMIT,
    relations: Sequence[str] = tuple(RELATIONS),
) -> list[ProbedPair]:
    """As `probe_pairs`. The model never reads the questions, which are there for people."""
    found = list(zip(pairs, find_events(pairs, event_limit), strict=True))
    cells = (c for p, f in found for e in f.events for c in _row(p, f.events, e).values())
    rated, probed = _rate(model, cells), []
    for pair, own in found:
        asked = wording.questions(own.events, relations)
        answers = [_answer(_row(pair, own.events, one[0]), rated, *one) for one in asked]
        collected = collect(pair, own, asked, answers, lambda _, answer: answer)
        probed.append(replace(collected, fitted=pair_mark(pair) in model.seen))
    return _check_links(probed, model, controls) if controls else probed


def _cell(pair: Pair, source: Event, other_event: str, other_sentence: str) -> _Cell:
    own = pair.sentence(source.side)
    return _Cell(source.text, own, other_event, other_sentence, source.side == 2)


def _row(pair: Pair, events: Sequence[Event], source: Event) -> dict[Event, _Cell]:
    others = (event for event in events if event.side != source.side)
    return {other: _cell(pair, source, other.text, pair.sentence(other.side)) for other in others}


def _rate(model: RelationRater, cells: Iterable[_Cell]) -> _Rated:
    """A score for each of `CLASSES`. Each direction has its own passes through the model."""
    texts = {
        cell: (
            TextPair(first=cell.sentence, second=cell.other_sentence, backwards=cell.backwards),
            TextPair(first=cell.event, second=cell.other_event, backwards=cell.backwards),
        )
        for cell in cells
    }
    distinct = list(dict.fromkeys(pair for both in texts.values() for pair in both))
    ratings = dict(zip(distinct, model.rate(distinct) if distinct else (), strict=True))
    rated: dict[_Cell, Floats | Refusal] = {}
    for cell, both in texts.items():
        whole, bare = (ratings[pair] for pair in both)
        if isinstance(whole, Refusal):
            rated[cell] = whole
        elif isinstance(bare, Refusal):
            rated[cell] = bare
        else:
            rated[cell] = np.array([1 - EVENT_WEIGHT, EVENT_WEIGHT]) @ [whole.scores, bare.scores]
    return rated


def _odds(scores: Floats, relation: str) -> tuple[float, float]:
    """The relation's log-odds against its best rival, which may be none, and against none."""
    own = CLASSES.index(relation)
    return float(scores[own] - np.delete(scores, own).max()), float(scores[own] - scores[-1])


def _answer(
    row: Mapping[Event, _Cell], rated: _Rated, source: Event, relation: str, question: str
) -> Answer | Refusal:
    odds = {}
    for event, cell in row.items():
        if isinstance(scores := rated[cell], Refusal):
            return scores
        odds[event] = _odds(scores, relation)
    target = max(odds, key=odds.__getitem__)
    around = (span for span in target.ranges if span[0] <= target.predicate[0] < span[1])
    start, end = next(around, target.ranges[0])
    return Answer(
        source=source.id,
        relation=relation,
        target=target.id,
        question=question,
        text=target.text,
        start=start,
        end=end,
        strength=sigmoid(odds[target][0]),
        logit=odds[target][1],
    )


def _check_links(
    probed: Sequence[ProbedPair], model: RelationRater, pool: ControlPool
) -> list[ProbedPair]:
    """Each unrelated sentence answers with its main event."""
    stand_ins = {
        (n, answer): pool.pick(one.pair, other_side(one.event(answer.source).side))
        for n, one in enumerate(probed)
        for answer in one.answers
        if answer.is_link()
    }
    sentences = list(dict.fromkeys(s for some in stand_ins.values() for s in some))
    found = find_events([Pair(id="", sentence1=s, sentence2=s) for s in sentences], 1)
    main = {sentence: own.events[0].text for sentence, own in zip(sentences, found, strict=True)}
    cells = {
        (n, answer): [
            _cell(probed[n].pair, probed[n].event(answer.source), main[s], s) for s in own
        ]
        for (n, answer), own in stand_ins.items()
    }
    rated = _rate(model, (cell for own in cells.values() for cell in own))

    def checked(n: int, answer: Answer) -> Answer:
        own = cells.get((n, answer), [])
        controls = tuple(
            Control(sentence=cell.other_sentence, logit=_odds(scores, answer.relation)[1])
            for cell in own
            if not isinstance(scores := rated[cell], Refusal)
        )
        return replace(answer, controls=controls) if len(controls) == len(own) else answer

    return [
        replace(one, answers=tuple(checked(n, answer) for answer in one.answers))
        for n, one in enumerate(probed)
    ]
