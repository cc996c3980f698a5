"""Stored runs of any size: real answers to the sample's first pairs, repeated."""

from dataclasses import replace

from sqlalchemy import insert, literal, select

from db.store import jobs, results, runs, schema
from db.workflows.access import User
from db.workflows.data.datasets import import_corpus
from db.workflows.jobs.probing import RunRequest
from db.workflows.jobs.queue import create_run
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.sample import sample_pairs
from disq_core.models.loading import load_model
from disq_core.probes.open.tally import LAYOUT, tally_pair
from disq_core.probes.registry import PROBES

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
        request = RunRequest(model=model)
        ask = PROBE.asker(request.settings(), lambda: distinct, whole_matrix=False)
        probed = ask(distinct, load_model(model))
        with owner.write() as connection:
            run_id = create_run(connection, request.plan_on(dataset))
            for position, one in enumerate(probed):
                results.add(connection, run_id, LAYOUT, {position: (one, tally_pair(one))})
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
