"""Putting a probe's questions to a model, pair by pair."""

from dataclasses import replace
from typing import Any, TextIO

from sqlalchemy import Connection

from db import datasets, results, runs
from db.database import Database
from db.datasets import QUESTIONS, TYPED, Dataset
from db.runs import PROBING, Run
from disq_core import english
from disq_core.corpus.own_columns import own_names
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.events.finding import EVENT_RULES
from disq_core.files.writing import write_csv, write_jsonl
from disq_core.models.loading import load_model
from disq_core.models.served.client import NO_PROBABILITIES
from disq_core.models.spec import Provenance
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.batches import within_limits
from disq_core.probes.contract import AllPairs
from disq_core.probes.records import AnswerTable, probed_record
from disq_core.probes.registry import PROBES, complete
from disq_core.probes.spec import RunSpec
from disq_core.report.plain import plain
from disq_core.spec import describe_options
from disq_workflows.access import User
from disq_workflows.jobs.cache import CachedModel
from disq_workflows.jobs.contract import Job, Plan, Tell

EXPORTED_COUNTS = ("size", "seconds", "reused", "prompt_tokens", "completion_tokens")


def plan_probing(dataset: Dataset, spec: RunSpec) -> Plan:
    """Whatever the dataset's pairs are."""
    spec = complete(spec)
    return Plan(
        job=PROBING,
        dataset_id=dataset.id,
        spec=spec,
        probe=spec.probe,
        size=min(dataset.size, spec.limit or dataset.size),
        layout=plain(PROBES[spec.probe].layout(spec)),
    )


def all_pairs(connection: Connection, dataset_id: int) -> AllPairs:
    """Typed pairs have nothing to do with each other."""
    typed = datasets.visible(connection, id=dataset_id, kind=TYPED)
    return lambda: () if typed else datasets.read_pairs(connection, dataset_id)


