"""The true/false probe, as the rest of the product meets it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict
from functools import partial
from types import MappingProxyType
from typing import Any

from disq_core.errors import DisqError
from disq_core.models.loading import JUDGING
from disq_core.options import Option
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.contract import AllPairs, Ask, Probe, Settings
from disq_core.probes.controls import ControlPool
from disq_core.probes.summary.metrics import Part, Summary
from disq_core.probes.summary.tallies import Layout, Tally
from disq_core.probes.true_false import score, tables
from disq_core.probes.true_false.asking import judge_matrix, judge_pairs
from disq_core.probes.true_false.passages import Surroundings
from disq_core.probes.true_false.senses import SENSE_TESTS
from disq_core.probes.true_false.tally import tally_verdicts, verdict_layout, verdict_reading
from disq_core.probes.true_false.wording import ClaimWording, claim_wordings
from disq_core.report.table import Cell, Table, counted

MAX_CONTEXT = 20


class TrueFalseProbe(Probe):
    name, title, label = "true-false", "True or false", "true/false"
    purpose = "needs pairs with PDTB-3 senses, and gives the DiSQ score"
    capability, default_models = JUDGING, JUDGING.suggested[:1]
    options = (
        Option(
            name="paraphrases",
            default=False,
            help="also ask in two other wordings",
            label="Ask in two more wordings",
            hint="Shows how far the score depends on the wording. It takes three times as long.",
        ),
        Option(
            name="connective",
            default=False,
            help="show each pair's connective",
            label="Show the model the connective",
            hint="From the data's column `connective` or `Conn`.",
        ),
        Option(
            name="context",
            default=0,
            help="N more sentences a side",
            label="Sentences of wider context, on each side",
            hint="From neighbouring pairs, or the columns `context_before` and `context_after`.",
            metavar="N",
            low=0,
            high=MAX_CONTEXT,
        ),
    )
    conditions = MappingProxyType({"connective": "the connective", "context": "the wider context"})
    metrics, leading = score.METRICS, ("score",)
    # The scored questions have no controls.
    flags = ("symmetric", "contradiction")
    one_threshold = (
        f"The DiSQ score is defined at the threshold {THRESHOLD}. Its AUC needs no threshold."
    )
    matrix_on_demand = True
    unasked = "The true/false probe does not test this sense, so the score leaves this pair out."
    unrated = "whose answers the pairs' senses already score"
    scored = staticmethod(score.asked_only)
    slices = staticmethod(score.score_slices)
    totals = staticmethod(score.verdict_totals)
    whole_run = staticmethod(score.whole_run)
    warnings = staticmethod(tables.score_warnings)
    leaderboard_note = staticmethod(tables.leaderboard_note)
    leaderboard_tables = staticmethod(tables.flag_tables)
    reading = staticmethod(verdict_reading)
    pair_tables = staticmethod(tables.verdict_tables)

    def settings(self, wording: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
        if not 0 <= (context := options["context"]) <= MAX_CONTEXT:
            raise DisqError(f"The context is 0 to {MAX_CONTEXT} sentences, not {context}.")
        first, *others = map(asdict, claim_wordings(wording, paraphrases=options["paraphrases"]))
        return {"wording": first, **options, "paraphrases": others}

    def check_senses(self, dataset: str, senses: Collection[str]) -> None:
        if SENSE_TESTS.keys().isdisjoint(senses):
            raise DisqError(
                f"No pair of {dataset} has a sense that the true/false probe tests, such as "
                "Contingency.Cause.Reason. Import pairs with their PDTB-3 senses, or use the open "
                "probe."
            )

    def check_pairs(self, settings: Settings, pairs: AllPairs) -> None:
        """A run that names an addition which no pair has would be mislabelled."""
        known = _surroundings(settings, pairs)
        if settings["connective"] and not any(known.of(pair).connective for pair in pairs()):
            raise DisqError(
                "No pair here has a connective. Import the pairs with a column named "
                "connective or Conn, or leave that option out."
            )
        if settings["context"] and not any(e.before or e.after for e in map(known.of, pairs())):
            raise DisqError(
                "No pair here has wider context: none shares a sentence with another, or has a "
                "column named context_before or context_after. Leave that option out."
            )

    def asker(self, settings: Settings, pairs: AllPairs, *, whole_matrix: bool) -> Ask:
        wordings = [ClaimWording(**own) for own in (settings["wording"], *settings["paraphrases"])]
        how = {
            "surroundings": _surroundings(settings, pairs),
            "event_limit": settings["event_limit"],
        }
        if not whole_matrix:
            return partial(judge_pairs, wordings=wordings, **how)
        how |= {"wording": wordings[0], "controls": ControlPool(pairs())}
        return lambda some, model: [judge_matrix(pair, model, **how) for pair in some]

    def layout(self, settings: Settings) -> Layout:
        return verdict_layout(1 + len(settings["paraphrases"]))

    def tallier(self, settings: Settings, pairs: AllPairs) -> Callable[[ProbedPair], Tally]:
        wordings, known = len(self.layout(settings).steps), _surroundings(settings, pairs)
        return partial(tally_verdicts, wordings=wordings, surroundings=known)

    def summary_record(self, summary: Summary) -> dict[str, Any]:
        record = {"unit": summary.overall.unit, **super().summary_record(summary)}
        return record | {score.MEAN.name: record["overall"].pop(score.MEAN.name)}

    def part_record(self, part: Part) -> dict[str, Any]:
        return {"pairs": part.pairs, "event_pairs": part.figures["score"].n, **part.figures}

    def summary_table(self, summaries: Mapping[str, Summary]) -> Table:
        return tables.score_table(summaries, self.metrics)

    def slice_tables(self, summary: Summary, run: str = "") -> list[Table]:
        spread = summary.details["paraphrases"]
        wordings = [tables.spread_table(spread, run)] if spread else []
        return super().slice_tables(summary, run) + wordings

    def part_cells(self, part: Part) -> dict[str, Cell]:
        return tables.score_cells(part, self.metrics)

    def facts(self, facts: Settings) -> list[str]:
        wider = [f"{counted(facts['context'], 'sentence')} of context"] * bool(facts["context"])
        return ["with the connective"] * facts["connective"] + wider


def _surroundings(settings: Settings, pairs: AllPairs) -> Surroundings:
    context = settings["context"]
    return Surroundings(
        pairs() if context else (), connective=settings["connective"], context=context
    )
