import io
import json
import zipfile

import numpy as np
import pytest

from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.studies.ratings.file import file_agreement
from disq_core.studies.ratings.layout import Choices

# Pairs agree on 3 of 4 items, with five 1s and three 2s: α = 1 − 7 × 2 / 30.
ALPHA = 8 / 15


def agreement(text, level="nominal", order=(), **chosen):
    file = SourceFile("r.csv", text if isinstance(text, bytes) else text.encode())
    return file_agreement(file, Choices(**chosen), level=level, order=order).agreement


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
        ("item,text,x,y\na,It rained,1,1\nb,It snowed,2,1\n", {}, "share no label.*'text'"),
        ("item,x,y,note\na,1,1,\nb,2,1,hard\n", {}, "share no label.*'note'"),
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


GIVEN = [
    (i, r, label)
    for i, own in enumerate(["aa", "aa", "bb", "ab"], 1)
    for r, label in zip("xy", own, strict=True)
]


def rows(head, row, *more):
    return "\n".join([head, *(row.format(i=i, r=r, v=v) for i, r, v in GIVEN), *more]) + "\n"


def studio_tasks():
    def one(rater, label, **more):
        result = [{"from_name": "sense", "value": {"choices": [label]}}]
        return {"completed_by": {"id": 1, "email": rater}, "result": result, **more}

    skipped = one("z", "b", was_cancelled=True)
    tasks = [[one(r, v) for i, r, v in GIVEN if i == n] for n in range(1, 5)]
    return json.dumps(
        [{"id": n, "data": {}, "annotations": [*own, skipped]} for n, own in enumerate(tasks)]
    )


def prodigy(answer):
    given = [{"_task_hash": i, "_annotator_id": r, "label": "S", **answer(v)} for i, r, v in GIVEN]
    given.append({"_task_hash": 1, "_annotator_id": "z", "answer": "ignore"})
    return "\n".join(map(json.dumps, given))


def zipped(*texts):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for number, text in enumerate(texts):
            archive.writestr(f"{number}.csv", text)
    return out.getvalue()


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("number,x,y\n17,1,1\n40,1,1\n23,2,2\n2,1,2\n", {"columns": {"item": "number"}}),
        ("item,x,y,Gold label\n1,a,a,a\n2,a,a,a\n3,b,b,b\n4,a,b,b\n", {}),
        ("item,x,y\n1,1.1,1.1\n2,1.1,1.1\n3,1.10,1.10\n4,1.1,1.10\n", {}),
        ("item,x,y\n1,a#b,b;a\n2,b | a,A#B\n3,a,a#a\n4,a#b,a\n", {}),
        ("coder,p,q,r,s\nx,a,a,b,a\ny,a,a,b,b\n", {}),
        (",p,q,r,s\nx,a,a,b,a\ny,a,a,b,b\n", {"layout": "raters-in-rows"}),
        ("item,a,b\np,2,0\nq,2,\nr,0,2\ns,1,1\nTotal,5,3\n", {"layout": "counts"}),
        ("a,a\na,a\nb,b\na,b\n", {"headed": False, "layout": "wide"}),
        ("Timestamp,P?,Q?,R?,S?\n1/1/26 9:00,a,a,b,a\n1/1/26 9:00,a,a,b,b\n", {"ratings": ["*"]}),
        (
            "StartDate,Status,ResponseId,Q1,Q2,Q3,Q4,Q5\nStart Date,Type,Response ID,P,Q,R,S,Age\n"
            "now,0,R_1,a,a,b,a,31\nnow,0,R_2,a,a,b,b,45\nnow,1,R_3,b,b,b,b,1\n",
            {"ignored": ["Q5"]},
        ),
        (rows("item,rater,label", "{i},{r},{v}", "1,X,a", "1, ｙ,a", "Total,,8"), {}),
        (rows("sentence_id,annotator,label", "s{i},{r},{v}"), {}),
        (rows("item,annotator,sense", "s{i},{r},{v}"), {}),
        (rows("item,who,label", "s{i},{r},{v}"), {}),
        (rows("task,worker,label", "{i},{r},{v}"), {}),
        (rows("doc,item,participant,rating", "d{i},1,{r},{v}"), {}),
        (rows("A,B,C", "{i},{r},{v}"), {"columns": {"item": "A", "rater": "B", "label": "C"}}),
        (rows("HITId,WorkerId,AssignmentStatus,Answer.s", "{i},{r},,{v}", "1,z,Rejected,b"), {}),
        (rows("annotation_id,annotator,id,text,sense", "{i}{r},{r},{i},T{i},{v}"), {}),
        (studio_tasks(), {}),
        (prodigy(lambda label: {"answer": "accept" if label == "a" else "reject"}), {}),
        (prodigy(lambda label: {"answer": "accept", "accept": [label]}), {}),
        (zipped("x,y\na,a\na,a\n", "x,y\nb,b\na,b\n"), {}),
    ],
)
def test_every_layout_and_export_gives_the_same_figure(text, chosen):
    found = agreement(text, **chosen)
    assert (found.alpha.value, found.alpha.n, found.raters) == (pytest.approx(ALPHA), 4, 2)


