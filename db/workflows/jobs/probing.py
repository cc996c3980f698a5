"""Putting a probe's questions to a model, pair by pair."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TextIO

from sqlalchemy import Connection

from db.store import datasets, results, runs
from db.store.database import Database
from db.store.datasets import QUESTIONS, TYPED, Dataset
from db.store.outputs import replies
from db.store.runs import PROBING, Run
from db.workflows.access import User
from db.workflows.jobs.cache import FRESH, CachedModel, model_key, valid_since
from db.workflows.jobs.contract import Job, ModelRequest, Plan, Tell
from disq_core import english
from disq_core.corpus.own_columns import own_names
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.events.finding import EVENT_RULES
from disq_core.files.writing import write_csv, write_jsonl
from disq_core.models.loading import load_model
from disq_core.models.served.client import NO_PROBABILITIES
from disq_core.probes.batches import within_limits
from disq_core.probes.contract import AllPairs
from disq_core.probes.method import Method
from disq_core.probes.records import AnswerTable, probed_record
from disq_core.probes.registry import PROBES
from disq_core.report.plain import plain
from disq_core.report.table import counted

_CUT = "Some thoughts of run {} were cut at their limit. Allow more --thinking-tokens."
_UNGRADED = (
    ", replies came with no probabilities, and cannot be mixed with those that have them. Run it "
    """again, or ask for none at all with --request '{"logprobs": null}'."""
)
EXPORTED_COUNTS = ("size", "seconds", "reused", "prompt_tokens", "completion_tokens")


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
        settings = self.settings() | self.model_settings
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
    name, unit, fixed = PROBING, "pair", ("revision", "dtype", "parser", "files", "graded")
    overlaps = True

    @staticmethod
    def load(run: Run | Plan, **how: Any) -> Any:
        return load_model(run.model, PROBES[run.probe].capability, **how)

    @staticmethod
    def identity(model: Any) -> dict[str, Any]:
        return dict(plain(model.info), parser=english.pipeline_name(), event_rules=EVENT_RULES)

    @staticmethod
    def describe(run: Run) -> str:
        probe = PROBES[run.probe]
        named = (option.name for option in probe.options if not option.default)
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
        origin |= {"dataset": run.dataset}
        origin |= (run.provenance or {}) | {key: getattr(run, key) for key in EXPORTED_COUNTS}
        whole = {
            name: {"whole_matrix": probed_record(probe, one)["answers"]}
            for name, one in matrices.items()
        }
        records = (probed_record(probe, one) | whole.get(one.pair.id, {}) for one in probed)
        write_jsonl((record | {"run": origin} for record in records), out)

    def __init__(self, database: Database, run: Run, model: Any) -> None:
        super().__init__(database, run, model)
        probe, self._start = PROBES[run.probe], 0
        self.cache = CachedModel(database, run, model, self.provenance)
        with database.read() as connection:
            pairs = all_pairs(connection, run)
            own = probe.provenance(run.settings, pairs, model)
            self._ask = within_limits(
                probe.asker(run.settings, pairs, whole_matrix=run.parent_id is not None)
            )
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

    def resume(self, connection: Connection) -> None:
        before = self.run.provenance
        if before and before.get("event_rules") != EVENT_RULES and self.run.parent_id is None:
            mixed = f"Run {self.run.id} went on under a later release's rules for finding events."
            self._warn(connection, mixed)
        if not self.run.done and (earlier := same_run(connection, self.run, self.provenance)):
            results.carry(connection, earlier, self.run)
            replies.copy(connection, earlier.id, self.run.id)
            if _CUT.format(earlier.id) in earlier.warnings:
                self._warn(connection, _CUT.format(self.run.id))

    def pending(self, connection: Connection, limit: int) -> dict[int, Pair]:
        found = results.remaining(connection, self.run, limit, self._start)
        self._start = max(found, default=self._start - 1) + 1
        if self.run.parent_id is None or not found:
            return found
        # A whole matrix has its run's events, which an earlier release's rules may have found.
        for parent in runs.find(connection, id=self.run.parent_id):
            for probed in results.read(connection, parent, [self.run.start]):
                pair = found[self.run.start]
                found[self.run.start] = replace(pair, events=pair.events or probed.events)
        return found

    def step(self, batch: dict[int, Pair], tell: Tell) -> tuple[list[Any], int]:
        def probe(model: Any) -> list[Any]:
            found = self._ask(list(batch.values()), model)
            return [(probed, self._tally(probed)) for probed in found]

        assert self.cache
        return self.cache.step(probe)

    def commit(self, connection: Connection, batch: dict[int, Pair], found: Any) -> int:
        tallied, reused = found
        results.add(connection, self.run.id, self._layout, dict(zip(batch, tallied, strict=True)))
        runs.count_reused(connection, self.run.id, reused)
        if any(answer.cut == "thought" for probed, _ in tallied for answer in probed.answers):
            self._warn(connection, _CUT.format(self.run.id))
        if ungraded := sum(NO_PROBABILITIES in (probed.refusal or "") for probed, _ in tallied):
            self._count_ungraded(connection, ungraded)
        return sum(len(probed.answers) for probed, _ in tallied)

    def _count_ungraded(self, connection: Connection, more: int) -> None:
        made = runs.find(connection, id=self.run.id)[0].provenance or {}
        count = made.get("ungraded_pairs", 0) + more
        warnings = [said for said in made.get("warnings", ()) if not said.endswith(_UNGRADED)]
        warnings.append(f"In {counted(count, 'pair')}{_UNGRADED}")
        made |= {"ungraded_pairs": count, "warnings": warnings}
        runs.change(connection, self.run.id, provenance=made)

    def _warn(self, connection: Connection, warning: str) -> None:
        made = runs.find(connection, id=self.run.id)[0].provenance or {}
        warnings = list(dict.fromkeys([*made.get("warnings", ()), warning]))
        runs.change(connection, self.run.id, provenance=made | {"warnings": warnings})


def same_run(connection: Connection, run: Run | Plan, provenance: Mapping[str, Any]) -> Run | None:
    """The newest whose pairs this one would get the same answers for, by the same steps."""

    def made(one: Run | Plan, how: Mapping[str, Any]) -> list[Any]:
        settings = {name: value for name, value in one.settings.items() if name != FRESH}
        ours = [how.get(key) for key in ("parser", "event_rules", "version", "readout")]
        return [settings, model_key(one.model, settings, how), ours]

    if run.settings.get(FRESH) or getattr(run, "parent_id", None):
        return None
    own = {key: getattr(run, key) for key in ("dataset_id", "job", "model", "probe")}
    begun = [r for r in runs.find(connection, **own, parent_id=None) if r.done]
    since = valid_since(connection, run.model, model_key(run.model, run.settings, provenance))
    begun = [r for r in begun if r.id >= since and not (r.endpoint and r.refused)]
    return next((r for r in begun if made(r, r.provenance or {}) == made(run, provenance)), None)


def all_pairs(connection: Connection, run: Run | Plan) -> AllPairs:
    """Typed pairs have nothing to do with each other."""
    typed = any(d.id == run.dataset_id and d.kind == TYPED for d in datasets.visible(connection))
    return lambda: () if typed else datasets.read_pairs(connection, run.dataset_id)