class ProbingJob(Job):
    name, spec_class, unit, overlaps = PROBING, RunSpec, "pair", True
    fixed = ("revision", "dtype", "parser", "files", "graded")

    @staticmethod
    def plan(user: User, dataset: Dataset, spec: RunSpec) -> Plan:
        if dataset.kind == QUESTIONS:
            raise DisqError(
                f"The dataset {dataset.title} holds anchor questions; a probe needs sentence pairs."
            )
        plan = plan_probing(dataset, spec)
        if dataset.kind != TYPED:
            with user.read() as connection:
                PROBES[spec.probe].check_pairs(spec, all_pairs(connection, dataset.id))
        return plan

    @classmethod
    def load(cls, spec: RunSpec, **how: Any) -> Any:
        return load_model(spec.model, PROBES[spec.probe].capability, **spec.loading(), **how)

    @staticmethod
    def identity(model: Any) -> Provenance:
        return Job.identity(model).changed(parser=english.pipeline_name(), event_rules=EVENT_RULES)

    @staticmethod
    def describe(run: Run) -> str:
        probe = PROBES[run.probe]
        options = describe_options(run.spec, [*probe.options, "paraphrases", "endpoint"])
        return ", ".join([probe.title.lower(), *options])

    @staticmethod
    def export(
        connection: Connection, run: Run, ending: str, out: TextIO, threshold: float = THRESHOLD
    ) -> None:
        """JSON Lines has a line a pair; CSV has a row an answer."""
        probe, pairs = PROBES[run.probe], results.read(connection, run)
        matrices = {
            probed.pair.id: probed
            for child in runs.find(connection, parent_id=run.id)
            for probed in results.read(connection, child)
        }
        if ending == ".csv":
            # A pair that was asked nothing itself, as a typed one is, has its whole matrix's rows.
            pairs = (p if p.answers else matrices.get(p.pair.id, p) for p in pairs)
            metas = (pair.meta for pair in datasets.read_pairs(connection, run.dataset_id))
            table = AnswerTable(probe, own_names(metas))
            write_csv(table.rows(pairs, threshold), table.columns, out)
            return
        origin = {"id": run.id, "model": run.model, "probe": run.probe, "settings": run.settings}
        origin |= {"dataset": run.dataset, **run.provenance.record()}
        origin |= {name: getattr(run, name) for name in EXPORTED_COUNTS}

        def line(probed: ProbedPair) -> dict[str, Any]:
            record = probed_record(probe, probed, threshold)
            if whole := matrices.get(probed.pair.id):
                record["whole_matrix"] = probed_record(probe, whole, threshold)["answers"]
            return record | {"run": origin}

        write_jsonl(map(line, pairs), out)

    def __init__(self, database: Database, run: Run, model: Any) -> None:
        probe, spec = PROBES[run.probe], run.spec
        super().__init__(database, run, probe.equip(spec, model))
        self.provenance = self.provenance.changed(relations=spec.relations)
        if run.provenance and run.provenance.readout != self.provenance.readout:
            raise DisqError(
                f"Run {run.id} cannot go on, as this release has another read-out. Start a new run."
            )
        self.cache, self._start = CachedModel(database, run, self.model, self.provenance), 0
        with database.read() as connection:
            pairs = all_pairs(connection, run.dataset_id)
            self._ask = within_limits(probe.asker(spec, pairs, run.parent_id is not None))
            self._tally = probe.tallier(spec, pairs)

    def resume(self, connection: Connection) -> None:
        before = self.run.provenance
        if before and before.event_rules != EVENT_RULES and self.run.parent_id is None:
            self._warn(connection, "went on under a later release's rules for finding events.")

    def pending(self, connection: Connection, limit: int) -> dict[int, Pair]:
        batch = results.remaining(connection, self.run, limit, self._start)
        self._start = max(batch, default=self._start - 1) + 1
        if self.run.parent_id is None or not batch:
            return batch
        # A whole matrix has its run's events, which other rules than today's may have found.
        for parent in runs.find(connection, id=self.run.parent_id):
            for probed in results.read(connection, parent, [self.run.start]):
                pair = batch[self.run.start]
                batch[self.run.start] = replace(pair, events=pair.events or probed.events)
        return batch

    def work(self, batch: dict[int, Pair], model: Any, tell: Tell) -> list[Any]:
        """Each probed pair with its tally."""
        return [(pair, self._tally(pair)) for pair in self._ask(list(batch.values()), model)]

    def commit(self, connection: Connection, batch: dict[int, Pair], tallied: Any) -> int:
        results.add(connection, self.run.id, dict(zip(batch, tallied, strict=True)))
        self._follow_gold(connection, batch)
        answers = [answer for probed, _ in tallied for answer in probed.answers]
        if any(answer.cut == "thought" for answer in answers):
            self._warn(connection, "had thoughts cut at their limit. Allow more --thinking-tokens.")
        if ungraded := sum(NO_PROBABILITIES in (probed.refusal or "") for probed, _ in tallied):
            before = runs.find(connection, id=self.run.id)[0].provenance
            after = before.changed(ungraded_pairs=before.ungraded_pairs + ungraded)
            runs.set_provenance(connection, self.run.id, after)
        return len(answers)

    def _follow_gold(self, connection: Connection, batch: dict[int, Pair]) -> None:
        """Gold may have been set on a pair while the model was at it."""
        marks = datasets.hold_marks(connection, self.run.dataset_id, batch)
        changed = [position for position, pair in batch.items() if pair.marks != marks[position]]
        results.recount(connection, self.run, changed, self._tally)

    def _warn(self, connection: Connection, what: str) -> None:
        before = runs.find(connection, id=self.run.id)[0].provenance
        warnings = list(dict.fromkeys([*before.warnings, f"Run {self.run.id} {what}"]))
        runs.set_provenance(connection, self.run.id, before.changed(warnings=warnings))
