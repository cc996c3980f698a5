"""Items drawn from runs: first pairs that the runs share, then answers in those pairs.

Foils are mixed in: a link's own question, answered with a clause that no model chose for it.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import Any

from disq_core.corpus.cells import GoldCell
from disq_core.corpus.pair import other_side
from disq_core.errors import DisqError
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.probes.flags import find_links
from disq_core.report.table import counted
from disq_core.studies.contract import ItemSource
from disq_core.studies.items import Design, Item, Sample
from disq_core.studies.label.shares import links_of
from disq_core.studies.sampling import SharedPairs, answer_item, draw_spread


def draw_answers(
    pairs: SharedPairs,
    *,
    size: int,
    seed: int,
    leave_out: Collection[str],
    spread: str,
    below: float,
    foils: float,
    unjudged: bool = False,
) -> Sample:
    """`below` is the share drawn from answers that no run has as a link, and `foils` that of foils.

    An earlier study took more of a rare cell than of a common one, so what is left of a cell is
    weighted to stand for all of it.
    """
    foils = 0.0 if unjudged else foils
    weak_size = min(size - 1, round(size * below))
    candidates = _candidates(pairs.answers, with_weak=weak_size > 0, unjudged=unjudged)
    used = {item.key for item in candidates if leave_out and item.content in leave_out}
    strong = [item for item in candidates if links_of(item)]
    weak = [item for item in candidates if not links_of(item)]
    if unjudged and not strong:
        raise DisqError("The gold judges every link of these runs that lies in a cell.")
    if all(item.key in used for item in strong):
        raise DisqError("These runs have no links left to label. Probe more pairs first.")
    shuffler = random.Random(f"answers {seed}")
    # Where the links run out, the foils are their share of the smaller study.
    possible = min(size, (len(candidates) - len(used)) / (1 - foils))
    foil_size = min(size - weak_size - 1, round(possible * foils))
    keys = Counter(item.key.rpartition("/")[0] for item in candidates)
    taken = {*leave_out, *(item.content for item in weak)}
    items = list(islice(_foils(pairs.answers, keys, taken, shuffler), foil_size))
    drawn_foils, unseen = len(items), 0
    link_size = size - weak_size - drawn_foils
    for pool, wanted, links in ((strong, link_size, True), (weak, weak_size, False)):
        cells = [
            [_cell(origin, spread) for origin in item.hidden["origins"] if origin["link"] is links]
            for item in pool
        ]
        crowd = Counter(cell for of_item in cells for cell in of_item)
        # An answer that two models gave is as likely as it would be in its rarer cell.
        rarest = [min(of_item, key=crowd.__getitem__) for of_item in cells]
        free = [i for i, item in enumerate(pool) if item.key not in used]
        strata = [rarest[i] for i in free]
        whole, left = Counter(rarest), Counter(strata)
        unseen += sum(count for cell, count in whole.items() if not left[cell])
        kept = [left[cell] / whole[cell] for cell in strata]
        measures = [1 / (crowd[cell] * share) for cell, share in zip(strata, kept, strict=True)]
        of_pairs = [pool[i].hidden["pair"] for i in free]
        items += [
            replace(pool[free[i]], probability=pairs.chance * kept[i] * chance)
            for i, chance in draw_spread(measures, strata, of_pairs, wanted, shuffler).items()
        ]
    shuffler.shuffle(items)
    warning = (
        f"The studies left out took every answer of some {spread}: {unseen:,} of "
        f"{len(candidates):,} answers. The shares will not speak for those."
    )
    warnings = [warning] if unseen else []
    if drawn_foils < foil_size:
        warnings.append(
            f"Only {drawn_foils:,} of {counted(foil_size, 'foil')} could be made: a foil needs a "
            "sentence with a clause that no model chose."
        )
    design = Design(below=below if weak_size else 0.0, foils=foils)
    return Sample(items=tuple(items), design=design, warnings=tuple(warnings))


def all_links(runs: Mapping[str, Sequence[ProbedPair]], design: Design) -> list[Item]:
    """Of some pairs, under the keys that the sample would give them."""
    if design.unjudged:
        raise DisqError(
            "This study drew from the links that were unjudged then, and the gold may have grown "
            "since. Judge its sample alone."
        )
    return list(filter(links_of, _candidates(runs, with_weak=bool(design.below))))


def _cell(origin: Mapping[str, Any], spread: str) -> tuple[str, str]:
    if spread == "model":
        return origin["model"], ""
    by_flag = spread == "flag" and origin["link"]
    return origin["model"], " ".join(origin["flags"]) if by_flag else origin["relation"]


def _candidates(
    runs: Mapping[str, Sequence[ProbedPair]], *, with_weak: bool, unjudged: bool = False
) -> list[Item]:
    """One item for each distinct Q&A of a pair, with an origin for each model that gave it."""
    items: dict[tuple[Any, ...], Item] = {}
    keys: Counter[str] = Counter()
    for model, probed_pairs in runs.items():
        for probed in probed_pairs:
            pair = probed.pair
            links = {link.answer: link for link in find_links(probed)}
            for answer in probed.answers:
                link = links.get(answer)
                if link is None and (answer.abstains or not answer.can_link or not with_weak):
                    continue
                # An answer that overlaps no event lies in no cell, so its label cannot be gold.
                if unjudged and (not answer.target or probed.gold_verdict(answer) is not None):
                    continue
                side = other_side(probed.event(answer.source).side)
                same = (pair.id, answer.question, answer.text.casefold(), side, answer.start)
                if same not in items:
                    items[same] = answer_item(probed, answer, keys)
                items[same].hidden["origins"].append(
                    {
                        "model": model,
                        "relation": answer.relation,
                        "strength": answer.strength,
                        "link": link is not None,
                        "flags": list(link.flags) if link else [],
                        "checked": bool(link and link.checked),
                    }
                )
    return list(items.values())


def _foils(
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


FROM_RUNS = ItemSource(
    what="model runs", draw=draw_answers, options=("spread", "foils", "below", "unjudged")
)
