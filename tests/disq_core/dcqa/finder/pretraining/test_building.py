import json

import pytest

from disq_core.corpus.article import Article
from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.dcqa.finder.pretraining.chains import read_chains, resolve
from disq_core.dcqa.finder.pretraining.from_eli5 import Explained, build_from_eli5, read_explained
from disq_core.dcqa.finder.pretraining.from_squad import build_from_squad
from disq_core.dcqa.finder.task import cases_of
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile

CONTEXT = "Marie Curie moved to Paris in 1891. She studied physics there. Curie died in 1934."


def file(*records):
    return SourceFile("given.json", "\n".join(map(json.dumps, records)).encode())


def asked(text, answer, context=CONTEXT, **more):
    answers = [{"text": answer, "answer_start": context.index(answer)}] if answer else []
    return {"id": text, "question": text, "answers": answers, **more}


def squad(*paragraphs):
    entry = {"title": "A_life", "paragraphs": [{"context": c, "qas": q} for c, q in paragraphs]}
    return read_corpus([file({"data": [entry]})], ReadOptions())


def material(corpus):
    return Material(
        origin="dataset", name="d", articles=corpus.articles, questions=corpus.questions
    )


def test_squad_joins_five_paragraphs_and_anchors_a_question_before_its_own():
    qas = [asked("When?", "1934"), asked("Who won?", None, is_impossible=True)]
    corpus = squad(("It was cold. Snow fell.", []), (CONTEXT, qas), *[("Time passed.", [])] * 4)
    assert (corpus.format, [len(a.sentences) for a in corpus.articles]) == ("squad", [9, 2])
    assert corpus.articles[0].sentences[5] == "Curie died in 1934."
    found = [(q.anchor, q.answers, q.meta["is_impossible"]) for q in corpus.questions]
    assert found == [(3, (6,), False), (3, (), True)]


def test_quacs_cannotanswer_is_no_answer_and_no_sentence():
    context = f"{CONTEXT} CANNOTANSWER"
    corpus = squad((context, [asked("A?", "physics"), asked("B?", "CANNOTANSWER", context)]))
    assert (corpus.format, [q.answers for q in corpus.questions]) == ("quac", [(3,), ()])
    assert "CANNOTANSWER" not in " ".join(corpus.articles[0].sentences)


def test_an_answer_that_is_not_in_its_paragraph_is_refused():
    with pytest.raises(DisqError, match="'Rome' is not at its `answer_start`"):
        squad((CONTEXT, [asked("Where?", "Rome", "In Rome")]))


def test_the_resolver_joins_a_name_its_pronoun_and_its_surname():
    sentences = ("Barack Obama moved to Chicago.", "He taught law.", "Later, Obama won a seat.")
    article = Article(id="a", sentences=sentences)
    chains = [[mention.text(article) for mention in chain] for chain in resolve(article)]
    assert ["Barack Obama", "He", "Obama"] in chains


TOKENS = CONTEXT.replace(".", " .").split()


@pytest.mark.parametrize(
    "record",
    [
        {"document": TOKENS, "clusters": [[[0, 1], [8, 8]]]},
        {"text": CONTEXT, "clusters": [[[0, 11], [36, 39]]]},
    ],
    ids=["AllenNLP", "fastcoref"],
)
def test_a_phrase_is_swapped_along_its_chain_and_an_earlier_mention_is_marked(record):
    qas = [asked("When did Marie Curie die?", "1934"), asked("What is a ferry?", "1934")]
    source = material(squad((CONTEXT, qas)))
    chains = read_chains([file(record)], source.articles)
    texts, spans = set(), set()
    for seed in range(12):
        [case] = cases_of(material(build_from_squad(source, chains, seed)))
        texts.add(case.question.text)
        spans.add((case.problem.anchor, case.problem.anchor_parts()[1], case.gold))
    assert texts == {"When did she die?", "When did this die?"}
    assert spans == {(2, "Marie Curie", (4,)), (3, "She", (4,))}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": CONTEXT, "clusters": [["Marie Curie", "She"]]}, "as_strings=False"),
        ({"text": "Another text altogether, and long.", "clusters": [[[0, 7]]]}, "no chain in it"),
        ({"text": CONTEXT}, "needs `clusters`"),
    ],
)
def test_unusable_chains_are_refused(record, message):
    with pytest.raises(DisqError, match=message):
        read_chains([file(record)], [Article(id="a", sentences=(CONTEXT,))])


def test_eli5_is_read_in_its_three_layouts():
    records = (
        {"question": "Why?", "answer": "So."},
        {"input": "Why?", "output": [{"provenance": []}, {"answer": "So."}]},
        {"title": "Why?", "answers": {"text": ["So.", "Thus."]}},
    )
    assert read_explained([file(*records)]) == [Explained("Why?", "So.")] * 3
    with pytest.raises(DisqError, match="line 2: this is not a question"):
        read_explained([file(records[0], {"question": "Why?"})])


def test_the_best_bm25_sentence_is_kept_above_the_cosine_and_set_anywhere():
    answer = "Air scatters blue light."
    filler = [f"Filler number {n}." for n in range(10)]
    passages = [Article(id="Sky", sentences=(*filler, answer, *filler))]
    explained = [Explained("Why is the sky blue?", "The air scatters it.")] * 41
    built = build_from_eli5(
        [*explained, Explained("Zebras?", "Stripes.")],
        passages,
        lambda found, written: [0.56] * 40 + [0.55],
        above=0.55,
        length=4,
        seed=0,
    )
    cases = cases_of(material(built))
    assert len(cases) == 40 and {case.problem.sentence(*case.gold) for case in cases} == {answer}
    assert {(len(c.article.sentences), *c.gold) for c in cases} == {(5, n) for n in range(2, 6)}


def test_chains_whose_text_was_edited_are_refused():
    text = Article(id="a", sentences=("The old mayor resigned.", "She left the town."))
    record = {"text": "A. " + " ".join(text.sentences), "clusters": [[[0, 13], [24, 27]]]}
    with pytest.raises(DisqError, match=r"no whole word. If the text was edited"):
        read_chains([SourceFile("chains.json", json.dumps(record).encode())], [text])
