"""Foils: a link's own question, answered with a clause that no model chose for it."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from disq_core.corpus.cells import GoldCell
from disq_core.corpus.pair import other_side
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.studies.items import Item
from disq_core.studies.sampling import answer_item


def foils_of(
    runs: Mapping[str, Sequence[ProbedPair]],
    keys: Counter[str],
    taken: Collection[str],
    shuffler: random.Random,
) -> Iterator[Item]:
    """In random order, from the links of each model in turn. None has a content that is `taken`.

    `keys` counts the answers to each question, so that a foil's key reads like any other.
    """
    by_model, by_pair, seen = [], defaultdict(list), set(taken)
    claimed: set[tuple[str, GoldCell | None]] = set()
    for probed_pairs in runs.values():
        links = [(p, answer) for p in probed_pairs for answer in p.answers if answer.is_link()]
        by_model.append(shuffler.sample(links, len(links)))
        for probed, link in links:
            by_pair[probed.pair.id].append(link)
        # Asked the other way round, a link has another question and claims the same.
        claimed |= {(probed.pair.id, probed.gold_cell(link)) for probed, link in links}
    shuffler.shuffle(by_model)
    for probed, link in filter(None, chain(*zip_longest(*by_model))):
        others = _other_answers(probed, link, by_pair[probed.pair.id])
        others = [a for a in others if (probed.pair.id, probed.gold_cell(a)) not in claimed]
        if not others:
            continue
        answer = shuffler.choice(others)
        foil = answer_item(probed, answer, keys)
        if foil.content not in seen:
            seen.add(foil.content)
            asked = {"source": answer.source, "target": answer.target, "relation": answer.relation}
            yield replace(foil, hidden={**foil.hidden, "foil": asked})


def _other_answers(probed: ProbedPair, link: Answer, links: Sequence[Answer]) -> list[Answer]:
    """With each event that overlaps no answer to its question, worded as its model would word it.

    A masked model answers with an event's wording, and any other with words of the sentence.
    """
    chosen = [
        (other.start, other.end)
        for other in links
        if other.question == link.question
        or (other.source, other.relation) == (link.source, link.relation)
        if other.start is not None and other.end is not None
    ]
    side, answers = other_side(probed.event(link.source).side), []
    for event in (event for event in probed.events if event.side == side):
        start, end = event.main_range
        if not any(low < end and start < high for low, high in chosen):
            text = event.text if link.cells else probed.pair.sentence(side)[start:end]
            answers.append(replace(link, target=event.id, text=text, start=start, end=end))
    return answers