@pytest.mark.parametrize(
    ("text", "option"),
    [
        (",p,q,r,s\nx,a,a,b,a\ny,a,a,b,b\n", "--layout raters-in-rows"),
        ("item,a,b\np,2,0\nq,2,0\nr,0,2\ns,1,1\n", "--layout counts"),
        ("1,2\n1,1\n2,2\n2,1\n", "--no-header"),
        ("n,x,y\n1,1,7\n2,3,3\n4,2,2\n5,7,7\n7,1,1\n", "--column item="),
        ("n,x,y\n3,1,5\n1,3,3\n5,2,2\n2,5,5\n4,1,1\n", "--column item="),
    ],
)
def test_a_file_with_two_readings_is_refused_with_both_options(text, option):
    with pytest.raises(DisqError, match=f"two ways.*{option}.*--layout wide"):
        agreement(text)
    assert agreement(text, layout="wide").alpha.value is not None


def test_measurements_may_all_differ():
    values = np.random.default_rng(0).normal(size=(1500, 2)).cumsum(axis=1) + 10**6
    found = agreement("x,y\n" + "".join(f"{a},{b}\n" for a, b in values), level="interval")
    within = 2 * values.var(axis=1).mean()
    assert found.alpha.value == pytest.approx(1 - within / values.var(ddof=1))


def test_of_a_crowd_the_pairs_who_share_most_are_shown():
    crowd = "".join(f"0,w{n},{n % 2}\n" for n in range(1500))
    found = agreement(f"item,rater,label\n{crowd}1,w998,1\n1,w999,1\n")
    assert (found.rater_pairs, len(found.cohen_kappa)) == (1500 * 1499 // 2, 45)
    assert [(p.first, p.second) for p in found.cohen_kappa if p.kappa.n == 2] == [("w998", "w999")]


@pytest.mark.parametrize("header", ["a,b,c", "Correct,Incorrect,Non-contextual"])
def test_counts_are_not_taken_for_raters_where_some_ratings_are_missing(header):
    rows = ["3,0,0", "2,1,0", "0,2,0", "0,0,3", "1,2,0", "0,3,0", "1,0,1"]
    with pytest.raises(DisqError, match="may count raters"):
        agreement("\n".join([f"item,{header}", *(f"i{n},{row}" for n, row in enumerate(rows))]))


ROWS = [(1, 1), (1, 1), (2, 2), (1, 2)]


def table(header, row, *more):
    return "\n".join([header, *(row.format(n, *own) for n, own in enumerate(ROWS)), *more])


@pytest.mark.parametrize(
    "text",
    [
        table("item,x,y", "i{},{},{}", "Mean,1.25,1.5", "SD,.4,.5"),
        table("item,x,y", "i{},{},{}", ",5,6"),
        table(",id,x,y", "{0},i{0},{1},{2}"),
        table("timestamp,ann,bob", "00:0{}:00,{},{}"),
        table("item,ann,bob", "i{},{}.5,{}.50"),
        table("id,task,worker,label", "a{0},{0},x,{1}\nb{0},{0},y,{2}"),
        table("annotation_id,annotator,id,label,mood", "a{0},x,{0},7,{1}\nb{0},y,{0},7,{2}"),
        "HITId,WorkerId,Answer.m.a,Answer.m.b\n"
        + "".join(
            f"{n},{w},{v == 1},{v == 2}\n" for n, own in enumerate(ROWS) for w, v in enumerate(own)
        ),
    ],
)
def test_what_stands_around_the_ratings_is_no_rating(text):
    assert agreement(text).alpha.value == pytest.approx(ALPHA)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("participant,a,b", "p{},{},{}"), "a row may be a rater"),
        (table("name,Q1,Q2", "p{},{},{}"), "a row may be a rater"),
        (table("item,x,y,words", "i{0},{1},{2},3{0}"), "far off.*'words'"),
        (table("item,r1,r2,expert", "i{0},{1},{2},{1}"), "not named like the others: 'expert'"),
        (table("item,batch,x,y", "i{},1,{},{}"), "not named like the others: 'batch'"),
        (table("item,x,y", "i{},{},{}", "z,99,1"), "99 is far off the scale"),
        (table("item,x,y", "i{},v{},v{}", "z,-99,v1"), "-99 is far off the scale"),
        (table("item,x,y", "i{},{}0,{}5", "z,-99,10"), "-99 is far off the scale"),
        (table("item,r1,r2,sure1,sure2", "i{0},{1},{2},{1},{1}"), "'sure1', 'sure2'"),
        (table("item,rater,label,label", "i{0},x,{1},{2}"), "2 columns are headed 'label'"),
        (table("text,notes,rater,label", "i{0},,x,{1}"), "--column item=HEADER"),
        ('item,x,y\na,"p, q","q, p"\nb,p,p\n', "comes in two orders"),
    ],
)
def test_a_column_or_a_value_that_may_be_something_else_is_asked_about(text, message):
    with pytest.raises(DisqError, match=message):
        agreement(text)
