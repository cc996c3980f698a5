import csv
import io
import json
import zipfile
from collections import Counter
from dataclasses import replace

import pytest

from db.runs import set_provenance
from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.files.writing import write_rows
from disq_core.results.leaderboard import Leaderboard
from disq_core.studies.answer.gold import SCORES
from disq_core.studies.ratings.file import file_agreement
from disq_core.studies.report_files import report_html, report_zip
from disq_workflows.datasets import find_dataset, import_corpus
from disq_workflows.runs.figures import run_figures
from disq_workflows.studies import adjudication, raters
from disq_workflows.studies.exports import export_payments, export_study
from disq_workflows.studies.judges import add_model_labels
from disq_workflows.studies.picks import delete_dataset
from disq_workflows.studies.reports import human_labels, item_records, study_report
from tests.made_up import Rater, answer, items_file, label_study, probed, store_runs, study_of


def exported(export, owner, study):
    out = io.StringIO(newline="")
    export(owner, study, ".csv", out)
    return out.getvalue()


def test_shares_are_weighted_back_and_flags_are_checked_against_the_labels(owner):
    """Each of 40 pairs has a reason link, always wrong; 5 also have a mirrored, correct pair."""
    mirrored = (answer("A2", "before", "B2"), answer("B2", "after", "A2"))
    pairs = [
        probed(answer("A1", "reason", "B1"), *mirrored * (n < 5), name=n, doc=f"d{n}")
        for n in range(40)
    ]
    (run,) = store_runs(owner, {"m": pairs})
    study = study_of(owner, {"runs": (run.id,), "size": 15}, raters=1, spread="relation", foils=0)
    Rater(owner, study, "a").finish(lambda shown: "I" if "reason" in shown["question"] else "C")
    delete_dataset(owner, find_dataset(owner, "made up"))
    report = study_report(owner, study).as_json()
    assert report["item_labels"] == {"Correct": 10, "Incorrect": 5}
    assert report["by_model"]["m"]["labels"]["Correct"]["value"] == pytest.approx(10 / 50)
    assert report["correct_links_per_pair"]["m"]["value"] == pytest.approx(10 / 40)
    symmetric = report["flags"]["m"]["symmetric"]
    found = [symmetric[name]["value"] for name in ("precision", "recall", "base_rate", "gain")]
    assert found == pytest.approx([1, 1, 0.2, 0.8])
    effective = 50**2 / (10 * 1**2 + 5 * 8**2)
    assert report["by_model"]["m"]["effective_size"] == pytest.approx(effective)
    assert "effective sample size (Kish 1965) of 7.6 for m" in report["methods"]
    assert report["flags"]["m"]["hallucination"]["precision"]["value"] is None
    assert "m (revision m-rev, float32)" in report["methods"]
    json.dumps(report, allow_nan=False)


def test_two_flagged_links_prove_nothing(owner):
    mirrored = (answer("A2", "before", "B2"), answer("B2", "after", "A2"))
    pairs = [
        probed(answer("A1", "reason", "B1"), *mirrored[: 1 + (n < 2)], name=n, doc=f"d{n}")
        for n in range(20)
    ]
    (run,) = store_runs(owner, {"m": pairs})
    study = study_of(owner, {"runs": (run.id,), "size": 99}, raters=1, foils=0)
    Rater(owner, study, "a").finish(lambda shown: "I" if "reason" in shown["question"] else "C")
    gain = study_report(owner, study).findings.figures["flags"]["m"]["symmetric"].gain
    assert (gain.low, gain.value) == (None, pytest.approx(20 / 42))


def test_a_files_shared_and_unnamed_answers_count_once_in_all(owner):
    rows = [("Why?", "a"), ("Why?", "b"), ("How?", "a"), ("When?", "")]
    text = "sentence1,sentence2,answer,question,model\n" + "".join(
        f"It rained.,We left.,We left,{question},{model}\n" for question, model in rows
    )
    study = study_of(owner, {"file": SourceFile("items.csv", text.encode())}, raters=1)
    Rater(owner, study, "a").finish(lambda shown: "C" if shown["question"] == "Why?" else "I")
    found = study_report(owner, study).findings.figures["by_model"]
    counts = {"a": 2, "b": 1, "No model named": 1, "All items": 3}
    assert {name: shares.items for name, shares in found.items()} == counts
    finals = {record["question"]: record["final"] for record in item_records(owner, study)}
    assert finals == {"Why?": "Correct", "How?": "Incorrect", "When?": "Incorrect"}


