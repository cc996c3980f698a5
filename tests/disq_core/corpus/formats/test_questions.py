import io
import json

import pytest

from disq_core.corpus.article import distance_band, question_stats
from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.corpus.records import question_record, write_dcqa
from disq_core.errors import DisqError
from disq_core.files.source import load_files
from disq_core.files.writing import write_csv, write_jsonl

ARTICLE = "1\tIt rained.\n2 The river didn't hold.\n3\tWe left.\n"


def anchored(id, anchor, answer):
    row = {"Question": "Why?", "AnchorSentenceID": anchor}
    return row | {"QuestionID": id, "AnswerSentenceID": answer}


def inquisitive(id, **fields):
    return {"Question": "Which? | The < river > didn ' t hold .", "QuestionID": id, **fields}


def dcqa(*rows):
    return json.dumps([{"Article": [{"qas": rows, "ArticleID": "168"}]}])


UNTIDY = dcqa(
    anchored("a", 1, 2),
    anchored("b", 2, 2),
    anchored("c", "?", 3),
    inquisitive("d", is_impossible=True),
    inquisitive("e", is_impossible=False, AnswerSentenceID="5,6,7"),
    inquisitive("f", is_impossible=False, AnswerSentenceID="nA"),
    inquisitive("g", is_impossible=False, AnswerSentenceID=""),
)


def test_faulty_rows_are_kept_and_counted_apart(read):
    questions = read(UNTIDY).questions
    assert [q.id for q in questions if q.fault] == ["b", "c", "f", "g"]
    assert (questions[4].text, questions[4].answers) == ("Which?", (5, 6, 7))
    stats = question_stats(questions)
    assert (stats.count, stats.skipped, stats.answerable) == (7, 4, 6)
    assert stats.distance == {"1": 100, "2-4": 0, "5+": 0}


def test_articles_are_found_beside_their_questions(read, zipped):
    rows = dcqa(inquisitive("a", AnswerSentenceID="3"), anchored("b", 1, 4))
    corpus = read(zipped({"q.json": rows, "articles/0168.txt": ARTICLE, "README.md": "Hello."}))
    (article,) = corpus.articles
    assert (article.id, article.sentences[1]) == ("168", "The river didn't hold.")
    assert corpus.questions[0].anchor == 2
    assert "past the article's end" in corpus.questions[1].fault


def test_a_gap_in_an_articles_numbers_is_refused(read):
    with pytest.raises(DisqError, match=r"168.txt, line 3: the line should be the number 3"):
        read(UNTIDY, articles={"168.txt": ARTICLE.replace("3", "4")})


def test_pairs_and_questions_do_not_mix(read):
    with pytest.raises(DisqError, match="both pairs and questions"):
        read({"q": UNTIDY, "p": "s1,s2\nA,B\n"})


def test_export_gives_back_dcqas_own_layout(read):
    out = io.StringIO()
    write_dcqa(read(UNTIDY).questions, out, {})
    assert out.getvalue() == UNTIDY


def test_questions_come_back_from_json_lines_and_csv(read):
    questions = read(UNTIDY).questions
    records = [question_record(question) for question in questions]
    lines, table = io.StringIO(), io.StringIO()
    write_jsonl(records, lines)
    write_csv(records, list(records[0]), table)
    assert read(lines.getvalue()).questions == read(table.getvalue()).questions == questions


def test_distances_fall_into_the_papers_bands():
    assert [distance_band(n) for n in (1, 2, 4, 5, 19)] == ["1", "2-4", "2-4", "5+", "5+"]


def test_the_published_files_give_the_published_figures(corpora, read):
    def load(*names):
        return read_corpus(load_files(corpora / name for name in names), ReadOptions())

    stats = question_stats(load("dcqa/train.json", "dcqa/val.json").questions)
    assert (stats.count, stats.skipped) == (21_660, 52)
    assert [round(share, 1) for share in stats.distance.values()] == [49.0, 24.5, 26.5]
    assert round(question_stats(load("tedq").questions).distance["1"], 1) == 41.8
    questions = load("dcqa/inquisitive.json").questions
    stats = question_stats(questions)
    assert (stats.count, stats.answerable, stats.distance) == (719, 424, None)
    out = io.StringIO()
    write_dcqa(questions, out, {})
    assert read(out.getvalue()).questions == questions
