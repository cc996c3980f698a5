"""The open probe: a question for each event and relation, answered from the other sentence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.models.loading import ANSWERING, MASKED_MODEL
from disq_core.probes.answers import ProbedPair
from disq_core.probes.contract import AllPairs, Ask, Probe
from disq_core.probes.controls import ControlPool, with_control_pairs
from disq_core.probes.open import readout
from disq_core.probes.open.asking import probe_pairs
from disq_core.probes.open.masked_asking import probe_masked
from disq_core.probes.open.reading import open_reading
from disq_core.probes.open.scoring import SCORING
from disq_core.probes.open.wording import PARAPHRASES, Wording
from disq_core.probes.spec import RunSpec


def _complete(spec: RunSpec) -> RunSpec:
    written: dict[str, Any] = {"wording": Wording.from_dict(spec.wording).of(spec.relations)}
    if spec.paraphrases and not spec.other_wordings:
        written["other_wordings"] = [wording.of(spec.relations) for wording in PARAPHRASES]
    if spec.readout_file == readout.NO_READOUT:
        written["readout"] = readout.NO_READOUT
    elif spec.readout_file:
        path = Path(spec.readout_file).expanduser().resolve()
        written |= {"readout_file": str(path), "readout": readout.read_readout(path).name}
    return spec.model_copy(update=written)


def _equip(spec: RunSpec, model: Any) -> Any:
    """A model that fills gaps rates relations through a read-out."""
    if not hasattr(model, "fill"):
        if spec.readout_file and spec.readout_file != readout.NO_READOUT:
            raise DisqError(f"A read-out is for a masked model, such as {MASKED_MODEL}.")
        return model
    if spec.readout_file == readout.NO_READOUT:
        return readout.RelationRater(model, readout.Readout())
    given = readout.read_readout(Path(spec.readout_file)) if spec.readout_file else None
    if given and given.name != spec.readout:
        raise DisqError(
            f"The read-out {spec.readout_file} has changed since this run began. Start a new run."
        )
    return readout.RelationRater(model, readout.readout_for(model, given))


def _asker(spec: RunSpec, all_pairs: AllPairs, whole_matrix: bool) -> Ask:
    pool = ControlPool(all_pairs()) if spec.controls else None
    main, *others = map(Wording.from_dict, spec.wordings)
    how: dict[str, Any] = {"event_limit": spec.event_limit, "relations": spec.relations}

    def ask(pairs: Sequence[Pair], model: Any) -> list[ProbedPair]:
        is_masked = hasattr(model, "rate")
        probe = partial(probe_masked if is_masked else probe_pairs, model=model, **how)
        probed = probe(pairs, wording=main, controls=pool)
        if pool:
            probed = with_control_pairs(probed, pool, partial(probe, wording=main, controls=None))
        # A masked model reads no question, so its answers stand for every wording.
        reworded = [] if is_masked else [probe(pairs, wording=w, controls=pool) for w in others]
        return list(map(_joined, probed, *reworded))

    return ask


def _joined(main: ProbedPair, *reworded: ProbedPair) -> ProbedPair:
    """A pair that the model cannot take in one wording counts in none."""
    answers = list(main.answers)
    for number, probed in enumerate(reworded, 1):
        if probed.refusal:
            return probed
        answers += [replace(answer, paraphrase=number) for answer in probed.answers]
    return main if main.refusal else replace(main, answers=tuple(answers))


OPEN = Probe(
    name="open",
    title="Links between events",
    purpose="give each pair a matrix, with flags, and a reading of the whole pair",
    capability=ANSWERING,
    options=("relations", "readout_file", "controls"),
    asks_every_cell=True,
    complete=_complete,
    equip=_equip,
    asker=_asker,
    reading=open_reading,
    scoring=SCORING,
)
