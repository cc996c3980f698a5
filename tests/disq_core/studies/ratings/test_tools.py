"""Downloads of survey and annotation tools, in their real layouts, with made-up ratings."""

import csv
import io
import json

import krippendorff
import pytest

from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.studies.ratings.file import file_agreement
from disq_core.studies.ratings.layout import Choices

# A row for each rater.
RATINGS = [[1, 2, 3, 3, 1], [1, 2, 3, 2, 1], [2, 2, 3, 3, 3]]
ALPHA = pytest.approx(krippendorff.alpha(RATINGS, level_of_measurement="nominal"))
QUESTIONS = [f"Wie natürlich ist Satz {n}?" for n in range(5)]


def alpha(rows, **chosen):
    if not isinstance(rows, str):
        csv.writer(out := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)
        rows = out.getvalue()
    found = file_agreement(SourceFile("download", rows.encode()), Choices(**chosen))
    return found.agreement.alpha.value


def qualtrics(*more, questions=QUESTIONS, real="0", ids=True):
    """Each of `more` is another response's status and ratings."""
    header = ["StartDate", "Status", "ResponseId", *(f"Q{n}" for n in range(5))]
    rows = [header, ["Startdatum", "Antworttyp", "Antwort-ID", *questions]]
    if ids:
        rows.append([json.dumps({"ImportId": name}) for name in header])
    responses = [*((real, ratings) for ratings in RATINGS), *more]
    return rows + [
        ["2026-02-03 09:00:00", status, f"R_{n}", *ratings]
        for n, (status, ratings) in enumerate(responses)
    ]


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("real", ["0", "4", "16", "48", "IP Address", "IP-Adresse"])
def test_qualtrics_headers_in_another_language_are_no_rater(real, ids):
    assert alpha(qualtrics(real=real, ids=ids)) == ALPHA


@pytest.mark.parametrize(
    "status", [1, 2, 8, 9, 12, 17, 40, 256, "9.0", "Survey Preview Spam", "Offline Survey Preview"]
)
def test_qualtrics_previews_tests_and_spam_are_left_out(status):
    assert alpha(qualtrics((status, [1] * 5))) == ALPHA


def test_qualtrics_statuses_that_cannot_be_read_are_asked_about():
    with pytest.raises(DisqError, match=r"'Umfragevorschau'.*numeric values"):
        alpha(qualtrics(("Umfragevorschau", [1] * 5), real="IP-Adresse"))


def test_a_question_that_was_seen_and_not_answered_is_missing():
    both = [*RATINGS, [float("nan"), float("nan"), 3, 1, 1]]
    expected = krippendorff.alpha(both, level_of_measurement="nominal")
    assert alpha(qualtrics(("0", [-99, -99, 3, 1, 1]))) == pytest.approx(expected)


@pytest.mark.parametrize(
    "questions",
    [
        ["Which list did you get?", *QUESTIONS[1:]],
        ["Q0: Which list did you get?", *(f"Q{n}: Is it natural?" for n in range(1, 5))],
        ["Which list did you get?", "It rained.", "We ran.", "It fell.", "They left."],
        [f"Q{n}" for n in range(5)],
    ],
)
def test_a_survey_with_another_question_on_the_same_scale_is_asked_about(questions):
    rows = qualtrics(questions=questions)
    with pytest.raises(DisqError, match=r"which columns hold ratings\?.*'Q0'.*--ratings"):
        alpha(rows)
    rest = krippendorff.alpha([row[1:] for row in RATINGS], level_of_measurement="nominal")
    named = alpha(rows, ratings=["Q1", "Q2", "Q3", "Q4"])
    assert named == alpha(rows, ignored=["Q0"]) == pytest.approx(rest)
    assert alpha(rows, ratings=["Q*"]) == ALPHA


@pytest.mark.parametrize(
    "questions",
    [
        QUESTIONS,
        ["Which do you judge to be better?"] * 5,
        [f"Rate each [{word}]" for word in ("rain", "wind", "snow", "hail", "fog")],
        [f"{n}. Is it natural? The {word} came." for n, word in enumerate("vwxyz")],
    ],
)
@pytest.mark.parametrize(
    ("first", "extras"),
    [
        (["Timestamp"], []),
        (["Timestamp", "Total score"], ["Score", "Feedback"]),
        (["Horodateur", "Score total"], ["Score", "Commentaires"]),
    ],
)
def test_a_google_form_or_quiz_gives_its_questions_alone(questions, first, extras):
    suffixes = ["", *(f" [{extra}]" for extra in extras)]
    rows = [[*first, *(question + suffix for question in questions for suffix in suffixes)]]
    for ratings in RATINGS:
        cells = [cell for rating in ratings for cell in [rating, "-- / 0", "Fine"][: len(suffixes)]]
        rows.append([*["2026/02/03 9:00:07 AM GMT+1", "0.00 / 0"][: len(first)], *cells])
    assert alpha(rows) == ALPHA


def test_mturk_rows_that_stop_short_and_hold_semicolons_are_read():
    rows = [["HITId", "Note", "WorkerId", "Answer.sense", "Approve", "Reject", "Remark"]]
    for worker, ratings in enumerate(RATINGS):
        rows += [
            [hit, "Batch:7;Template:8;", worker, rating, *[""] * worker]
            for hit, rating in enumerate(ratings)
        ]
    assert alpha(rows) == ALPHA


def test_a_path_in_a_label_studio_taxonomy_is_one_label():
    # The first two would be one label if a path were a set.
    paths = {1: ["Time", "Cause"], 2: ["Cause", "Time"], 3: ["Cause"]}
    tasks, rows = [], [["annotation_id", "annotator", "id", "sense"]]
    for task, ratings in enumerate(zip(*RATINGS, strict=True)):
        values = [{"taxonomy": [paths[rating]]} for rating in ratings]
        annotations = [
            {"completed_by": rater, "result": [{"from_name": "sense", "value": value}]}
            for rater, value in enumerate(values)
        ]
        tasks.append({"id": task, "data": {"text": "It rained."}, "annotations": annotations})
        rows += [[f"{task}{n}", n, task, json.dumps([value])] for n, value in enumerate(values)]
    assert alpha(json.dumps(tasks)) == alpha(rows) == ALPHA


def test_label_studio_with_no_label_to_read_is_refused():
    annotations = [{"completed_by": rater, "result": []} for rater in (1, 2)]
    with pytest.raises(DisqError, match="none headed label"):
        alpha(json.dumps([{"id": 1, "data": {"text": "It rained."}, "annotations": annotations}]))


def test_without_a_header_the_user_says_what_a_row_is():
    with pytest.raises(DisqError, match=r"--layout wide.*raters-in-rows"):
        alpha(RATINGS, headed=False)
    assert alpha(RATINGS, headed=False, layout="raters-in-rows") == ALPHA
    assert alpha(zip(*RATINGS, strict=True), headed=False, layout="wide") == ALPHA
