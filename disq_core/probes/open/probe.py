"""The open probe, as the rest of the product meets it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.models.contract import is_masked
from disq_core.models.loading import ANSWERING, DEFAULT_MODELS, MASKED_MODEL
from disq_core.options import Option
from disq_core.probes.answers import ProbedPair
from disq_core.probes.contract import AllPairs, Ask, Chart, Probe, Settings
from disq_core.probes.controls import ControlPool
from disq_core.probes.open.agreement import AGREEMENT, READING_METRICS
from disq_core.probes.open.asking import probe_pairs
from disq_core.probes.open.masked_asking import probe_masked
from disq_core.probes.open.reading import open_reading, pair_reading
from disq_core.probes.open.readout import Readout, read_readout, readout_for
from disq_core.probes.open.summary import LINKS, RATES, open_totals, open_whole_run
from disq_core.probes.open.tables import (
    curves_figure,
    disputed_tables,
    rates_table,
    reading_note,
)
from disq_core.probes.open.tally import LAYOUT, tally_pair
from disq_core.probes.open.wording import Wording
from disq_core.probes.relations import RELATIONS, chosen_relations
from disq_core.probes.summary.metrics import RIGHT_PAIRS, Metric, Part, Summary
from disq_core.probes.summary.tables import PARTS_RESAMPLED, metric_cells, slice_tables
from disq_core.probes.summary.tallies import Layout, Tally
from disq_core.report.table import Cell, Table, counted


class OpenProbe(Probe):
    name, title, label = "open", "Open questions", "open"
    purpose = "ask for a relation's answer in the other sentence, and give the matrix and its flags"
    capability, default_models = ANSWERING, DEFAULT_MODELS
    options = (
        Option(
            name="relations",
            default=tuple(RELATIONS),
            help="ask only these (default: all)",
            label="Relations",
            metavar="NAME",
            choices={name: name for name in RELATIONS},
            open_ended=True,
        ),
        Option(
            name="readout",
            default=None,
            help="for a masked model, a read-out that `disq calibrate` fitted",
            label="A read-out of your own, for a masked model",
            hint="The path, on the server, of a file that `disq calibrate` wrote.",
            metavar="FILE",
        ),
    )
    metrics = (*READING_METRICS, *RATES, LINKS, RIGHT_PAIRS)
    leading = (AGREEMENT.name, "symmetric_uncontradicted")
    export_keys = MappingProxyType({"reading": pair_reading})
    one_threshold = unrated = ""
    chart_title = "Links and flags as the threshold moves"
    totals = staticmethod(open_totals)
    whole_run = staticmethod(open_whole_run)
    pair_tables = staticmethod(disputed_tables)
    reading = staticmethod(open_reading)

    def settings(self, wording: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
        relations = chosen_relations(options["relations"] or "all")
        found: dict[str, Any] = {"wording": Wording.from_dict(wording).of(relations)}
        found["relations"] = relations
        if options["readout"]:
            path = Path(options["readout"]).expanduser().resolve()
            found |= {"readout_file": str(path), "readout": read_readout(path).name}
        return found

    def relations(self, facts: Settings) -> Sequence[str]:
        return list(facts["relations"])

    def provenance(self, settings: Settings, pairs: AllPairs, model: Any) -> dict[str, Any]:
        found: dict[str, Any] = {"relations": settings["relations"]}
        if readout := _readout(settings, model):
            found["readout"] = readout.name
        return found

    def asker(self, settings: Settings, pairs: AllPairs, *, whole_matrix: bool) -> Ask:
        wording, limit = Wording.from_dict(settings["wording"]), settings["event_limit"]
        how = {"controls": ControlPool(pairs()), "wording": wording, "event_limit": limit}
        readouts: list[Readout | None] = []

        def ask(some: Sequence[Pair], model: Any) -> list[ProbedPair]:
            if not readouts:
                readouts.append(_readout(settings, model))
            relations, readout = settings["relations"], readouts[0]
            if readout is None:
                return probe_pairs(some, model, relations=relations, **how)
            return probe_masked(some, model, relations=relations, readout=readout, **how)

        return ask

    def layout(self, settings: Settings) -> Layout:
        return LAYOUT

    def tallier(self, settings: Settings, pairs: AllPairs) -> Callable[[ProbedPair], Tally]:
        return partial(tally_pair, seed=settings["seed"])

    def _rates(self) -> list[Metric]:
        others = (*READING_METRICS, LINKS, RIGHT_PAIRS)
        return [metric for metric in self.metrics if metric not in others]

    def summary_record(self, summary: Summary) -> dict[str, Any]:
        return {"threshold": summary.threshold} | super().summary_record(summary)

    def part_record(self, part: Part) -> dict[str, Any]:
        rates = {m.name: part.figures[m.name] for m in self._rates() if m.name in part.figures}
        head = {"pairs": part.pairs, "unit": part.unit, LINKS.name: part.figures[LINKS.name]}
        return head | {
            "rates": rates,
            "chance": part.chance,
            "agreement": part.figures["agreement"],
        }

    def summary_table(self, summaries: Mapping[str, Summary]) -> Table:
        return rates_table(summaries, self._rates())

    def slice_tables(self, summary: Summary, run: str = "") -> list[Table]:
        return slice_tables(summary, run, self.part_cells, PARTS_RESAMPLED)

    def part_cells(self, part: Part) -> dict[str, Cell]:
        counts: dict[str, Cell] = {"Pairs": part.pairs, "Links": part.figures["symmetric"].n}
        return counts | metric_cells(part, [LINKS, *self._rates(), AGREEMENT])

    def chart(self, summaries: Mapping[str, Summary]) -> Chart:
        caption = (
            "Two models at one threshold differ partly in how sure they sound. Dotted: chance."
        )
        return Chart(curves_figure(summaries), "curves", caption)

    def leaderboard_note(self, first: Summary) -> str:
        flags = f"Flags are shares of the links above the threshold {first.threshold}."
        return f"{reading_note(first)} {flags}"

    def facts(self, facts: Settings) -> list[str]:
        fitted = [f"read-out fitted on {facts['readout']}"] if facts.get("readout") else []
        return [counted(len(self.relations(facts)), "relation"), *fitted]


def _readout(settings: Settings, model: Any) -> Readout | None:
    """None for a model that answers questions."""
    path = settings.get("readout_file")
    if not is_masked(model):
        if path:
            raise DisqError(f"A read-out is for a masked model, such as {MASKED_MODEL}.")
        return None
    own = read_readout(Path(path)) if path else None
    if own and own.name != settings["readout"]:
        raise DisqError(f"The read-out {path} has changed since this run began. Start a new run.")
    return readout_for(model, own)
