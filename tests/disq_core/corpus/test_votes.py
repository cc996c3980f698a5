import io
import json

import pandas as pd
import pytest

from disq_core import DisqError, read_pairs
from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.corpus.records import pair_record
from disq_core.corpus.senses import people_votes, votes_or_gold
from disq_core.files.source import SourceFile
from disq_core.files.writing import write_rows
from tests.made_up import pair

VOTES = {"Contingency.Cause.Reason": 6, "Expansion.Conjunction": 4}


def with_votes(tmp_path, votes, ending=".csv", header="votes"):
    frame = pd.DataFrame([{"sentence1": "It rained.", "sentence2": "We left.", header: votes}])
    path = tmp_path / f"pairs{ending}"
    frame.to_csv(path) if ending == ".csv" else frame.to_json(path, orient="records", lines=True)
    return read_pairs(path)[0]


@pytest.mark.parametrize("ending", [".csv", ".jsonl"])
@pytest.mark.parametrize(
    "votes",
    [
        VOTES,
        json.dumps(VOTES),
        "reason: 6; conjunction: 4",
        "reason:5, Cause.Reason:1, conjunction:4, result:0",
        {"reason": 6.0, "conjunction": "4", "result": None},
    ],
)
def test_votes_are_read_however_they_were_saved_and_survive_an_export(tmp_path, votes, ending):
    read = with_votes(tmp_path, votes, ending, "Votes")
    assert pair_record(read)["votes"] == VOTES
    write_rows([pair_record(read)], ending, out := io.StringIO())
    (again := tmp_path / f"again{ending}").write_text(out.getvalue())
    assert read_pairs(again) == [read]


@pytest.mark.parametrize("count", [-1, 0.4, "many", 1e30])
def test_a_vote_that_is_no_count_of_people_is_refused(tmp_path, count):
    with pytest.raises(DisqError, match=r"line 2: the votes for Contingency\.Cause\.Reason must"):
        with_votes(tmp_path, {"reason": count})


@pytest.mark.parametrize("own", [17, "up: 3; down: 0.5", "yes"])
def test_a_column_of_that_name_with_no_senses_is_the_users_own(tmp_path, own):
    read = with_votes(tmp_path, own)
    assert read.meta["votes"] == str(own) and "votes" not in pair_record(read)


def test_votes_that_an_earlier_import_left_in_meta_count_and_else_the_gold_does():
    assert votes_or_gold(pair(meta={"votes": json.dumps(VOTES)}, sense="NoRel")) == VOTES
    assert votes_or_gold(pair(sense="Comparison.Contrast")) == {"Comparison.Contrast": 1}
    assert votes_or_gold(pair(sense="my own label")) == {}


def test_discogems_own_file_gives_the_pairs_and_votes_of_its_conversion(corpora):
    converted = {one.id: one for one in read_pairs(corpora / "discogem/pairs.jsonl")}
    published = read_pairs(corpora / "discogem/novel_qa_wide.tsv")
    shared = [(one, converted[one.id]) for one in published if one.id in converted]
    assert len(published) == 40 and shared
    for one, other in shared:
        # The conversion has only the votes for a sense.
        senses = {sense: n for sense, n in people_votes(one).items() if "." in sense}
        assert (one.doc, senses) == (other.doc, people_votes(other))
    assert all(
        sum(people_votes(one).values()) == int(one.meta["observations"]) for one in published
    )
    assert published[0].sense == "Expansion.Conjunction"
    assert published[0].sentence2.endswith("all his ways.")


def test_misspelt_votes_are_named_at_import():
    votes = ["reason: 5", "Reslut: 5", "reason: 1; contrsat: 4"]
    rows = "".join(f"p{n},A {n}.,B.,{own}\n" for n, own in enumerate(votes))
    file = SourceFile("p.csv", f"id,sentence1,sentence2,votes\n{rows}".encode())
    unread, other = read_corpus([file], ReadOptions()).notes
    assert unread.endswith("do not count: p1.") and other.endswith("'contrsat'.")
