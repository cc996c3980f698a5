"""The open probe with a masked model, which rates every cell of a pair in one pass a direction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax

from disq_core.corpus.pair import Event, Pair, other_side
from disq_core.events.finding import EVENT_LIMIT, PairEvents, find_events
from disq_core.models.contract import Rating, Refusal, TextPair
from disq_core.probes.answers import THRESHOLDS, Answer, Control, ProbedPair
from disq_core.probes.batches import ask_groups, refused
from disq_core.probes.controls import ControlPool, with_sentence
from disq_core.probes.open.cells import LINKS
from disq_core.probes.open.gaps import text_pair
from disq_core.probes.open.reading import both_ways
from disq_core.probes.open.readout import RelationRater, pair_mark
from disq_core.probes.open.wording import DEFAULT_WORDING, Wording
from disq_core.probes.relations import LINKING, PLACES, RELATIONS
from disq_core.statistics.bootstrap import Floats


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
    found = find_events(pairs, event_limit)
    texts = [
        [text_pair(pair, each.events, backwards=backwards) for backwards in (False, True)]
        for pair, each in zip(pairs, found, strict=True)
    ]
    probed = []
    for pair, each, ratings in zip(pairs, found, ask_groups(model.rate, texts), strict=True):
        result = _probed(pair, each, wording.questions(each.events, relations), ratings)
        probed.append(replace(result, fitted=pair_mark(pair) in model.seen))
    return _check_links(probed, model, controls, event_limit) if controls else probed


def _probed(
    pair: Pair,
    found: PairEvents,
    asked: Sequence[tuple[Event, str, str]],
    results: Sequence[Rating | Refusal],
) -> ProbedPair:
    ratings = {}
    for side, result in enumerate(results, 1):
        if isinstance(result, Refusal):
            return refused(pair, found, result.reason)
        ratings[side] = result
    reading = both_ways(ratings[1].pair, ratings[2].pair)
    sides = {side: [event for event in found.events if event.side == side] for side in ratings}
    rows = {
        event.id: row
        for side, rating in ratings.items()
        for event, row in zip(sides[side], _capped(rating, reading.max()), strict=True)
    }
    answers = tuple(
        replace(answer, pair_logit=ratings[source.side].pair[PLACES[relation]])
        for source, relation, question in asked
        for answer in _answers(
            source, relation, question, sides[other_side(source.side)], rows[source.id]
        )
    )
    return ProbedPair(pair=pair, events=found.events, answers=answers, left_out=found.left_out)


def _capped(rating: Rating, ceiling: float) -> Floats:
    """No cell is surer of a relation than its pair is, so a pair with none has no link."""
    cells = np.array(rating.cells)
    return np.asarray(cells - np.maximum(0, cells[..., LINKS].max(-1, keepdims=True) - ceiling))


def _answers(
    source: Event, relation: str, question: str, targets: Sequence[Event], row: Floats
) -> Iterator[Answer]:
    """The strongest event, and every other that is a link at some threshold."""
    logits = row[:, PLACES[relation]]
    rivals = row[:, [place for place in LINKS if place != PLACES[relation]]]
    strengths = expit(logits - rivals.max(axis=1, initial=0)).round(4)
    chances: tuple[float, ...] = ()
    if relation in LINKING:
        shares = softmax(np.column_stack([logits, rivals, np.zeros(len(row))]), axis=1)
        chances = tuple(shares[:, 0].round(5).tolist())
    ranked = np.lexsort((-logits, -strengths))
    for column in ranked:
        target = targets[column]
        start, end = target.main_range
        answer = Answer(
            source=source.id,
            relation=relation,
            target=target.id,
            question=question,
            text=target.text,
            start=start,
            end=end,
            strength=float(strengths[column]),
            logit=round(float(logits[column]), 3),
            cells=chances,
        )
        if column == ranked[0] or answer.is_link(THRESHOLDS[0]):
            yield answer


def _check_links(
    probed: Sequence[ProbedPair], model: RelationRater, pool: ControlPool, event_limit: int
) -> list[ProbedPair]:
    """A sentence with links is rated again beside unrelated ones, whose best event answers."""
    linked = [
        (number, side)
        for number, result in enumerate(probed)
        for side in sorted({result.event(a.source).side for a in result.answers if a.is_link()})
    ]
    texts = [_beside_unrelated(probed[n], side, pool, event_limit) for n, side in linked]
    checked = list(probed)
    for (number, side), group, results in zip(
        linked, texts, ask_groups(model.rate, texts), strict=True
    ):
        best = {
            text.second: _capped(rating, max(rating.pair)).max(axis=1).round(3)
            for text, rating in zip(group, results, strict=True)
            if not isinstance(rating, Refusal)
        }
        if len(best) == len(group):
            checked[number] = _with_controls(checked[number], side, best)
    return checked


def _beside_unrelated(
    probed: ProbedPair, side: int, pool: ControlPool, event_limit: int
) -> list[TextPair]:
    kept = tuple(event for event in probed.events if event.side == side)
    pair, swapped = replace(probed.pair, events=kept), other_side(side)
    pairs = [with_sentence(pair, swapped, sentence) for sentence in pool.pick(pair, swapped)]
    found = zip(pairs, find_events(pairs, event_limit), strict=True)
    return [text_pair(pair, each.events, backwards=side == 2) for pair, each in found]


def _with_controls(probed: ProbedPair, side: int, best: dict[str, Floats]) -> ProbedPair:
    """`best` has, for each unrelated sentence, the logits by event of that side and by relation."""
    rows = [event.id for event in probed.events if event.side == side]

    def checked(answer: Answer) -> Answer:
        if answer.source not in rows or not answer.is_link():
            return answer
        place = rows.index(answer.source), PLACES[answer.relation]
        controls = (Control(sentence=s, logit=float(logits[place])) for s, logits in best.items())
        return replace(answer, controls=tuple(controls))

    return replace(probed, answers=tuple(map(checked, probed.answers)))
