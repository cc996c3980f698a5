"""Stored runs of any size: real answers to the sample's first pairs, repeated."""

from dataclasses import replace

from sqlalchemy import insert, literal, select

from db import jobs, results, runs, schema
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.sample import sample_pairs
from disq_core.models.loading import load_model
from disq_core.probes.registry import PROBES
from disq_core.probes.spec import RunSpec
from disq_workflows.access import User
from disq_workflows.datasets import import_corpus
from disq_workflows.jobs.probing import plan_probing
from disq_workflows.jobs.queue import create_run

PROBE = PROBES["open"]
DISTINCT, PAIRS_A_DOCUMENT = 8, 40


def store_large_runs(owner: User, models: tuple[str, ...], size: int) -> None:
    distinct = sample_pairs().pairs[:DISTINCT]
    pairs = tuple(
        replace(distinct[n % DISTINCT], id=str(n), doc=str(n // PAIRS_A_DOCUMENT))
        for n in range(size)
    )
    dataset = import_corpus(owner, "repeated", Corpus(format="jsonl", pairs=pairs))
    for model in models:
        spec = RunSpec(model=model)
        ask, tally = PROBE.asker(spec, lambda: distinct, False), PROBE.tallier(spec, tuple)
        probed = ask(distinct, PROBE.equip(spec, load_model(model)))
        with owner.write() as connection:
            run_id = create_run(connection, plan_probing(dataset, spec))
            results.add(connection, run_id, {n: (p, tally(p)) for n, p in enumerate(probed)})
            done = DISTINCT
            while done < size:
                for table in (schema.results, schema.tallies):
                    moved = [c + literal(done) if c is table.c.position else c for c in table.c]
                    again = select(*moved).where(
                        table.c.run_id == run_id, table.c.position < size - done
                    )
                    connection.execute(insert(table).from_select(list(table.c), again))
                done *= 2
            runs.change(connection, run_id, done=size)
            jobs.take(connection, run_id, "benchmark")
            jobs.hold(connection, run_id, "benchmark", state=runs.DONE)
