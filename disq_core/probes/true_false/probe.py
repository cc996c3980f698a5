"""The true/false probe: claims about two events, whose truth the pair's sense gives."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from statistics import fmean
from typing import Any

from scipy.special import expit

from disq_core.corpus.senses import people_votes
from disq_core.errors import DisqError
from disq_core.models.loading import JUDGING
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.probes.contract import AllPairs, Ask, Probe
from disq_core.probes.controls import ControlPool
from disq_core.probes.readings import Reading, relation_votes
from disq_core.probes.relations import RELATIONS
from disq_core.probes.spec import RunSpec
from disq_core.probes.true_false.asking import QUESTIONS, judge_matrix, judge_pairs
from disq_core.probes.true_false.passages import Surroundings
from disq_core.probes.true_false.scoring import SCORING
from disq_core.probes.true_false.senses import SENSE_TESTS
from disq_core.probes.true_false.wording import ClaimWording, claim_wordings
from disq_core.report.table import Table


def _complete(spec: RunSpec) -> RunSpec:
    if spec.other_wordings:
        return spec
    first, *others = map(asdict, claim_wordings(spec.wording, paraphrases=spec.paraphrases))
    written = {"wording": first, "other_wordings": others, "paraphrases": bool(others)}
    return spec.model_copy(update=written)


def _check_pairs(spec: RunSpec, pairs: AllPairs) -> None:
    """A run that names an addition which no pair has would be mislabelled."""
    if not any(pair.sense in SENSE_TESTS for pair in pairs()):
        raise DisqError(
            "No pair here has a sense that the true/false probe tests, such as "
            "Contingency.Cause.Reason. Import pairs with their PDTB-3 senses, or use the open "
            "probe."
        )
    extras_of = Surroundings(spec, pairs).of
    if spec.connective and not any(extras_of(pair).connective for pair in pairs()):
        raise DisqError(
            "No pair here has a connective. Import the pairs with a column named connective or "
            "Conn, or leave that option out."
        )
    if spec.context and not any(
        extras.before or extras.after for extras in map(extras_of, pairs())
    ):
        raise DisqError(
            "No pair here has wider context: none shares a sentence with another, or has a column "
            "named context_before or context_after. Leave that option out."
        )


def _asker(spec: RunSpec, all_pairs: AllPairs, whole_matrix: bool) -> Ask:
    wordings = [ClaimWording(**wording) for wording in spec.wordings]
    how: dict[str, Any] = {
        "surroundings": Surroundings(spec, all_pairs),
        "event_limit": spec.event_limit,
    }
    if not whole_matrix:
        return partial(judge_pairs, wordings=wordings, **how)
    how |= {"wording": wordings[0], "controls": ControlPool(all_pairs())}
    return lambda pairs, model: [judge_matrix(pair, model, **how) for pair in pairs]


def _reading(probed: ProbedPair) -> Reading | None:
    """Each relation's probability of yes, at the mean logit of its claims in the first wording."""
    logits, true = defaultdict(list), set()
    for answer in probed.in_wording(0).answers:
        if answer.expected is not None:
            logits[probed.forwards(answer)].append(answer.logit)
        if answer.expected:
            true.add(probed.forwards(answer))
    if not logits:
        return None
    return Reading(
        chances={name: float(expit(fmean(values))) for name, values in logits.items()},
        votes=relation_votes(probed.pair) if people_votes(probed.pair) else Counter(true),
        gold=min(true, default=None),
    )


def _verdict_tables(
    probed: Mapping[str, ProbedPair], threshold: float, relation: str | None
) -> list[Table]:
    """A table for each salient event pair."""
    runs = [pair.in_wording(0).answers for pair in probed.values()]
    first, tables = next(iter(probed.values())), []
    for start in range(0, len(runs[0]), QUESTIONS):
        asked = runs[0][start : start + QUESTIONS]
        events = (first.event(asked[0].source), first.event(asked[0].target or ""))
        rows = [
            [
                f"{answer.target} is {RELATIONS[answer.relation].phrases[0]} {answer.source}",
                "true" if answer.expected else "false",
                *(_verdict_text(answers[index]) for answers in runs),
            ]
            for index, answer in enumerate(asked, start)
        ]
        quoted = " ".join(f"{event.id}: “{event.text}”." for event in events)
        tables.append(
            Table(
                key=f"verdicts-{start // QUESTIONS + 1}",
                title=" and ".join(event.id for event in events),
                columns=["Claim", "Truth", *probed],
                rows=rows,
                note=f"{quoted} ✓ is right and ✗ wrong. The number is the model's probability of "
                "yes, and the score takes over 0.5 for yes.",
            )
        )
    return tables


def _verdict_text(answer: Answer) -> str:
    mark = "✓" if answer.is_link() == answer.expected else "✗"
    return f"{mark} {answer.text} {answer.strength:.2f}"


TRUE_FALSE = Probe(
    name="true-false",
    title="True or false",
    purpose="needs pairs with PDTB-3 senses, and gives the DiSQ score",
    capability=JUDGING,
    options=("connective", "context"),
    complete=_complete,
    check_pairs=_check_pairs,
    asker=_asker,
    reading=_reading,
    pair_tables=_verdict_tables,
    scoring=SCORING,
)