def test_a_shared_answer_counts_for_both_models(owner):
    def model(*more):
        return [
            probed(answer("A1", "reason", "B1"), *more * (n % 4 > 0), name=n, doc=f"d{n}")
            for n in range(16)
        ]

    runs = store_runs(owner, {"terse": model(), "wordy": model(answer("A2", "after", "B2"))})
    study = study_of(owner, {"runs": tuple(run.id for run in runs), "size": 99}, raters=1, foils=0)
    Rater(owner, study, "a").finish(lambda shown: "C" if "reason" in shown["question"] else "N")
    report = study_report(owner, study).as_json()
    assert (report["items"], *(own["items"] for own in report["by_model"].values())) == (28, 16, 28)
    (difference,) = report["differences"]["Correct"]
    assert difference["estimate"]["value"] == pytest.approx(1 - 16 / 28)
    assert difference["p"] < 0.01


def test_adjudication_settles_a_tie_and_leaves_agreement_alone(owner):
    study = label_study(owner, 4)
    Rater(owner, study, "a").label("CINB")
    Rater(owner, study, "b").label("CIIB")
    before = study_report(owner, study).as_json()
    assert before["item_labels"] == {"Correct": 1, "Incorrect": 1, "Unresolved": 1, "Broken": 1}
    shares = before["by_model"]["All items"]
    assert (shares["labels"]["Unresolved"]["value"], shares["broken"]["value"]) == (
        pytest.approx(1 / 3),
        0.25,
    )
    (tie,) = adjudication.disagreements(owner, study)
    adjudication.adjudicate(owner, study, tie.item_id, {"label": "Incorrect", "note": "turned"})
    assert {own["adjudication_note"] for own in item_records(owner, study)} == {None, "turned"}
    after = study_report(owner, study).as_json()
    assert after["item_labels"] == {"Correct": 1, "Incorrect": 2, "Broken": 1}
    assert after["agreement"] == before["agreement"]
    assert after["agreement"]["raw_agreement"]["n"] == 3
    adjudication.adjudicate(owner, study, tie.item_id, None)
    assert study_report(owner, study).as_json() == before


def test_the_methods_tell_what_was_collected_not_what_was_planned(owner):
    study = label_study(owner, 5, raters=4, seed=7)
    for name, labels in {"a": "CIC", "b": "CI", "sloppy": "NNNN"}.items():
        Rater(owner, study, name).label(labels)
    raters.exclude(owner, raters.find_rater(owner, study, "sloppy"))
    report = study_report(owner, study)
    assert "2 raters gave 5 responses to 3 of the 5 items (1 with 1, 2 with 2)" in report.methods
    assert "We excluded 1 rater. We left out 4 responses" in report.methods
    assert "seed 7" in report.methods and "4 raters" not in report.methods
    again = file_agreement(SourceFile("x.csv", exported(export_study, owner, study).encode()))
    assert again.agreement.alpha.value == report.findings.agreement.alpha.value == 1


def test_one_item_with_three_raters_exports_as_three_rows_under_pseudonyms(owner):
    study = label_study(owner, 1, raters=3)
    for name in ("Name One", "Name Two", "Name Three"):
        Rater(owner, study, name).send({"label": "Correct", "note": "=1+1"})
    text = exported(export_study, owner, study)
    rows = list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))
    assert [(r["item"], r["question"], r["own column"], r["note"]) for r in rows] == [
        ("Question0", "Question 0?", "x0", "'=1+1")
    ] * 3
    assert len({row["rater"] for row in rows}) == 3
    assert "Name" not in text
    assert exported(export_payments, owner, study).count(study.settings.completion_code) == 3


