"""The open probe: a question for each event and relation, answered from the other sentence."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.models.loading import ANSWERING, MASKED_MODEL
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.probes.contract import AllPairs, Ask, Probe
from disq_core.probes.controls import ControlPool, with_control_pairs
from disq_core.probes.matrix import of_relation
from disq_core.probes.open.asking import probe_pairs
from disq_core.probes.open.masked_asking import probe_masked
from disq_core.probes.open.reading import open_reading
from disq_core.probes.open.readout import RelationRater, read_readout, readout_for
from disq_core.probes.open.scoring import SCORING
from disq_core.probes.open.wording import Wording
from disq_core.probes.spec import RunSpec
from disq_core.report.table import Cell, Table


def _complete(spec: RunSpec) -> RunSpec:
    written: dict[str, Any] = {"wording": Wording.from_dict(spec.wording).of(spec.relations)}
    if spec.readout_file:
        path = Path(spec.readout_file).expanduser().resolve()
        written |= {"readout_file": str(path), "readout": read_readout(path).name}
    return spec.model_copy(update=written)


def _equip(spec: RunSpec, model: Any) -> Any:
    """A model that fills gaps rates relations through a read-out."""
    if not hasattr(model, "fill"):
        if spec.readout_file:
            raise DisqError(f"A read-out is for a masked model, such as {MASKED_MODEL}.")
        return model
    given = read_readout(Path(spec.readout_file)) if spec.readout_file else None
    if given and given.name != spec.readout:
        raise DisqError(
            f"The read-out {spec.readout_file} has changed since this run began. Start a new run."
        )
    return RelationRater(model, readout_for(model, given))


def _asker(spec: RunSpec, all_pairs: AllPairs, whole_matrix: bool) -> Ask:
    pool = ControlPool(all_pairs())
    how: dict[str, Any] = {
        "wording": Wording.from_dict(spec.wording),
        "event_limit": spec.event_limit,
        "relations": spec.relations,
    }

    def ask(pairs: Sequence[Pair], model: Any) -> list[ProbedPair]:
        probe = partial(probe_masked if hasattr(model, "rate") else probe_pairs, model=model, **how)
        return with_control_pairs(probe(pairs, controls=pool), pool, partial(probe, controls=None))

    return ask


def _by_question(probed: ProbedPair) -> dict[tuple[str, str], list[Answer]]:
    answers: dict[tuple[str, str], list[Answer]] = {}
    for answer in probed.answers:
        answers.setdefault((answer.source, answer.relation), []).append(answer)
    return answers


def _disputed_tables(
    probed: Mapping[str, ProbedPair], threshold: float, relation: str | None
) -> list[Table]:
    """The questions on which the runs' links differ."""
    if len(probed) < 2:
        return []
    is_shown = of_relation(next(iter(probed.values())), relation)
    runs = list(map(_by_question, probed.values()))
    rows: list[list[Cell]] = []
    for asked, (first, *_) in runs[0].items():
        if not is_shown(first) or not all(asked in run for run in runs):
            continue
        links = [[answer for answer in run[asked] if answer.is_link(threshold)] for run in runs]
        if len({frozenset(answer.target for answer in made) for made in links}) > 1:
            cells = (
                "; ".join(f"{a.strength:.2f} → {a.target or 'no event'}: {a.text}" for a in made)
                or f"{run[asked][0].strength:.2f}, no link"
                for run, made in zip(runs, links, strict=True)
            )
            rows.append([f"{first.source} {first.relation}", first.question, *cells])
    table = Table(
        key="disputed",
        title="Where they differ on this pair",
        columns=["Asked", "Question", *probed],
        rows=rows,
        note="" if rows else "They make the same links.",
    )
    return [table]


OPEN = Probe(
    name="open",
    title="Open questions",
    purpose="ask for a relation's answer in the other sentence, and give the matrix and its flags",
    capability=ANSWERING,
    options=("relations", "readout_file"),
    asks_every_cell=True,
    complete=_complete,
    equip=_equip,
    asker=_asker,
    reading=open_reading,
    pair_tables=_disputed_tables,
    scoring=SCORING,
)
