from itertools import pairwise

from disq_core.corpus.sample import sample_pairs, sample_questions


def test_the_sample_is_adjacent_sentences_of_its_articles_with_pdtb_senses():
    corpus, articles = sample_pairs(), sample_questions().articles
    adjacent = {(a.id, *pair) for a in articles for pair in pairwise(a.sentences)}
    assert (len(corpus.pairs), corpus.notes) == (24, ())
    assert all((p.doc, p.sentence1, p.sentence2) in adjacent and p.sense for p in corpus.pairs)


def test_the_sample_is_sound_and_marked_model_written():
    corpus = sample_questions()
    assert (len(corpus.questions), len(corpus.articles), corpus.notes) == (15, 3, ())
    rows = (*corpus.questions, *sample_pairs().pairs)
    assert {row.meta["source"] for row in rows} == {"model-written"}
