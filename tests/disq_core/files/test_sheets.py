import io
import json

import openpyxl
import pandas
import pytest

from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import column_layout
from disq_core.errors import DisqError
from disq_core.files.sheets import read_sheet
from disq_core.files.source import SourceFile

CLEAN = "id,sentence1,sentence2,sense\na,The café shut.,Rents’ rise hurt.,reason\n"
RECORD = {"id": "a", "sentence1": "The café shut.", "sentence2": "Rents’ rise hurt."}
RECORD |= {"sense": "reason"}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def texts(corpus):
    return [(pair.sentence1, pair.sentence2) for pair in corpus.pairs]


SAVED_AS = {
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "utf-16-le with no mark": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "padded quotes": CLEAN.replace("The café shut.", ' "The café shut." '),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "sep line": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "title rows": "My pairs, 2024\n,,,\n\n" + CLEAN,
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "other headers": CLEAN.replace("id,sentence1,sentence2,sense", "ID, Sentence 1 ,arg2,SENSE"),
    "repeated header": CLEAN + CLEAN.splitlines()[0],
    "fenced": f"```csv\n{CLEAN}```\n",
    "json lines": "// pairs\n" + json.dumps(RECORD) + "\n\n",
    "json array": json.dumps([RECORD], indent=2),
    "json wrapper": json.dumps({"version": 1, "data": [RECORD]}),
    "json by id": json.dumps({"a": {k: v for k, v in RECORD.items() if k != "id"}}),
    "pandas json": pandas.DataFrame([RECORD]).to_json(),
    "workbook": workbook(notes=[["Read me"]], pairs=[["Title"], [*RECORD], [*RECORD.values()]]),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    (pair,) = read({"misleading.txt": SAVED_AS[way]}).pairs
    assert (pair.id, pair.sentence1, pair.sentence2) == ("a", "The café shut.", "Rents’ rise hurt.")
    assert (pair.sense, pair.doc, pair.meta) == ("Contingency.Cause.Reason", None, {})


@pytest.mark.parametrize(
    ("encoding", "word"), [("windows-1252", "Café"), ("windows-1250", "Łódź"), ("cp1251", "Река")]
)
def test_other_text_than_unicode_is_refused_until_its_encoding_is_named(
    read, zipped, encoding, word
):
    text = "s1,s2\n" + "It rained.,B\n" * 300 + f"{word},B\n"
    data = text.encode(encoding)
    with pytest.raises(DisqError, match=r"line 302: .*Save the file as UTF-8.*--encoding"):
        read(data)
    for saved in (data, zipped({"a.csv": data}), text.encode("utf-8-sig"), text.encode("utf-16")):
        assert read(saved, encoding).pairs[-1].sentence1 == word


@pytest.mark.parametrize("encoding", ["windows", "hex", "undefined", "\0"])
def test_an_unknown_encoding_is_named(read, encoding):
    with pytest.raises(DisqError, match="is no encoding"):
        read("a,b\nné,1\n".encode("latin-1"), encoding)


def test_a_stray_quote_spoils_no_other_row_and_no_other_cell(read):
    table = 's1,s2\n"Go" he said.,"We ran."\n"It fell,B.\n"C.",D.\n""" , he said",E.\n'
    corpus = read(table, skip_invalid=True)
    assert texts(corpus) == [('"Go" he said.', "We ran."), ("C.", "D."), ('" , he said', "E.")]
    assert [message[:12] for message in corpus.skipped] == ["data, line 3"]


def test_a_stray_quote_leaves_the_quoted_cells_of_its_row_whole(read):
    table = 's1,s2\n"Stop" was the sign.,"We stopped, and waited."\n"A\nB.","Go" he said.\nC.\n'
    corpus = read(table, skip_invalid=True)
    assert [tuple(" ".join(one.split()) for one in pair) for pair in texts(corpus)] == [
        ('"Stop" was the sign.', "We stopped, and waited."),
        ("A B.", '"Go" he said.'),
    ]
    assert [message[:12] for message in corpus.skipped] == ["data, line 5"]


def test_cells_stay_text(read):
    (pair,) = read('id;sentence1;sentence2;n\n007;"a, b; c";NA;1.50\n').pairs
    assert (pair.id, pair.sentence1, pair.sentence2) == ("007", "a, b; c", "NA")
    assert pair.meta == {"n": "1.50"}


def test_numbers_in_a_workbook_read_as_they_show(read):
    assert read(workbook(s=[["id", "s1", "s2"], [7.0, "A.", "B."]])).pairs[0].id == "7"


@pytest.mark.parametrize(
    "rows",
    [
        [('"He left.', "She stayed."), ("It rained.", "We ran.")],
        [("A.", '"He left.'), ("B.", 'She stayed."')],
        [('"He left.', 'She stayed."'), ("It rained.", "We ran.")],
        [('"Go home."', "He went."), ("It rained.", "We ran.")],
    ],
)
def test_quotes_in_an_unquoted_tsv_are_text(read, rows):
    assert texts(read("s1\ts2\n" + "".join(f"{a}\t{b}\n" for a, b in rows))) == rows


@pytest.mark.parametrize("separator", ",\t;")
def test_quoting_by_pandas_is_undone(read, separator):
    rows = [('"Go," he said.', "a\tb; c"), ("two\nlines", "plain")]
    table = pandas.DataFrame(rows, columns=["s1", "s2"]).to_csv(sep=separator, index=False)
    assert texts(read(table)) == rows


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("id,s1,s2\na,A.,B.\na,C.,D.\n", r"line 3: the id 'a' is repeated \(first at data, line 2"),
        ('s1,s2\n"A\nB",C\nD,\n', "line 4: sentence2 is empty"),
        ("s1,s2\nWell, yes.,B.\n", "line 2: the row has 3 cells, but the header has 2"),
        ('s1,s2\nA.,"B was cut', "line 2: the quote that opens"),
        ("s1,s2,s2\nA,B,C\n", "line 1: 2 columns are headed 's2'"),
        ("s1,s2\n", "no rows"),
        ('1,"It rained, hard."\n2,We ran.\n', "no column was recognised"),
        ('Your pairs:\n[{"s1": "A", "s2": "B"}]', "line 2: this is JSON, with other text above"),
        ("", "nothing in it"),
        (f"s1,s2\nA,{'b' * 10_001}\n", "line 2: sentence2 has 10,001 characters"),
        ('{"s1": "A", "s2": "B"}\n{"s1": "A", "s2"\n', "line 2: this is not valid JSON"),
        ('[\n{"s1": "A", "s2": "B"},\n{"s1": "A", "s2": []}]', "line 3: sentence2 must be text"),
        ('{"s1": "A", "s2": "\\ud83d"}', r"line 1: \\ud83d is not a character"),
        ('[{"s1": "A", "s2": "B"}\n{"s1": "C", "s2": "D"}]', "line 2: .*Expecting ','"),
        ('[{"s1": "A", "s2": "B"},,{"s1": "C", "s2": "D"}]', "line 1: .*Expecting value"),
        ("[" * 100_000, "line 1: .*Nested over 50 deep"),
        ("s1,s2\né,ü\n".encode() + "é,B\n".encode("cp1252"), "line 3: this is not text in UTF-8"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else None,
)
def test_an_error_names_the_line_and_the_cause(read, data, message):
    with pytest.raises(DisqError, match=f"^data.*{message}"):
        read(data)


def test_invalid_rows_are_skipped_only_on_request_and_ids_do_not_move(read):
    lines = '{"s1": "A", "s2": "B"}\n{"s1": \n{"s1": "C", "s2": "D"}\n'
    corpus = read(lines, skip_invalid=True)
    assert [pair.id for pair in corpus.pairs] == ["data-1", "data-3"]
    assert len(corpus.skipped) == 1
    with pytest.raises(DisqError, match="sentence2 is empty"):
        read("s1,s2\nA,\n", skip_invalid=True)


def test_a_generated_id_never_takes_a_stated_one(read):
    assert [p.id for p in read("id,s1,s2\n,A,B\ndata-1,C,D\n").pairs] == ["data-1-2", "data-1"]


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t"])
def test_unknown_headers_are_listed_and_can_be_mapped(read, separator):
    table = "left,right,label\nIt rained.,We ran.,x\n".replace(",", separator)
    with pytest.raises(DisqError, match=r"'left', 'right', 'label'.*--column sentence1=HEADER"):
        read(table)
    (pair,) = read(table, columns={"sentence1": "left", "sentence2": "Right", "sense": ""}).pairs
    assert (pair.sentence2, pair.sense, pair.meta) == ("We ran.", None, {"label": "x"})


def test_a_table_with_no_header_keeps_its_first_row(read):
    columns = {"sentence1": "column 1", "sentence2": "column 2"}
    corpus = read("It rained.\tWe ran.\nIt shone.\tWe sat.\n", columns=columns)
    assert texts(corpus) == [("It rained.", "We ran."), ("It shone.", "We sat.")]


def test_the_layout_has_headers_a_guess_and_rows():
    layout = column_layout([SourceFile("t", b'[{"S1": "A", "next": "B", "n": 2}]')], ReadOptions())
    assert layout.headers == ("S1", "next", "n")
    assert (layout.guess, layout.rows) == ({"sentence1": "S1"}, (("A", "B", "2"),))
    assert column_layout([SourceFile("t", b"It rained. We ran.")], ReadOptions()) is None


def test_any_table_can_be_read_with_its_line_numbers():
    table = read_sheet(SourceFile("r", b"Ratings\n\nitem;rater;label\n1;ann;good\n\n2;bo;\n"))
    assert table.headers == ("item", "rater", "label")
    assert [(row.line, row.cells["label"]) for row in table.rows] == [(4, "good"), (6, "")]
