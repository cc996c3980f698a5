"""Makes the read-out that ships: `python -m scripts.fit_readout`, with GUM in `DISQ_TEST_DATA`."""

import os
from pathlib import Path

from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.files.source import load_files
from disq_core.models.contract import Filler
from disq_core.models.loading import MASKED_MODEL, load_model
from disq_core.notebook.asking import read_pairs
from disq_core.probes.controls import ControlPool
from disq_core.probes.open.calibration import credited, examples_of, fit_readout
from disq_core.probes.open.readout import SHIPPED, Readout

GUM = Path(os.environ.get("DISQ_TEST_DATA", "../shared/data")) / "gum"
# Explicit relations, less their connectives, teach the rare classes; but they are unlike the rest.
EXPLICIT_WEIGHT = 0.1


def fit_on_gum(model: Filler) -> Readout:
    implicit = read_pairs(GUM / "pairs.jsonl")
    raw = ReadOptions(raw=load_files([GUM / "pdtb" / "raw"]))
    news = read_corpus(load_files([GUM / "pdtb" / "gold"]), raw).pairs
    explicit = [pair for pair in news if pair.meta["relation_type"] == "explicit"]
    examples = examples_of(implicit, ControlPool(implicit)) + [
        one._replace(weight=EXPLICIT_WEIGHT) for one in examples_of(explicit, None)
    ]
    return credited(fit_readout(model, examples, Readout()), "GUM", [*implicit, *explicit])


if __name__ == "__main__":
    SHIPPED.write_text(fit_on_gum(load_model(MASKED_MODEL, device="cpu")).as_json())
