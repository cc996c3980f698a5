"""The open probe, as the rest of the product meets it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from disq_core.models.loading import ANSWERING, DEFAULT_MODELS
from disq_core.probes.answers import ProbedPair
from disq_core.probes.contract import AllPairs, Ask, Chart, Probe, Settings
from disq_core.probes.controls import ControlPool
from disq_core.probes.open.asking import probe_pairs
from disq_core.probes.open.summary import LINKS, RATES, SENSE_AUC, open_totals, open_whole_run
from disq_core.probes.open.tables import curves_figure, disputed_tables, rates_table
from disq_core.probes.open.tally import LAYOUT, tally_pair
from disq_core.probes.open.wording import Wording
from disq_core.probes.relations import RELATIONS
from disq_core.probes.summary.metrics import Metric, Part, Summary
from disq_core.probes.summary.tables import metric_cells, slice_tables
from disq_core.probes.summary.tallies import Layout, Tally
from disq_core.report.table import Cell, Table


class OpenProbe(Probe):
    name, title, label = "open", "Open questions", "open"
    purpose = "ask for a relation's answer in the other sentence, and give the matrix and its flags"
    capability, default_models = ANSWERING, DEFAULT_MODELS
    metrics = (SENSE_AUC, *RATES, LINKS)
    leading = ("sense_auc", "symmetric_uncontradicted")
    relations = RELATIONS
    one_threshold = unrated = ""
    totals = staticmethod(open_totals)
    whole_run = staticmethod(open_whole_run)
    pair_tables = staticmethod(disputed_tables)

    def settings(self, wording: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
        return {"wording": Wording.from_dict(wording).templates}

    def asker(self, settings: Settings, pairs: AllPairs, *, whole_matrix: bool) -> Ask:
        return partial(
            probe_pairs,
            controls=ControlPool(pairs()),
            wording=Wording.from_dict(settings["wording"]),
            event_limit=settings["event_limit"],
        )

    def layout(self, settings: Settings) -> Layout:
        return LAYOUT

    def tallier(self, settings: Settings, pairs: AllPairs) -> Callable[[ProbedPair], Tally]:
        return partial(tally_pair, seed=settings["seed"])

    def _rates(self) -> list[Metric]:
        return [metric for metric in self.metrics if metric not in (SENSE_AUC, LINKS)]

    def summary_record(self, summary: Summary) -> dict[str, Any]:
        return {"threshold": summary.threshold} | super().summary_record(summary)

    def part_record(self, part: Part) -> dict[str, Any]:
        rates = {m.name: part.figures[m.name] for m in self._rates() if m.name in part.figures}
        head = {"pairs": part.pairs, "unit": part.unit, LINKS.name: part.figures[LINKS.name]}
        return head | {"rates": rates, "chance": part.chance}

    def summary_table(self, summaries: Mapping[str, Summary]) -> Table:
        return rates_table(summaries, self._rates())

    def slice_tables(self, summary: Summary, run: str = "") -> list[Table]:
        def cells(part: Part) -> dict[str, Cell]:
            counts: dict[str, Cell] = {"Pairs": part.pairs, "Links": part.figures["symmetric"].n}
            return counts | metric_cells(part, [LINKS, *self._rates()])

        note = "A row's intervals resample its documents, or its pairs where it has fewer than 10."
        return slice_tables(summary, run, cells, note)

    def chart(self, summaries: Mapping[str, Summary]) -> Chart:
        caption = (
            "Two models at one threshold differ partly in how sure they sound. Dotted: chance."
        )
        return Chart(curves_figure(summaries), "curves", "Over the threshold", caption)

    def leaderboard_note(self, first: Summary) -> str:
        return f"Flags are shares of the links above the threshold {first.threshold}."
