import pytest

from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.studies.ratings.file import file_agreement

# Pairs agree on 3 of 4 items, with five 1s and three 2s: α = 1 − 7 × 2 / 30.
ALPHA = 8 / 15


def agreement(text, **options):
    return file_agreement(SourceFile("r.csv", text.encode()), **options).agreement


@pytest.mark.parametrize(
    "text",
    [
        "item,rater,label\na,x,1\na,y,1\nb,x,1\nb,y,1\nc,x,2\nc,y,2\nd,x,1\nd,y,2\ne,x,2\ne,y,\n",
        "Label;Annotator;Item ID\n1;x;a\n1.0;y;a\n1;x;b\n1;y;b\n2;x;c\n2;y;c\n1;x;d\n2;y;d\n",
        "item,x,y\na,1,1\nb,1,1\nc,2,2\nd,1,2\ne,NA,2\n",
        "item,x,y\na,é,e\u0301\nb,É.,é\nc,ｎ,n\nd,é,n\nTotal,3,2\n",
        "x,y\n1,1\n1,1\n2,2\n1,2\n",
        ",x,y\n0,1,1\n1,1,1\n2,2,2\n3,1,2\n",
        "name\tx\ty\na\tCorrect\tcorrect\nb\tCORRECT\tCorrect\nc\tnon contextual\tNon-contextual\n"
        "d\tCorrect\tNoncontextual\ne\tBroken\tCorrect\n",
    ],
)
def test_long_and_wide_files_give_the_same_figure(text):
    found = agreement(text)
    assert (found.alpha.value, found.alpha.n, found.raters) == (pytest.approx(ALPHA), 4, 2)


def test_words_are_ranked_by_the_given_order():
    words = "x,y\nlow,mid\nmid,mid\nhigh,mid\nhigh,high\nlow,low\n"
    numbers = words.replace("low", "1").replace("mid", "2").replace("high", "10")
    ranked = agreement(words, level="ordinal", order=["low", "mid", "high"])
    assert ranked.alpha == agreement(numbers, level="ordinal").alpha


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("item,rater,label\na,x,1\na,x,2\n", {}, "line 3.*two different labels"),
        (
            "item,rater,label\na,x,1\na,y,two\n",
            {"level": "interval"},
            "line 3.*'two' is not a number",
        ),
        ("item,rater\na,x\n", {}, "none headed label"),
        ("item,text,x,y\na,It rained,1,1\nb,It snowed,2,1\n", {}, "'text' shares no label"),
        ("item,x,y,note\na,1,1,\nb,2,1,hard\n", {}, "'note' shares no label"),
        ("item,x\na,1\nb,2\n", {}, "two or more raters"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(text, options, message):
    with pytest.raises(DisqError, match=message):
        agreement(text, **options)


def test_raters_can_be_named_among_other_columns():
    found = agreement("item,text,x,y\na,It rained,1,1\nb,It snowed,2,1\n", raters=["x", "y"])
    assert found.raw_agreement.value == 0.5


def test_a_stray_label_shows_in_the_notes():
    file = SourceFile("r.csv", b"x,y\nyes,yes\nno,no\nyes,yse\n")
    assert "Labels, rarest first: 'yse' (1), 'no' (2), 'yes' (3)." in file_agreement(file).notes


@pytest.mark.parametrize(("other", "order"), [("+", ()), ("x", ("-", "x"))])
def test_a_dash_can_be_a_label(other, order):
    text = "item,A,B\n1,+,+\n2,-,-\n3,+,-\n4,-,+\n5,+,+\n".replace("+", other)
    found = file_agreement(SourceFile("signs.csv", text.encode()), order=order)
    assert found.agreement.raw_agreement.value == pytest.approx(0.6)
