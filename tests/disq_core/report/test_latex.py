import re

import pytest

from disq_core.report.latex import latex, tables_latex
from disq_core.report.table import Table, noted
from disq_core.statistics.estimate import Estimate
from tests.filled import ODD
from tests.tex import compiled


def table(*names, key="differences", title="Models"):
    rows = [[name, number] for number, name in enumerate(names)]
    return Table(key=key, title=title, columns=["Name", "Count"], rows=rows)


@pytest.mark.usefixtures("programs")
def test_signs_and_accents_compile_as_themselves(tmp_path):
    names = [
        "[1] 50% & b",
        "*x",
        ODD,
        "a_b ^ ~ \\ # | \x00",
        "Nguyễn Łódź Ñ í ệ",
        "α ≥ 0.5 ● ✖ ▲ €",
    ]
    text, log = compiled(tmp_path, tables_latex([table(*names, title="50% & {more}")], "a"))
    assert all(part in text for part in ("[1] 50% & b", "*x", "50% & {more}", "<b>x</b> $x$"))
    assert "Nguy" in text and "XeLaTeX" not in log


@pytest.mark.usefixtures("programs")
def test_other_scripts_compile_and_name_the_engine_that_prints_them(tmp_path):
    own = tables_latex([table("通义", "🚀", title="通义")], "通义")
    text, log = compiled(tmp_path, own, tables_latex([table("千问")], "千问"))
    assert "(U+901A)(U+4E49)" in text and "XeLaTeX or LuaLaTeX" in log
    assert "通".encode() in own


@pytest.mark.usefixtures("programs")
def test_a_long_table_keeps_every_row_and_its_caption(tmp_path):
    names = [f"row{number}x" for number in range(63)]
    text, _ = compiled(tmp_path, tables_latex([table(*names)], "a"))
    assert re.findall(r"row\d+x", text) == names
    assert text.count("Models.") == 1 and text.count("Models, continued") == 2


@pytest.mark.parametrize(("each", "names"), [(40, ("board", "report")), (10, "abcdefgh")])
@pytest.mark.usefixtures("programs")
def test_many_tables_in_many_files_share_no_label(tmp_path, each, names):
    files = [tables_latex([table(*"abc" * 9)] * each, name) for name in names]
    labels = re.findall(r"\\label\{(.*)\}", b"".join(files).decode())
    assert len(set(labels)) == len(labels) == 80
    assert "Table 80" in compiled(tmp_path, *files)[0]


def test_straight_quotes_open_and_close():
    assert latex('"a" and ("b")') == "``a'' and (``b'')"


@pytest.mark.usefixtures("programs")
def test_a_wide_table_spans_a_page_and_stacks_its_intervals(tmp_path):
    cell = Estimate(value=0.5, low=0.25, high=0.75, n=20)
    wide = Table(key="k", title="Wide", columns=["A rather long head"] * 9, rows=[[cell] * 9])
    own = tables_latex(noted([wide, table("narrow")], ["It is unfinished."]), "a")
    assert re.findall(rb"\\begin\{(table.?)\}", own) == [b"table*", b"table"]
    text, _ = compiled(tmp_path, own)
    assert "0.500 " * 9 + "[0.250, 0.750]" in text and "Wide. It is unfinished." in text
