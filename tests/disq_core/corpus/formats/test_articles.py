import pytest

from disq_core.errors import DisqError


def sentences(corpus):
    return [pair.sentence1 for pair in corpus.pairs] + [corpus.pairs[-1].sentence2]


def test_prose_gives_adjacent_sentences_as_they_were_typed(read):
    text = "Storm, then calm\nIt rained for 3\u00a0days, and the\nriver rose. We left.\n\nIt fell."
    corpus = read({"notes/storm.csv": text})
    assert sentences(corpus) == [
        "Storm, then calm",
        "It rained for 3\u00a0days, and the river rose.",
        "We left.",
        "It fell.",
    ]
    assert (corpus.pairs[0].id, corpus.pairs[0].doc) == ("storm-1", "storm")


def test_prose_with_a_comma_on_every_line_is_no_table(read):
    assert read("At noon, it rained.\nLater, it stopped.\nSo, we left.\n").format == "text"


@pytest.mark.parametrize("gap", ["\t", " ", ". "])
def test_numbered_sentences_are_not_split_again(read, gap):
    corpus = read(f"1{gap}It rained. Hard.\n2{gap}1990 was worse.\n")
    assert sentences(corpus) == ["It rained. Hard.", "1990 was worse."]


def test_conllu_gives_its_stated_text_or_else_its_words(read):
    def word(number, form, misc="_"):
        return "\t".join([number, form, *"_" * 7, misc]) + "\n"

    first = "# text = It rained.\n" + word("1", "It")
    second = word("1-2", "We'll") + word("1", "We") + word("2", "'ll")
    second += word("3", "go", "SpaceAfter=No") + word("4", ".")
    assert sentences(read(f"{first}\n{second}")) == ["It rained.", "We'll go."]
    with pytest.raises(DisqError, match="line 4: word 2 does not follow word 1"):
        read(first + "\n" + word("2", "rained"))


def test_one_sentence_is_no_pair(read):
    with pytest.raises(DisqError, match="fewer than two sentences"):
        read("1\tIt rained.\n")
