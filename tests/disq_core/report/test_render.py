import csv
import io

from disq_core.report.render import table_csv, table_html, table_text
from disq_core.report.table import Share, Table
from disq_core.statistics.estimate import Estimate, undefined

TABLE = Table(
    key="t",
    title="50% & a_b",
    columns=["Name", "Share"],
    rows=[
        ["<b>x</b>", Share(Estimate(value=0.12345, low=0.1, high=0.2, n=7))],
        ["=1+1", undefined("nobody came")],
    ],
)


def test_html_keeps_text_as_text():
    html = table_html(TABLE)
    assert "&lt;b&gt;x&lt;/b&gt;" in html and "<b>" not in html
    assert "12.3% <small>[10.0, 20.0] (n = 7)</small>" in html


def test_csv_has_unrounded_figures_and_no_formula():
    first, second = csv.DictReader(io.StringIO(table_csv(TABLE).lstrip("\ufeff")))
    assert (first["Share"], first["Share low"], first["Share n"]) == ("0.12345", "0.1", "7")
    assert (second["Name"], second["Share"], second["Share reason"]) == ("'=1+1", "", "nobody came")


def test_plain_text_says_why_a_figure_is_undefined():
    assert table_text(TABLE).splitlines()[-2:] == [
        "=1+1      undefined",
        "Undefined: nobody came. Where a figure counts fewer than 10 things, n says how many.",
    ]


def test_a_wide_table_is_cut_into_parts_that_each_name_their_rows():
    table = Table(title="T", columns=["Rank", "Model", *"abcde"], rows=[[1, "m", 2, 3, 4, 5, 6]])
    parts = table.in_parts(4)
    assert [part.rows for part in parts] == [[[1, "m", 2, 3]], [["m", 4, 5, 6]]]
    assert [part.title for part in parts] == ["T", ""]
