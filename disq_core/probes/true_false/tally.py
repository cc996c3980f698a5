"""A pair's true/false counts. They add up, so the score never reads the answers again."""

from collections import Counter, defaultdict
from math import nan
from statistics import fmean

from scipy.special import expit

from disq_core.corpus.votes import people_votes
from disq_core.probes.answers import ProbedPair
from disq_core.probes.flags import find_links
from disq_core.probes.readings import Reading, relation_votes
from disq_core.probes.summary.tallies import Layout, Tally
from disq_core.probes.true_false.passages import Surroundings, column
from disq_core.probes.true_false.questions import QUESTIONS

RELATION_TYPES = ("explicit", "implicit")
COUNTS = (
    "event_pairs", "targeted", "counterfactual", "consistent", "yes", "symmetric", "contradiction",
    "connective", "context", *RELATION_TYPES,
)  # fmt: skip
"""Right answers of each kind, questions answered as their converse is, answers of yes and their
flags; then 1 or 0 for what is so of the pair."""


def verdict_layout(wordings: int) -> Layout:
    """A step is a wording. The scores have a row for each scored question of the first."""
    return Layout(version=3, counts=COUNTS, steps=list(range(wordings)), scores=("logit", "mass"))


def verdict_reading(probed: ProbedPair) -> Reading | None:
    """Each relation's probability of yes, at the mean logit of its claims in the first wording."""
    logits, true = defaultdict(list), set()
    for answer in probed.answers:
        if answer.expected is not None and not answer.paraphrase:
            logits[probed.forwards(answer)].append(answer.logit)
            true |= {probed.forwards(answer)} if answer.expected else set()
    chances = {name: float(expit(fmean(own))) for name, own in logits.items()}
    votes = relation_votes(probed.pair) if people_votes(probed.pair) else Counter(true)
    return Reading(chances=chances, votes=votes, gold=min(true, default=None)) if chances else None


def tally_verdicts(probed: ProbedPair, wordings: int, surroundings: Surroundings) -> Tally:
    extras = surroundings.of(probed.pair)
    kind = column(probed.pair, "relationtype", "reltype", "disctype", "type").lower()
    facts = {kind: 1} if kind in RELATION_TYPES else {}
    facts |= {"connective": bool(extras.connective), "context": bool(extras.before or extras.after)}
    scored = [answer for answer in probed.answers if answer.expected is not None]
    links, counts = find_links(probed), []
    for number in range(wordings):
        own = [answer for answer in scored if answer.paraphrase == number]
        said = [answer.is_link() for answer in own]
        found = Counter(f for link in links if link.answer.paraphrase == number for f in link.flags)
        found.update(
            facts,
            event_pairs=len(own) // QUESTIONS,
            targeted=sum(a.is_link() for a in own if a.expected),
            counterfactual=sum(not a.is_link() for a in own if not a.expected),
            consistent=2 * sum(a == b for a, b in zip(said[::2], said[1::2], strict=True)),
            yes=sum(said),
        )
        counts.append(found)
    scores = [(a.logit, nan if a.mass is None else a.mass) for a in scored if not a.paraphrase]
    return Tally.of(
        probed,
        {name: [own[name] for own in counts] for name in COUNTS},
        scores,
        verdict_reading(probed),
    )