def test_earlier_labels_and_a_models_stay_out_of_the_raters_agreement(owner):
    study = study_of(owner, {"file": items_file(4, label="incorrect")})
    for name in "ab":
        Rater(owner, study, name).finish(lambda shown: "I" if "0" in shown["question"] else "C")
    labels = "item,label\n" + "".join(f"Question{n},Correct\n" for n in range(4))
    add_model_labels(owner, study, "judge", SourceFile("judge.csv", labels.encode()))
    report = study_report(owner, study).as_json()
    assert (report["agreement"]["raters"], report["agreement"]["alpha"]["value"]) == (2, 1)
    assert {name: own["raw_agreement"]["value"] for name, own in report["comparisons"].items()} == {
        "Model judge against the raters": 0.75,
        "Earlier labels against the raters": 0.25,
    }


def test_report_files_keep_text_as_text_even_with_no_responses(owner):
    report = study_report(owner, label_study(owner, 2, name="<script>x</script>"))
    html = report_html(report).decode()
    assert "<script" not in html and "&lt;script&gt;" in html and "http" not in html
    names = zipfile.ZipFile(io.BytesIO(report_zip(report))).namelist()
    assert {"report.html", "report.tex", "methods.txt", "agreement.csv"} <= set(names)


def test_answers_are_scored_against_the_gold_by_distance(owner):
    gold = {"near": 2, "mid": 4, "far": 7, "lost": 3}
    questions = [
        AnchorQuestion(id=q, article="a", text=q, anchor=1, answers=(n,)) for q, n in gold.items()
    ]
    questions.append(
        AnchorQuestion(id="bad", article="a", text="bad", anchor=3, answers=(2,), fault="early")
    )
    article = Article(id="a", sentences=tuple(f"Sentence {n}." for n in range(1, 8)))
    import_corpus(
        owner, "q", Corpus(format="dcqa", questions=tuple(questions), articles=(article,))
    )
    study = study_of(owner, {"dataset": "q"}, kind="answer", raters=1)
    a, picks = Rater(owner, study, "a"), {"near": [2], "mid": [4, 5], "far": [6], "lost": []}
    assert set(a.screen().shown) == {"article", "start", "first", "anchor", "question"}
    assert Rater(owner, study, "b").screen().stage == "held", "one rater takes a whole article"
    with pytest.raises(DisqError, match="only 2 to 7"):
        a.send({"sentences": [1]})
    a.finish(lambda shown: {"sentences": picks[shown["question"]]})
    report = study_report(owner, study).as_json()
    found = {name: figure["value"] for name, figure in report["gold"].items() if name in SCORES}
    assert found == {
        "expected": 0.375,
        "exact": 0.25,
        "several": 0.25,
        "no_answer": 0.25,
        "next_sentence": 0.25,
    }
    assert report["by_distance"]["2-4"]["expected"]["value"] == 0.25


@pytest.mark.parametrize(
    ("sentence", "start", "expected"),
    [("Then he ran, as he must.", "", 5), ("Then he ran, as he must.", "16.0", 16),
     ("  Then he ran, as he must.", 18, 16)],
)  # fmt: skip
def test_an_items_file_keeps_its_places_models_and_columns(owner, sentence, start, expected):
    row = {"sentence1": "Rain fell.", "sentence2": sentence, "question": "Who?", "answer": "he"}
    row |= {"start": start, "models": ["a", "b"], "label": "Broken question", "batch": "7"}
    file = SourceFile("items.jsonl", json.dumps(row).encode())
    (first,) = item_records(owner, study_of(owner, {"file": file}))
    assert first["earlier_labels"] == ["Broken"]
    write_rows([first], ".csv", out := io.StringIO())
    again = {"file": SourceFile("items.csv", out.getvalue().encode())}
    for record in (first, *item_records(owner, study_of(owner, again, "again"))):
        assert (record["start"], record["models"], record["batch"]) == (expected, ["a", "b"], "7")


def test_an_answer_is_one_item_in_whichever_capitals_a_model_gave_it(owner):
    restated = answer("A1", "reason", "B1")
    copied = replace(restated, text=restated.text.capitalize())
    runs = store_runs(owner, {"masked": [probed(restated)], "extractive": [probed(copied)]})
    study = study_of(owner, {"runs": [run.id for run in runs]})
    (item,) = item_records(owner, study)
    assert (item["answer"], item["models"]) == ("Play ended", ["masked", "extractive"])


def test_the_headline_says_when_ties_are_open(owner):
    study = label_study(owner, 2)
    Rater(owner, study, "a").label("CC")
    Rater(owner, study, "b").label("CI")
    headline, reach, *_ = study_report(owner, study).lead
    assert headline == "The share labelled Correct is 50.0% for all items."
    assert reach == (
        "That is not final, as the raters are tied on 1 item. Deciding the ties could raise it "
        "to 100.0% for all items."
    )


