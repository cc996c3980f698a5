import io

import pytest

from disq_core import DisqError, read_pairs
from disq_core.corpus.cells import CELL_RELATIONS, GoldCell, gold_cells
from disq_core.corpus.own_columns import own_columns
from disq_core.corpus.records import pair_record
from disq_core.files.writing import write_rows
from disq_core.probes.relations import NONE, RELATIONS
from tests.made_up import EVENTS

CELL = {"span1": [3, 9], "span2": [3, 7], "relation": "result"}


def with_cells(tmp_path, cells, ending=".jsonl", sentence1="It rained."):
    path = tmp_path / f"pairs{ending}"
    with path.open("w") as file:
        write_rows(
            [{"sentence1": sentence1, "sentence2": "We left.", "cells": cells}], ending, file
        )
    return read_pairs(path)[0]


@pytest.mark.parametrize("ending", [".csv", ".jsonl"])
def test_cells_survive_an_export_and_are_no_column_to_slice_by(tmp_path, ending):
    read = with_cells(tmp_path, [CELL, CELL | {"relation": "None", "by": "me"}], ending)
    assert gold_cells(read) == [GoldCell((3, 9), (3, 7), name) for name in ("result", "none")]
    assert pair_record(read)["cells"][1]["by"] == "me" and not own_columns(read.meta)
    write_rows([pair_record(read)], ending, out := io.StringIO())
    (again := tmp_path / f"again{ending}").write_text(out.getvalue())
    assert read_pairs(again) == [read]


def test_a_span_keeps_its_word_when_the_sentence_is_trimmed(tmp_path):
    read = with_cells(tmp_path, [CELL | {"span1": [5, 11]}], sentence1="  It rained.")
    assert read.sentence1[slice(*gold_cells(read)[0].span1)] == "rained"


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([CELL | {"relation": "why"}], "cell 1 has the relation 'why'"),
        ([CELL, CELL | {"span2": [3, 70]}], "the span2 of cell 2, is not a range"),
        ([CELL | {"span1": "rained"}], "the span1 of cell 1, is not a range"),
        ([{"span1": [3, 9]}], "cell 1 needs span1, span2 and relation"),
        ([CELL | {"holds": "no"}], "holds of cell 1 must be true or false"),
        (CELL, "must be a JSON list"),
    ],
)
def test_a_faulty_cell_is_refused_by_its_cause(tmp_path, cells, cause):
    with pytest.raises(DisqError, match=cause):
        with_cells(tmp_path, cells)


def test_a_column_of_that_name_with_no_spans_is_the_users(tmp_path):
    assert own_columns(with_cells(tmp_path, "neurons").meta) == {"cells": "neurons"}


def test_a_span_stands_for_the_events_whose_predicate_it_overlaps():
    # "Rain fell and wind rose." "Play ended and fans left."
    assert GoldCell((0, 24), (9, 20), "after").places(EVENTS) == [("A1", "B1"), ("A2", "B1")]
    assert GoldCell((0, 5), (0, 25), "after").places(EVENTS) == []


def test_gold_may_name_every_relation_and_none():
    assert (*RELATIONS, NONE) == CELL_RELATIONS


def test_the_column_is_found_in_any_case(tmp_path):
    with (path := tmp_path / "pairs.csv").open("w") as file:
        row = {"Sentence1": "It rained.", "Sentence2": "We left.", "Cells": [CELL]}
        write_rows([row], ".csv", file)
    assert gold_cells(read_pairs(path)[0]) == [GoldCell((3, 9), (3, 7), "result")]
