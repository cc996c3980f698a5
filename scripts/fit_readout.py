"""Makes the read-outs that ship: `python -m scripts.fit_readout MODEL...`.

It reads the corpora from `DISQ_TEST_DATA`. Every model gets the same recipe and settings.
Each is fitted on GUM and EventStoryLine, which are CC BY, and never on MATRES or DiscoGeM.
"""

import argparse
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from benchmarks.corpora import CORPORA, GUM_PAIRS, is_reported
from disq_core.corpus.cells import gold_cells
from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.corpus.pair import Event, Pair
from disq_core.events.finding import find_events
from disq_core.files.source import load_files
from disq_core.models.contract import Filler
from disq_core.models.loading import FILLING, load_model
from disq_core.notebook.asking import read_pairs
from disq_core.probes.controls import ControlPool
from disq_core.probes.open.calibration import (
    credited,
    examples_of,
    fit_reading,
    taken,
    with_head,
    yes_or_no,
)
from disq_core.probes.open.cells import DEPTH_COST, clause_features, event_states
from disq_core.probes.open.gaps import text_pair
from disq_core.probes.open.readout import SHIPPED, Readout
from disq_core.probes.relations import NONE
from disq_core.statistics.bootstrap import Floats

# Explicit relations, less their connectives, teach the rare classes; but they are unlike the rest.
EXPLICIT_WEIGHT = 0.1
LONGEST_STORY_PAIR = 520


def ranking(
    inputs: Sequence[Floats], offset: Floats, yes: Sequence[bool], *, free: int, penalty: float
) -> Floats:
    """Weights whose scores are only compared with each other, so that their bias is dropped."""
    with_constant, wanted = np.column_stack([inputs, np.ones(len(inputs))]), np.array(yes, float)
    return yes_or_no(with_constant, offset, wanted, 1 - wanted, free=free + 1, penalty=penalty)[:-1]


def carrier_weights(model: Filler, pairs: Sequence[Pair]) -> Floats:
    """From the sentences in which some events lie in the gold cell, and some do not."""
    texts, in_gold = [], []
    for pair, found in zip(pairs, find_events(pairs), strict=True):
        (cell,) = gold_cells(pair)
        gold = {name for place in cell.places(found.events) for name in place}
        sides = [[event.id in gold for event in found.events if event.side == n] for n in (1, 2)]
        texts += [text_pair(pair, found.events), text_pair(pair, found.events, backwards=True)]
        in_gold += [sides, sides[::-1]]
    inputs, depths, carries = [], [], []
    for number, filling in taken(model, texts):
        both = (texts[number].first_clauses, texts[number].second_clauses)
        states = event_states(texts[number], filling)
        for clauses, rows, inside in zip(both, states, in_gold[number], strict=True):
            if any(inside) and not all(inside):
                inputs += list(clause_features(clauses, rows))
                depths += [clause.depth for clause in clauses]
                carries += inside
    return ranking(inputs, -DEPTH_COST * np.array(depths), carries, free=4, penalty=600)


def time_weights(model: Filler, pairs: Sequence[Pair]) -> Floats:
    """The gold's own words stand as events, nouns too. Every other pair is read backwards."""
    texts = []
    for pair in pairs:
        events = [
            Event(id="", side=side, text="", ranges=(span,), predicate=span)
            for cell in gold_cells(pair)
            for side, span in enumerate((cell.span1, cell.span2), 1)
        ]
        texts.append(text_pair(pair, events, backwards=is_reported(pair.id)))
    inputs, later = [], []
    for number, filling in taken(model, texts):
        first, second = event_states(texts[number], filling)
        inputs += list(second - first)
        leads_on = "reason" if texts[number].backwards else "result"
        later += [cell.relation == leads_on for cell in gold_cells(pairs[number])]
    return ranking(inputs, np.zeros(len(later)), later, free=0, penalty=2000)


def genre_of(pair: Pair) -> str:
    """GUM names its documents as in GUM_news_iodine."""
    return (pair.doc or "").split("_")[1]


def fit_shipped(model: Filler) -> Readout:
    implicit = read_pairs(GUM_PAIRS)
    raw = ReadOptions(raw=load_files([CORPORA / "gum" / "pdtb" / "raw"]))
    news = read_corpus(load_files([CORPORA / "gum" / "pdtb" / "gold"]), raw).pairs
    explicit = [pair for pair in news if pair.meta["relation_type"] == "explicit"]
    examples = examples_of(implicit, ControlPool(implicit, size=None))
    examples += [e._replace(weight=EXPLICIT_WEIGHT) for e in examples_of(explicit, None)]
    # A sentence of the same genre is the harder one to tell from a neighbour.
    for genre in sorted({genre_of(pair) for pair in implicit}):
        alike = [pair for pair in implicit if genre_of(pair) == genre]
        examples += [
            e for e in examples_of(alike, ControlPool(alike, size=None)) if NONE in e.shares
        ]
    readout = fit_reading(model, examples, Readout())

    # The other half of the documents tests the choice of a cell.
    carrying = [p for p in read_pairs(CORPORA / "cells" / "gum.jsonl") if not is_reported(p.doc)]
    readout = with_head(readout, model, "carrier", carrier_weights(model, carrying))

    # A pass that teaches a single order, or that is very long, is not worth its time.
    stories = [
        pair
        for pair in read_pairs(CORPORA / "cells" / "storyline.jsonl")
        if pair.meta["distance"] and len(gold_cells(pair)) > 1
        if len(pair.sentence1 + pair.sentence2) < LONGEST_STORY_PAIR
    ]
    readout = with_head(readout, model, "time", time_weights(model, stories))
    return credited(readout, "GUM and EventStoryLine", [*implicit, *explicit, *stories])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", metavar="MODEL", nargs="+")
    for name in parser.parse_args().models:
        readout = fit_shipped(load_model(name, FILLING, device="cpu"))
        (SHIPPED / f"{PurePath(name).name}.json").write_text(readout.as_json())


if __name__ == "__main__":
    main()