def right_on_odd_pairs(owner):
    """A run with one link in each of 36 pairs. Its foils answer "fans left"."""
    pairs = [
        probed(
            answer("A1", "reason", "B1"), name=n, sentence1=f"Rain fell and wind rose {n % 2}{n}"
        )
        for n in range(36)
    ]
    (run,) = store_runs(owner, {"m": pairs})
    with owner.write() as connection:
        made = run.provenance.changed(family="masked", readout="GUM")
        set_provenance(connection, run.id, made)
    return run


def labels_on(foils):
    def choose(shown):
        if shown["answer"] == "fans left":
            return foils
        return "C" if "rose 1" in shown["sentence1"] else "I"

    return choose


def test_foils_enter_their_own_figure_and_no_other(owner):
    run, reports = right_on_odd_pairs(owner), {}
    for name, on_foils in {"passed": "CC", "failed": "NN", "tied": "CB"}.items():
        study = study_of(owner, {"runs": (run.id,)}, name)
        for rater, label in zip("ab", on_foils, strict=True):
            Rater(owner, study, rater).finish(labels_on(label))
        items = item_records(owner, study)
        rows = (f"{item['item']},{'Incorrect' if item['foil'] else 'Correct'}" for item in items)
        add_model_labels(
            owner, study, "j", SourceFile("j.csv", "\n".join(["item,label", *rows]).encode())
        )
        reports[name] = study_report(owner, study)
    passed, failed, tied = (report.as_json() for report in reports.values())
    for key in ("agreement", "by_model", "item_labels", "comparisons", "models", "flags"):
        assert passed[key] == failed[key] == tied[key]
    assert passed["item_labels"] == {"Correct": 18, "Incorrect": 18}
    assert passed["models"]["j"]["labels"] == {"Correct": 36}
    assert [r["over_foils"][0]["estimate"]["value"] for r in (passed, failed)] == [-0.5, 0.5]
    assert "For the foils" not in " ".join(failed["lead"]), "four are too few for a finding"
    assert "With 4 foils, it is too early to say" in " ".join(failed["lead"])
    assert "(not counting foils), two raters" in failed["lead"][-1]
    assert reports["failed"].findings.main.note.startswith(
        "Among 40 labelled items, the study has 4 foils. A foil is"
    )
    assert "m is a masked model and read no question" in passed["methods"]
    assert "a read-out fitted on GUM" in passed["methods"]
    assert Counter(item["answer"] for item in items if item["foil"]) == {"fans left": 4}
    responses = SourceFile("responses.csv", exported(export_study, owner, study).encode())
    again = study_of(owner, {"file": responses}, "again")
    assert sum(item["foil"] for item in item_records(owner, again)) == 4


def test_correct_links_stand_only_beside_the_links_that_the_study_drew_from(owner):
    run = right_on_odd_pairs(owner)
    Rater(owner, study_of(owner, {"runs": (run.id,)}, raters=1), "a").finish(labels_on("I"))
    boards = (
        Leaderboard(run_figures(owner, [run], threshold), human_labels(owner, [run]))
        for threshold in (0.5, 0.95)
    )
    found = [board.figures.whole.figures["correct_links_per_pair"]["m"].value for board in boards]
    assert found == [0.5, None]


@pytest.mark.parametrize(
    ("second_rater", "expected"),
    [("C", "There is no verdict between good and poor"), ("I", "The share is higher for good")],
)
def test_a_lead_that_open_ties_could_close_is_no_verdict(owner, second_rater, expected):
    by_model = {
        model: [probed(answer("A1", "reason", target), name=n) for n in range(12)]
        for model, target in (("good", "B1"), ("poor", "B2"))
    }
    study = study_of(owner, {"runs": [run.id for run in store_runs(owner, by_model)]}, foils=0)
    for name, on_poor in (("a", "I"), ("b", second_rater)):
        labels = {"fans left": on_poor}
        Rater(owner, study, name).finish(lambda shown, by=labels: by.get(shown["answer"], "C"))
    assert expected in " ".join(study_report(owner, study).lead)
