"""Items drawn from runs: first pairs that the runs share, then answers in those pairs."""

import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from disq_core.corpus.pair import other_side
from disq_core.errors import DisqError
from disq_core.probes.answers import ProbedPair
from disq_core.probes.flags import find_links
from disq_core.report.table import counted
from disq_core.studies.contract import ItemSource
from disq_core.studies.design import Design
from disq_core.studies.items import Item, Sample
from disq_core.studies.label.foils import foils_of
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
    items = list(islice(foils_of(pairs.answers, keys, taken, shuffler), foil_size))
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


FROM_RUNS = ItemSource(
    what="model runs", draw=draw_answers, options=("spread", "foils", "below", "unjudged")
)
