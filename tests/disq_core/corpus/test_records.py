import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from disq_core.corpus.pair import Event, Pair
from disq_core.corpus.records import event_record, pair_record
from disq_core.files.writing import write_csv, write_jsonl

TEXT = (
    st.text(st.sampled_from("ab1 '\"=+-@,;|\t\n\r\\{[`é🚀\u2028\u00a0"), min_size=1, max_size=8)
    .map(str.strip)
    .filter(bool)
)
PAIRS = st.builds(
    Pair,
    id=TEXT,
    sentence1=TEXT,
    sentence2=TEXT,
    doc=st.none() | TEXT,
    meta=st.dictionaries(TEXT | st.just("meta"), TEXT | st.integers() | st.none(), max_size=2),
)


def exports(records):
    lines, table = io.StringIO(), io.StringIO(newline="")
    write_jsonl(records, lines)
    write_csv(records, list(records[0]), table)
    return lines.getvalue(), table.getvalue()


@settings(max_examples=150)
@given(st.lists(PAIRS, min_size=1, max_size=3, unique_by=lambda pair: pair.id))
def test_any_pairs_come_back_unchanged(read, pairs):
    for export in exports([pair_record(pair) for pair in pairs]):
        assert list(read(export).pairs) == pairs


def test_events_come_back_unchanged(read):
    events = (
        Event(id="A1", side=1, text="we hid", ranges=((0, 2), (11, 14)), predicate=(11, 14)),
        Event(id="B1", side=2, text="it rained", ranges=((0, 9),), predicate=(3, 9)),
    )
    pair = Pair(
        id="1",
        sentence1="We ran and hid.",
        sentence2="It rained.",
        events=events,
        salient=(("A1", "B1"),),
    )
    record = pair_record(pair) | {"events": [event_record(event) for event in events]}
    for export in exports([record | {"salient": pair.salient, "answers": [{"link": True}]}]):
        assert read(export).pairs == (pair,)


def test_a_spreadsheet_sees_formulas_as_text_and_numbers_as_numbers():
    _, table = exports([{"a": "=1+1", "b": -1.5, "c": "-1.5", "d": "@x", "e": None, "f": [1]}])
    assert table.startswith("\ufeff")
    assert list(csv.reader(io.StringIO(table)))[1] == ["'=1+1", "-1.5", "-1.5", "'@x", "", "[1]"]
