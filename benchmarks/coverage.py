"""How often the 95% intervals of a label study cover a known truth.

Each simulated study has new documents, which differ in how often answers are correct and in how
carefully they are rated. Rare relations are more often correct, and the sample is spread over
relations, so that an unweighted share would be wrong. Judges label every link.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from disq_core.statistics.estimate import Estimate
from disq_core.studies.items import Item, JudgedItem
from disq_core.studies.label.corrected import Population
from disq_core.studies.label.findings import label_agreement
from disq_core.studies.label.labels import CORRECT, LABELS
from disq_core.studies.label.shares import Answers
from disq_core.studies.sampling import draw_spread

RELATIONS = {"common": (0.7, 0.3), "middling": (0.2, 0.5), "rare": (0.1, 0.7)}
"""How frequent each is, and how often it is correct."""
EDGE, SYMMETRIC_IF_CORRECT, SYMMETRIC_IF_NOT = 0.1, 0.5, 0.2
SHARE = sum(frequency * correct for frequency, correct in RELATIONS.values())
LINKS_A_DOCUMENT, ITEMS = 60, 300


def _good(label: str, model: str, dice: random.Random) -> str:
    return label if dice.random() < 0.9 else dice.choice([x for x in LABELS if x != label])


JUDGES: dict[str, Callable[[str, str, random.Random], str]] = {
    "good": _good,
    "useless": lambda label, model, dice: dice.choice(LABELS),
    # It passes many wrong answers, most of all those of model b.
    "biased": lambda label, model, dice: (
        CORRECT if dice.random() < (0.5 if model == "b" else 0.2) else label
    ),
}


def simulate(documents: int, dice: random.Random) -> list[JudgedItem]:
    """Every link. In the sample, the adjudicated label is the true one, and the raters' noisy."""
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
    drawn = draw_spread([1 / crowd[c] for c in cells], cells, ITEMS, dice)
    items = []
    for index, (name, model, relation, ease, care) in enumerate(links):
        correct = dice.random() < RELATIONS[relation][1] + ease + EDGE * (model == "a")
        flagged = dice.random() < (SYMMETRIC_IF_CORRECT if correct else SYMMETRIC_IF_NOT)
        origin = {"model": model, "relation": relation, "flags": ["symmetric"] * flagged}
        items.append(_link(index, origin, name, correct, drawn.get(index), care, dice))
    return items


def _link(
    index: int,
    origin: dict[str, Any],
    document: str,
    correct: bool,
    chance: float | None,
    care: float,
    dice: random.Random,
) -> JudgedItem:
    label = CORRECT if correct else dice.choice(LABELS[1:])
    raters = "xy" if chance else ""
    return JudgedItem(
        item=Item(
            key=str(index),
            shown={},
            hidden={"origins": [origin | {"link": True, "checked": True}]},
            units={"documents": document},
            probability=chance or 1,
        ),
        responses={
            r: {"label": label if dice.random() < care else dice.choice(LABELS)} for r in raters
        },
        decision={"label": label} if chance else None,
        by_models={n: {"label": says(label, origin["model"], dice)} for n, says in JUDGES.items()},
    )


def coverage(documents: int, studies: int, judges: Collection[str] = JUDGES) -> dict[str, float]:
    dice, pooled = random.Random(documents), []
    found: dict[str, list[Estimate]] = defaultdict(list)
    for seed in range(studies):
        links = simulate(documents, dice)
        pooled += (items := [judged for judged in links if judged.decision])
        answers, agreement = Answers(items, seed), label_agreement(items, seed)
        second = answers.model == "b"
        found["share correct"].append(answers.shares(second).labels[CORRECT])
        found["difference"].append(answers.differences("ab", CORRECT)[0].estimate)
        found["flag precision"].append(answers.check_flag("symmetric", second).precision)
        found["raw agreement"].append(agreement.raw_agreement)
        found["alpha"].append(agreement.alpha)
        for name in judges:
            whole = Population(links, name, "documents", seed)
            found[f"{name} judge, share"].append(
                whole.share(CORRECT, whole.model == "b", "b").corrected
            )
            found[f"{name} judge, difference"].append(whole.differences("ab", CORRECT)[0].estimate)
    hits = SHARE * SYMMETRIC_IF_CORRECT
    # Agreement describes the sample as drawn, so its truth is its value on all studies together.
    overall = label_agreement(pooled, 0)
    truth = {
        "share correct": SHARE,
        "difference": EDGE,
        "flag precision": hits / (hits + (1 - SHARE) * SYMMETRIC_IF_NOT),
        "raw agreement": overall.raw_agreement.value,
        "alpha": overall.alpha.value,
    }
    for name in judges:
        truth |= {f"{name} judge, share": SHARE, f"{name} judge, difference": EDGE}
    return {name: float(np.mean([_covers(e, truth[name]) for e in found[name]])) for name in truth}


def independent(studies: int, links: int = 5000, labelled: int = 200) -> dict[str, list[float]]:
    """By judge: its coverage, and its intervals' mean width over that of people's alone."""
    dice, origin = random.Random(0), {"model": "a", "relation": "common", "flags": []}
    found: dict[str, list[Estimate]] = defaultdict(list)
    for seed in range(studies):
        chances = [labelled / links] * labelled + [None] * (links - labelled)
        items = [
            _link(n, origin, str(n), dice.random() < SHARE, chance, 1, dice)
            for n, chance in enumerate(chances)
        ]
        answers = Answers(items[:labelled], seed)
        found["people"].append(answers.shares(answers.model == "a").labels[CORRECT])
        for name in JUDGES:
            whole = Population(items, name, "documents", seed)
            found[name].append(whole.share(CORRECT, whole.first, "a").corrected)
    width = {
        n: sum((e.high or 0) - (e.low or 0) for e in estimates) for n, estimates in found.items()
    }
    return {
        name: [
            float(np.mean([_covers(e, SHARE) for e in estimates])),
            width[name] / width["people"],
        ]
        for name, estimates in found.items()
    }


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
    for judge, (covered, width) in independent(count).items():
        print(f"200 of 5,000 independent links, {judge}: {covered:.1%}, {width:.2f} times as wide")
