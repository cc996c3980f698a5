"""The open probe with a model that answers questions: each is answered from the other sentence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from disq_core.corpus.pair import Event, Pair, other_side
from disq_core.events.finding import EVENT_LIMIT, find_events
from disq_core.models.contract import Answerer, Query, Reply
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.probes.batches import ask_groups, collect
from disq_core.probes.controls import ControlPool, with_controls
from disq_core.probes.open.wording import DEFAULT_WORDING, Wording
from disq_core.probes.relations import RELATIONS

_Asked = tuple[Event, str, Query]


def probe_pairs(
    pairs: Sequence[Pair],
    model: Answerer,
    *,
    controls: ControlPool | None,
    wording: Wording = DEFAULT_WORDING,
    event_limit: int = EVENT_LIMIT,
    relations: Sequence[str] = tuple(RELATIONS),
) -> list[ProbedPair]:
    """One result for each pair, in order. A pair that the model cannot take has a `refusal`.

    With no `controls`, links are left "not checked".
    """
    found = find_events(pairs, event_limit)
    asked = [
        [(e, r, _query(pair, e, text)) for e, r, text in wording.questions(each.events, relations)]
        for pair, each in zip(pairs, found, strict=True)
    ]
    replies = ask_groups(model.answer, [[query for _, _, query in group] for group in asked])
    readers = (partial(_answer, each.events) for each in found)
    probed = list(map(collect, pairs, found, asked, replies, readers))
    if controls is None:
        return probed
    return with_controls(probed, [_swapped(each, controls) for each in probed], model.answer)


def find_target(events: Sequence[Event], start: int, end: int) -> Event | None:
    """The event that a span overlaps most; of equals the shortest, as one may hold another."""

    def overlap(event: Event) -> int:
        return sum(max(0, min(end, high) - max(start, low)) for low, high in event.ranges)

    def length(event: Event) -> int:
        return sum(high - low for low, high in event.ranges)

    return max(filter(overlap, events), key=lambda e: (overlap(e), -length(e)), default=None)


def _query(pair: Pair, source: Event, question: str) -> Query:
    return Query(
        question=question,
        sentence1=pair.sentence1,
        sentence2=pair.sentence2,
        answer_side=other_side(source.side),
    )


def _answer(events: Sequence[Event], asked: _Asked, reply: Reply) -> Answer:
    (source, relation, query), target = asked, None
    if reply.start is not None and reply.end is not None:
        others = [event for event in events if event.side == query.answer_side]
        target = find_target(others, reply.start, reply.end)
    return Answer(
        source=source.id,
        relation=relation,
        target=target.id if target else None,
        question=query.question,
        text=reply.text,
        start=reply.start,
        end=reply.end,
        strength=reply.strength,
        logit=reply.logit,
        **reply.said,
    )


def _swapped(probed: ProbedPair, pool: ControlPool) -> list[dict[str, Query]]:
    """Each link's question again, with unrelated sentences in place of the answering one."""
    stand_ins = {side: pool.pick(probed.pair, side) for side in (1, 2)}

    def swapped(answer: Answer) -> dict[str, Query]:
        if not answer.is_link() or answer.unsupported:
            return {}
        query = _query(probed.pair, probed.event(answer.source), answer.question)
        if query.answer_side == 1:
            return {sentence: replace(query, sentence1=sentence) for sentence in stand_ins[1]}
        return {sentence: replace(query, sentence2=sentence) for sentence in stand_ins[2]}

    return list(map(swapped, probed.answers))
