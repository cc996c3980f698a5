"""How often the 95% intervals of a label study cover a known truth.

The product's own sampler draws each study from two made-up runs, which share some links. Model a
has more links, and they are more often correct, as are those of rare relations. In each study the
documents differ anew in how often answers are correct and in how carefully they are rated. Judges
label every link.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from statistics import fmean

from disq_core.corpus.pair import Event, Pair
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.statistics.estimate import Estimate
from disq_core.studies.items import Design, Item, JudgedItem
from disq_core.studies.label.corrected import Population
from disq_core.studies.label.findings import label_agreement
from disq_core.studies.label.from_runs import FROM_RUNS, all_links
from disq_core.studies.label.labels import CORRECT, LABELS
from disq_core.studies.label.shares import Answers
from disq_core.studies.sampling import SharedPairs
from disq_core.studies.spec import StudySpec

RELATIONS = {"reason": (0.7, 0.3), "result": (0.2, 0.5), "contrast": (0.1, 0.7)}
"""How frequent each is, and how often it is correct."""
EDGE, FOILS_CORRECT, SYMMETRIC_IF_CORRECT, SYMMETRIC_IF_NOT = 0.1, 0.2, 0.5, 0.2
PAIRS = 180
EVENTS = tuple(
    Event(id=f"{letter}{n}", side=side, text=word, ranges=((n, n + 1),), predicate=(n, n + 1))
    for side, letter in enumerate("AB", 1)
    for n, word in enumerate("xyz")
)
DEFAULT = StudySpec(kind="label").spread
STUDIES = (
    *((documents, items, DEFAULT) for items in (30, 200) for documents in (10, 60)),
    (60, 30, "relation"),
)
"""Documents, items, and what the sample is spread over."""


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


def made_up_runs(documents: int, dice: random.Random) -> dict[str, list[ProbedPair]]:
    runs = defaultdict(list)
    for number in range(PAIRS):
        pair = Pair(id=str(number), sentence1="xyz", sentence2="xyz", doc=str(number % documents))
        links = [_answer(number, source, dice) for source in EVENTS if dice.random() < 0.45]
        for model, kept in (("a", 0.8), ("b", 0.4)):
            answers = tuple(link for link in links if dice.random() < kept)
            runs[model].append(ProbedPair(pair=pair, events=EVENTS, answers=answers))
    return runs


def _answer(pair: int, source: Event, dice: random.Random) -> Answer:
    (relation,) = dice.choices(list(RELATIONS), [often for often, _ in RELATIONS.values()])
    target = dice.choice([event for event in EVENTS if event.side != source.side])
    return Answer(
        source=source.id,
        relation=relation,
        target=target.id,
        question=f"What is the {relation} of {source.id} in pair {pair}?",
        text=target.text,
        start=target.main_range[0],
        end=target.main_range[1],
        strength=0.9,
        logit=2.2,
    )


def _models(item: Item) -> list[str]:
    return [origin["model"] for origin in item.hidden["origins"]]


def _chance_correct(item: Item) -> float:
    if item.is_foil:
        return FOILS_CORRECT
    return RELATIONS[item.hidden["origins"][0]["relation"]][1] + EDGE * ("a" in _models(item))


def _judged(
    item: Item, ease: float, care: float, dice: random.Random, *, drawn: bool
) -> JudgedItem:
    """In the sample, the adjudicated label is the true one, and the raters' are noisy."""
    label = CORRECT if dice.random() < _chance_correct(item) + ease else dice.choice(LABELS[1:])
    symmetric = dice.random() < (SYMMETRIC_IF_CORRECT if label == CORRECT else SYMMETRIC_IF_NOT)
    flags = {"flags": ["symmetric"] if symmetric else []}
    origins = [origin | flags for origin in item.hidden["origins"]]
    model = "b" if "b" in _models(item) else "a"
    return JudgedItem(
        item=replace(item, hidden={**item.hidden, "origins": origins}),
        responses={
            rater: {"label": label if dice.random() < care else dice.choice(LABELS)}
            for rater in ("xy" if drawn else "")
        },
        decision={"label": label} if drawn else None,
        by_models={name: {"label": says(label, model, dice)} for name, says in JUDGES.items()},
    )


