"""Files whose documents, senses or offsets are easily lost."""

import io
import json

import openpyxl
import pytest
from openpyxl.styles import PatternFill

from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.files.writing import zipped


def file(name, text):
    return SourceFile(name, text if isinstance(text, bytes) else text.encode())


def read(name, text, **options):
    return read_corpus([file(name, text)], ReadOptions(**options))


def conllu(**documents):
    def sentence(text):
        return f"# text = {text}\n1\t{text}" + "\t_" * 8 + "\n\n"

    return "".join(
        f"# newdoc id = {name}\n" + "".join(map(sentence, own.split()))
        for name, own in documents.items()
    )


def test_no_pair_crosses_from_one_document_into_the_next():
    found = read("all.conllu", conllu(a="Rain Flood", b="Alone", c="Sun Thaw Mud"))
    assert [(p.doc, p.sentence1, p.sentence2) for p in found.pairs] == [
        ("a", "Rain", "Flood"), ("c", "Sun", "Thaw"), ("c", "Thaw", "Mud"),
    ]  # fmt: skip
    assert found.notes == ("These documents have one sentence, and no pair: b.",)


@pytest.mark.parametrize(
    ("name", "words", "cause"),
    [
        ("a.conllu", "___ __", "masked with underscores"),
        ("a.tok", "Rain Mud", "where sentences end"),
    ],
)
def test_conllu_with_no_words_or_no_sentences_is_refused(name, words, cause):
    with pytest.raises(DisqError, match=cause):
        read(name, conllu(a=words))


def test_a_rels_row_keeps_both_senses():
    text = "unit1_txt\tunit2_txt\torig_label\nRain\tMud\tcomparison.contrast;temporal.synchronous\n"
    (pair,) = read("a.rels", text).pairs
    assert (pair.sense, pair.meta["other_senses"]) == (
        "Comparison.Contrast",
        ["Temporal.Synchronous"],
    )


def test_pdtb_offsets_may_count_a_byte_order_mark_and_rejected_rows_stay_out():
    def row(verdict):
        fields = {0: "Implicit", 8: "Comparison.Contrast", 14: "1..10", 20: "12..21", 27: verdict}
        return "|".join(fields.get(n, "") for n in range(34)) + "\n"

    raw = file("a.txt", "\ufeffRain fell. Mud dried.")
    found = read("a.txt", row("") + row("Rejected"), raw=(raw,))
    assert [(p.sentence1, p.sentence2) for p in found.pairs] == [("Rain fell", "Mud dried")]
    assert "left out 1 row marked Rejected" in found.notes[0]


def test_a_coloured_cell_is_no_column():
    book = openpyxl.Workbook()
    book.active.append(["sentence1", "sentence2"])
    book.active.append(["Rain fell.", "Mud dried."])
    book.active.cell(1, 3000).fill = PatternFill("solid", "FFFF00")
    book.save(out := io.BytesIO())
    assert [p.sentence2 for p in read("a.xlsx", out.getvalue()).pairs] == ["Mud dried."]


def test_the_columns_of_questions_can_be_mapped():
    columns = {"article": "essay", "question": "asked", "anchor": "from", "answers": "to"}
    how = {"columns": columns, "articles": (file("7.txt", "1\tRain fell.\n2\tMud dried.\n"),)}
    (question,) = read("q.csv", "essay,asked,from,to\n7,And then?,1,2\n", **how).questions
    assert (question.text, question.anchor, question.answers) == ("And then?", 1, (2,))


def test_a_label_studio_export_has_a_pair_for_each_task():
    given = [("It rained.", "reason reason result"), ("It snowed.", "reason result")]
    table, tasks = ["annotation_id,annotator,id,relation,sentence1,sentence2"], []
    for task, (text, labels) in enumerate(given, 1):
        table += [
            f"{task}{n},{n},{task},{own},{text},We left." for n, own in enumerate(labels.split())
        ]
        made = [
            {"completed_by": n, "result": [{"from_name": "relation", "value": {"choices": [own]}}]}
            for n, own in enumerate(labels.split())
        ]
        data = {"sentence1": text, "sentence2": "We left."}
        tasks.append({"id": task, "annotations": made, "data": data})
    for text in ("\n".join(table), json.dumps(tasks)):
        pairs = read_corpus([SourceFile("export", text.encode())], ReadOptions()).pairs
        assert [(p.id, p.sense) for p in pairs] == [("1", "Contingency.Cause.Reason"), ("2", None)]
        assert pairs[1].meta == {"relation_by_rater": {"0": "reason", "1": "result"}}


@pytest.mark.parametrize("inserted", ["Table 1\n\n", "Table 1\n", "\n"])
def test_a_row_inside_a_conllu_sentence_is_refused(inserted):
    word = "1\t{}" + "\t_" * 8
    text = f"# text = Rain\n{inserted}{word.format('Rain')}\n\n# text = Snow\n{word.format('Snow')}"
    with pytest.raises(DisqError, match=r"line [12]: .*CoNLL-U"):
        read_corpus([SourceFile("a.conllu", text.encode())], ReadOptions())


def test_the_limits_on_rows_hold_for_the_files_of_a_zip_together():
    part = "sentence1,sentence2\n" + "a,b\n" * 400_000
    packed = SourceFile("a.zip", zipped((f"{n}.csv", part) for n in range(3)))
    with pytest.raises(DisqError, match=r"2.csv: an import holds at most .* 1,000,000 lines"):
        read_corpus([packed], ReadOptions())
