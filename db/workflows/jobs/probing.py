"""Putting a probe's questions to a model, pair by pair."""

from dataclasses import dataclass, replace
from typing import Any, TextIO

from sqlalchemy import Connection

from db.store import datasets, results, runs
from db.store.database import Database
from db.store.datasets import QUESTIONS, TYPED, Dataset
from db.store.runs import PROBING, Run
from db.workflows.access import User
from db.workflows.jobs.contract import Job, ModelRequest, Plan, Tell
from disq_core import english
from disq_core.corpus.own_columns import own_names
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.events.finding import EVENT_RULES
from disq_core.files.writing import write_csv, write_jsonl
from disq_core.models.loading import load_model
from disq_core.probes.answers import ProbedPair
from disq_core.probes.contract import AllPairs
from disq_core.probes.method import Method
from disq_core.probes.records import AnswerTable, probed_record
from disq_core.probes.registry import PROBES
from disq_core.probes.summary.tallies import Tally
from disq_core.report.plain import plain


@dataclass(frozen=True, kw_only=True)
class RunRequest(Method, ModelRequest):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.check(Probing.unit)

    def plan(self, user: User, dataset: Dataset) -> Plan:
        if dataset.kind == QUESTIONS:
            raise DisqError(
                f"The dataset {dataset.title} holds anchor questions; a probe needs sentence pairs."
            )
        plan, probe = self.plan_on(dataset), PROBES[self.probe]
        with user.read() as connection:
            if dataset.kind != TYPED:
                probe.check_senses(dataset.title, datasets.count_senses(connection, dataset.id))
                probe.check_pairs(
                    plan.settings, lambda: datasets.read_pairs(connection, dataset.id)
                )
        return plan

    def plan_on(self, dataset: Dataset) -> Plan:
        """Whatever its pairs are."""
        settings = self.settings() | ({"endpoint": self.address} if self.address else {})
        return Plan(
            job=PROBING,
            dataset_id=dataset.id,
            model=self.model_name,
            probe=self.probe,
            size=min(dataset.size, self.limit or dataset.size),
            settings=settings,
            layout=plain(PROBES[self.probe].layout(settings)),
            device=self.device,
        )


class Probing(Job):
    name, unit, fixed = PROBING, "pair", ("revision", "dtype", "parser")

    @staticmethod
    def load(run: Run | Plan, **how: Any) -> Any:
        return load_model(run.model, PROBES[run.probe].capability, **how)

    @staticmethod
    def identity(model: Any) -> dict[str, Any]:
        return dict(plain(model.info), parser=english.pipeline_name(), event_rules=EVENT_RULES)

    @staticmethod
    def describe(run: Run) -> str:
        probe = PROBES[run.probe]
        named = (one.name for one in probe.options if one.name not in probe.app_options)
        added = [name for name in named if run.settings.get(name)]
        return ", ".join([probe.title.lower(), *added, *filter(None, [run.endpoint])])

    @staticmethod
    def export(connection: Connection, run: Run, ending: str, out: TextIO) -> None:
        """JSON Lines has a line a pair; CSV has a row an answer."""
        probe, probed = PROBES[run.probe], results.read(connection, run)
        matrices = {
            one.pair.id: one
            for child in runs.find(connection, parent_id=run.id)
            for one in results.read(connection, child)
        }
        if ending == ".csv":
            # A pair that was asked nothing itself, as a typed one is, has its whole matrix's rows.
            probed = (one if one.answers else matrices.get(one.pair.id, one) for one in probed)
            pairs = datasets.read_pairs(connection, run.dataset_id)
            table = AnswerTable(probe, own_names(pair.meta for pair in pairs))
            write_csv(table.rows(probed), table.columns, out)
            return
        origin = {"id": run.id, "model": run.model, "probe": run.probe, "settings": run.settings}
        origin |= run.provenance or {}
        whole = {
            name: {"whole_matrix": probed_record(probe, one)["answers"]}
            for name, one in matrices.items()
        }
        records = (probed_record(probe, one) | whole.get(one.pair.id, {}) for one in probed)
        write_jsonl((record | {"run": origin} for record in records), out)

    def __init__(self, database: Database, run: Run, model: Any) -> None:
        super().__init__(database, run, model)
        probe, self._start = PROBES[run.probe], 0
        with database.read() as connection:
            pairs = all_pairs(connection, run)
            own = probe.provenance(run.settings, pairs, model)
            self._ask = probe.asker(run.settings, pairs, whole_matrix=run.parent_id is not None)
            self._tally, self._layout = (
                probe.tallier(run.settings, pairs),
                probe.layout(run.settings),
            )
        warnings = [*self.provenance["warnings"], *own.pop("warnings", ())]
        if changed := [key for key in own if (run.provenance or {}).get(key, own[key]) != own[key]]:
            raise DisqError(
                f"Run {run.id} cannot go on, as this release would change its {changed[0]}. "
                "Delete it, and start a new run."
            )
        self.provenance |= own | {"warnings": warnings}

    def pending(self, connection: Connection, limit: int) -> dict[int, Pair]:
        found = results.remaining(connection, self.run, limit, self._start)
        if self.run.parent_id is None or not found:
            return found
        # A whole matrix has its run's events, which an earlier release's rules may have found.
        for parent in runs.find(connection, id=self.run.parent_id):
            for probed in results.read(connection, parent, [self.run.start]):
                pair = found[self.run.start]
                found[self.run.start] = replace(pair, events=pair.events or probed.events)
        return found

    def step(self, batch: dict[int, Pair], tell: Tell) -> list[tuple[ProbedPair, Tally]]:
        return [(one, self._tally(one)) for one in self._ask(list(batch.values()), self.model)]

    def commit(self, connection: Connection, batch: dict[int, Pair], found: Any) -> int:
        for position, (probed, tally) in zip(batch, found, strict=True):
            results.add(connection, self.run.id, position, probed, self._layout, tally)
        if not self._start and self.run.parent_id is None:
            self._warn_of_older_rules(connection)
        self._start = max(batch) + 1
        return sum(len(probed.answers) for probed, _ in found)

    def _warn_of_older_rules(self, connection: Connection) -> None:
        before = self.run.provenance
        if before and before.get("event_rules") != EVENT_RULES:
            mixed = f"Run {self.run.id} went on under a later release's rules for finding events."
            warnings = list(dict.fromkeys([*before.get("warnings", ()), mixed]))
            runs.change(connection, self.run.id, provenance=before | {"warnings": warnings})


def all_pairs(connection: Connection, run: Run) -> AllPairs:
    """Typed pairs have nothing to do with each other."""
    typed = any(d.id == run.dataset_id and d.kind == TYPED for d in datasets.visible(connection))
    return lambda: () if typed else datasets.read_pairs(connection, run.dataset_id)
