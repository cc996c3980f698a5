"""Whatever is wrong with a file, the only error is a DisqError."""

import contextlib
import copy
import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disq_core.corpus.formats.registry import FORMATS
from disq_core.errors import DisqError
from disq_core.files.sheets import read_sheet
from disq_core.files.source import SourceFile
from disq_core.studies.label.from_file import read_items
from disq_core.studies.label.labels import USUAL
from disq_core.studies.ratings.file import file_agreement

SRL = {"words": ["We", "ran"], "verbs": [{"tags": ["B-ARG0", "B-V"]}]}
EVENT = {"id": "B1", "side": 2, "text": "it", "ranges": [[0, 2]], "predicate": [0, 2]}
QUESTION = {"Question": "Why?", "AnchorSentenceID": 1, "QuestionID": "1", "AnswerSentenceID": 2}
PAIR = {"id": 1, "s1": "We ran", "s2": "it fell", "sense": "reason", "meta": {"n": 1}}
ARGUMENT = {"RawText": "We ran", "CharacterSpanList": [[0, 6]]}
RECORDS = {
    "pairs": [PAIR | {"events": [EVENT], "srl1": SRL, "salient": [["A1", "B1"]]}],
    "questions": [{"article": "a", "question": "Why?", "anchor": 1, "answers": [2], "meta": {}}],
    "disq": {"0": {"arg1": "We ran", "arg2": "it fell", "DR": "", "events": [["ran", "fell"]]}},
    "dcqa": [{"Article": [{"qas": [QUESTION | {"is_impossible": False}], "ArticleID": 1}]}],
    "conll16": [{"Arg1": ARGUMENT, "Arg2": ARGUMENT, "DocID": "d", "ID": 1, "Sense": ["Cause"]}],
    "srl": [SRL],
}


def workbook():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["s1", "s2"])
    book.active.append(["We ran", 2])
    book.save(buffer)
    return buffer.getvalue()


FILES = {name: json.dumps(value).encode() for name, value in RECORDS.items()} | {
    "csv": b'sep=,\nid,s1,s2\n1,"We ""ran""",it fell\n',
    "tsv": b's1\ts2\n"We ran\tit fell\n',
    "pdtb": b"Implicit|||||||so|result||||||0..2;3..6||||||7..14|||||||||||||\n",
    "rels": b"doc\tunit1_txt\tunit2_txt\torig_label\nd\tAs we ran\tit fell\tcause.reason\n",
    "numbered": b"1\tWe ran.\n2\tIt fell.\n",
    "conllu": b"# text = We ran\n\n1\tIt\t_\t_\t_\t_\t_\t_\t_\t_\n",
    "xlsx": workbook(),
}
SCRAPS = st.sampled_from([bytes([b]) for b in b'"\t\n\r,;|{}[]:.-09 \\\xe9']) | st.binary(
    max_size=3
)
EDITS = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 9), SCRAPS), max_size=3)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | st.text("a1 ", max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("id"), inner),
    max_leaves=3,
)


@pytest.fixture(autouse=True, scope="module")
def split_without_spacy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("disq_core.corpus.formats.text.split_sentences", str.split)
        yield


def damaged(data, edits):
    for at, length, scrap in edits:
        at %= len(data) + 1
        data = data[:at] + scrap + data[at + length :]
    return data


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=60)
@given(edits=EDITS, format=st.none() | st.sampled_from(list(FORMATS)), skip=st.booleans())
def test_damaged_bytes(read, name, edits, format, skip):
    data = damaged(FILES[name], edits)
    with contextlib.suppress(DisqError):
        corpus = read(data, raw={"data": "We ran it fell"}, format=format, skip_invalid=skip)
        assert corpus.pairs or corpus.questions
    with contextlib.suppress(DisqError):
        assert read_sheet(SourceFile("data", data)).rows


@settings(max_examples=100)
@given(edits=EDITS, level=st.sampled_from(["nominal", "ordinal", "interval"]))
def test_damaged_ratings_and_items(edits, level):
    for data in (b"item,rater,label\na,x,1\na,y,2\nb,x,2\n", b"id,x,y\na,1,1\nb,2,1\n"):
        with contextlib.suppress(DisqError):
            file = SourceFile("data", damaged(data, edits))
            assert file_agreement(file, level=level).agreement.raters
    with contextlib.suppress(DisqError):
        data = b"s1,s2,question,answer,start,label\nWe ran,it fell,Why?,fell,3,Correct\n"
        assert read_items(USUAL, SourceFile("data", damaged(data, edits)))


@settings(max_examples=150)
@given(edits=EDITS)
def test_a_damaged_zip(read, zipped, edits):
    with contextlib.suppress(DisqError):
        assert read(damaged(zipped({"a.csv": FILES["csv"]}), edits)).pairs


@pytest.mark.parametrize("name", RECORDS)
@settings(max_examples=100)
@given(slot=st.integers(0, 999), value=VALUES)
def test_a_value_of_the_wrong_type(read, name, slot, value):
    records = copy.deepcopy(RECORDS[name])
    places = list(slots(records))
    parent, key = places[slot % len(places)]
    parent[key] = value
    companions = {"pairs": json.dumps(PAIR)} if name == "srl" else {}
    with contextlib.suppress(DisqError):
        read({"data": json.dumps(records), **companions})