def coverage(
    documents: int, size: int, studies: int, judges: Collection[str] = JUDGES, spread: str = DEFAULT
) -> dict[str, float]:
    """Among the studies in which a figure has an interval."""
    dice, pooled = random.Random(documents), []
    runs = made_up_runs(documents, dice)
    links = all_links(runs, Design())
    plan = StudySpec(kind="label", spread=spread).values_of(FROM_RUNS.options)
    found: dict[str, list[Estimate]] = defaultdict(list)
    for seed in range(studies):
        pairs = SharedPairs(answers=runs, chance=1)
        sample = FROM_RUNS.draw(pairs, size=size, seed=seed, leave_out=(), **plan).items
        drawn = {item.key: item for item in sample}
        texts = {
            str(n): (dice.uniform(-0.2, 0.2), dice.uniform(0.5, 0.9)) for n in range(documents)
        }
        everything = [
            _judged(item, *texts[item.units["documents"]], dice, drawn=key in drawn)
            for key, item in ({link.key: link for link in links} | drawn).items()
        ]
        pooled += (items := [judged for judged in everything if judged.decision])
        answers, agreement = Answers(items, seed), label_agreement(items, seed)
        second = answers.model == "b"
        found["share correct"].append(answers.shares(second).labels[CORRECT])
        found["difference"].append(answers.differences("ab", CORRECT)[0].estimate)
        found["over foils"].append(answers.over_foils("b", CORRECT)[0].estimate)
        found["flag precision"].append(answers.check_flag("symmetric", second).precision)
        found["raw agreement"].append(agreement.raw_agreement)
        found["alpha"].append(agreement.alpha)
        for name in judges:
            whole = Population(everything, name, answers.bootstrap.unit, seed)
            share = whole.share(CORRECT, whole.model == "b", "b").corrected
            found[f"{name} judge, share"].append(share)
            found[f"{name} judge, difference"].append(whole.differences("ab", CORRECT)[0].estimate)
    a, b = (fmean(_chance_correct(x) for x in links if model in _models(x)) for model in "ab")
    hits = b * SYMMETRIC_IF_CORRECT
    # Agreement describes the sample as drawn, so its truth is its value on all studies together.
    overall = label_agreement(pooled, 0)
    truth = {
        "share correct": b,
        "difference": a - b,
        "over foils": b - FOILS_CORRECT,
        "flag precision": hits / (hits + (1 - b) * SYMMETRIC_IF_NOT),
        "raw agreement": overall.raw_agreement.value,
        "alpha": overall.alpha.value,
    }
    for name in judges:
        truth |= {f"{name} judge, share": b, f"{name} judge, difference": a - b}
    return {name: _covered(found[name], truth[name]) for name in truth}


def independent(studies: int, links: int = 5000, labelled: int = 200) -> dict[str, list[float]]:
    """By judge: its coverage, and its intervals' mean width over that of people's alone."""
    dice = random.Random(0)
    hidden = {"origins": [{"model": "a", "relation": "reason", "link": True, "checked": True}]}
    population = [
        Item(key=str(n), shown={}, hidden=hidden, probability=labelled / links)
        for n in range(links)
    ]
    found: dict[str, list[Estimate]] = defaultdict(list)
    for seed in range(studies):
        items = [_judged(x, 0, 1, dice, drawn=n < labelled) for n, x in enumerate(population)]
        answers = Answers(items[:labelled], seed)
        found["people"].append(answers.shares(answers.model == "a").labels[CORRECT])
        for name in JUDGES:
            whole = Population(items, name, "items", seed)
            found[name].append(whole.share(CORRECT, whole.first, "a").corrected)
    width = {
        n: sum((e.high or 0) - (e.low or 0) for e in estimates) for n, estimates in found.items()
    }
    return {
        name: [_covered(estimates, _chance_correct(population[0])), width[name] / width["people"]]
        for name, estimates in found.items()
    }


def _covered(estimates: Sequence[Estimate], truth: float | None) -> float:
    assert truth is not None
    ends = [(e.low, e.high) for e in estimates if e.low is not None and e.high is not None]
    return fmean(low <= truth <= high for low, high in ends)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    count = parser.parse_args().studies
    for documents, size, spread in STUDIES:
        held = coverage(documents, size, count, spread=spread)
        shares = ", ".join(f"{name} {share:.1%}" for name, share in held.items())
        print(f"{size} items of {documents} documents, by {spread}: {shares}", flush=True)
    for judge, (covered, width) in independent(count // 2).items():
        print(f"200 of 5,000 independent links, {judge}: {covered:.1%}, {width:.2f} times as wide")
