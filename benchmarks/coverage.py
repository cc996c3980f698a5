"""How often the 95% intervals of a label study cover a known truth.

Each simulated study has new documents, which differ in how often answers are correct and in how
carefully they are rated. Rare relations are more often correct, and the sample is spread over
relations, so that an unweighted share would be wrong.
"""

import argparse
import random
from collections import Counter, defaultdict

import numpy as np

from disq_core.statistics.estimate import Estimate
from disq_core.studies.items import Item, JudgedItem
from disq_core.studies.label.findings import label_agreement
from disq_core.studies.label.labels import CORRECT, LABELS
from disq_core.studies.label.shares import Answers
from disq_core.studies.sampling import draw_spread

RELATIONS = {"common": (0.7, 0.3), "middling": (0.2, 0.5), "rare": (0.1, 0.7)}
"""How frequent each is, and how often it is correct."""
EDGE, SYMMETRIC_IF_CORRECT, SYMMETRIC_IF_NOT = 0.1, 0.5, 0.2
LINKS_A_DOCUMENT, ITEMS = 60, 300


def simulate(documents: int, dice: random.Random) -> list[JudgedItem]:
    """The adjudicated label is the true one; the raters' are noisy copies of it."""
    links = []
    frequencies = [frequency for frequency, _ in RELATIONS.values()]
    for document in range(documents):
        ease, care = dice.uniform(-0.2, 0.2), dice.uniform(0.5, 0.9)
        for number, relation in enumerate(
            dice.choices(list(RELATIONS), frequencies, k=LINKS_A_DOCUMENT)
        ):
            links.append((str(document), "ab"[number % 2], relation, ease, care))
    cells = [(model, relation) for _, model, relation, *_ in links]
    crowd = Counter(cells)
    items = []
    for index, chance in draw_spread([1 / crowd[c] for c in cells], cells, ITEMS, dice).items():
        name, model, relation, ease, care = links[index]
        correct = dice.random() < RELATIONS[relation][1] + ease + EDGE * (model == "a")
        label = CORRECT if correct else dice.choice(LABELS[1:])
        flagged = dice.random() < (SYMMETRIC_IF_CORRECT if correct else SYMMETRIC_IF_NOT)
        origin = {"model": model, "relation": relation, "link": True, "checked": True}
        item = Item(
            key=str(index),
            shown={},
            hidden={"origins": [origin | {"flags": ["symmetric"] * flagged}]},
            units={"documents": name},
            probability=chance,
        )
        responses = {
            r: {"label": label if dice.random() < care else dice.choice(LABELS)} for r in "xy"
        }
        items.append(JudgedItem(item=item, responses=responses, decision={"label": label}))
    return items


def coverage(documents: int, studies: int) -> dict[str, float]:
    dice, pooled = random.Random(documents), []
    found: dict[str, list[Estimate]] = defaultdict(list)
    for seed in range(studies):
        items = simulate(documents, dice)
        pooled += items
        answers, agreement = Answers(items, seed), label_agreement(items, seed)
        second = answers.model == "b"
        found["share correct"].append(answers.shares(second).labels[CORRECT])
        found["difference"].append(answers.differences("ab", CORRECT)[0].estimate)
        found["flag precision"].append(answers.check_flag("symmetric", second).precision)
        found["raw agreement"].append(agreement.raw_agreement)
        found["alpha"].append(agreement.alpha)
    share = sum(frequency * correct for frequency, correct in RELATIONS.values())
    hits = share * SYMMETRIC_IF_CORRECT
    # Agreement describes the sample as drawn, so its truth is its value on all studies together.
    overall = label_agreement(pooled, 0)
    truth = {
        "share correct": share,
        "difference": EDGE,
        "flag precision": hits / (hits + (1 - share) * SYMMETRIC_IF_NOT),
        "raw agreement": overall.raw_agreement.value,
        "alpha": overall.alpha.value,
    }
    return {name: float(np.mean([_covers(e, truth[name]) for e in found[name]])) for name in truth}


def _covers(estimate: Estimate, truth: float | None) -> bool:
    low, high = estimate.low, estimate.high
    return low is not None and high is not None and truth is not None and low <= truth <= high


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    count = parser.parse_args().studies
    for size in (10, 24, 70):
        shares = ", ".join(f"{name} {share:.1%}" for name, share in coverage(size, count).items())
        print(f"{size} documents, {count} studies: {shares}", flush=True)
