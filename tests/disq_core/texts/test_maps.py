"""Maps by a scripted model, whose ties are known beforehand."""

import io
import json
import math
import re
from xml.etree import ElementTree

import pytest
from PIL import Image

import disq_core as disq
from disq_core.corpus.article import Article
from disq_core.dcqa.checks import given_away
from disq_core.texts.maps import differences, side_by_side
from disq_core.texts.picture import map_file
from disq_core.texts.reading import prose_numbers, typed_article
from tests.tiny_models import tiny_masked

STORY = ["The river rose.", "The river broke a dam.", "Men watched the river.", "The river fell."]
FOREIGN = "Cats like milk."


class RiverReader:
    """It answers "Why…?" with odds of e^4 where both sentences have the river, and nothing else."""

    def __init__(self):
        self.asked = 0

    def answer(self, queries):
        self.asked += len(queries)
        return list(map(self._reply, queries))

    def _reply(self, query):
        both = "river" in query.sentence1 and "river" in query.sentence2
        if both and re.match("Why|What is the reason", query.question):
            return disq.Reply(text="The", start=0, end=3, strength=0.98, logit=4.0)
        return disq.Reply(text="", start=None, end=None, strength=0.0, logit=-100.0)


def mapped(*sentences, **options):
    return disq.map_text("\n\n".join(sentences), RiverReader(), **options)


def test_a_foreign_sentence_is_weakest_and_the_next_one_reaches_past_it():
    result = mapped(*STORY[:2], FOREIGN, *STORY[2:])
    assert [each.anchor for each in result.sentences] == [None, 1, 2, 2, 4]
    assert (result.weakest, [each.number for each in result.sentences if each.weak]) == (3, [3])
    assert "sentence 3, “Cats like milk.”" in result.finding
    assert result.fits[3] < result.weak_under < min(result.fits[1], result.fits[5])
    second = result.sentences[1]
    assert (second.relation, second.question) == ("reason", "Why did the river rise?")


def test_the_fit_is_the_mean_of_both_sides():
    # With no answer, each of 16 relations has log-odds of -10.
    loose = -10 + math.log(16)
    fits = mapped(*STORY[:2], FOREIGN, window=1).fits
    odds = [math.log(fit / (1 - fit)) for fit in fits.values()]
    assert odds == pytest.approx([4, (4 + loose) / 2, loose], abs=0.01)


def test_the_cost_grows_in_line_with_the_length():
    for length in (10, 20):
        disq.map_text(" ".join(["The river rose."] * length), reader := RiverReader())
        assert reader.asked == 15 * (3 * length - 6)


def test_headings_and_dates_stand_apart_and_use_up_no_window():
    result = mapped(
        "Flood in town", "Monday, March 3, 2020.", STORY[0], "* * *", STORY[1], window=1
    )
    assert [each.heading for each in result.sentences] == [True, True, False, True, False]
    assert [each.anchor for each in result.sentences] == [None, None, None, None, 3]
    assert (list(result.fits), result.weakest) == ([3, 5], None)


@pytest.mark.parametrize(
    "sentences",
    [("we went home", "it was late"), ('He said " no . "', "<p>It <b>rained.</b></p>", "So.[3]")],
)
def test_odd_punctuation_makes_no_heading(sentences):
    assert len(prose_numbers(Article(id="a", sentences=sentences))) == len(sentences)


def test_one_sentence_has_a_map_that_says_so():
    result = mapped(STORY[0])
    assert "no two sentences" in result.finding
    assert json.loads(json.dumps(result.to_dict()))["sentences"][0]["fit"] is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a " * 30_001, "60,002 characters"), ("Go.\n\n" * 501, "501 sentences"), (" …", "no words")],
    ids=["characters", "sentences", "empty"],
)
def test_a_text_is_refused_before_a_model_is_looked_for(text, cause):
    with pytest.raises(disq.DisqError, match=cause):
        disq.map_text(text, "no/such-model")


def test_numbers_are_dropped_only_from_a_text_that_is_all_numbered():
    assert typed_article("a", "1\tIt rained.\n2\tWe left.").sentences == ("It rained.", "We left.")
    assert typed_article("a", "1 May\n\n7 men left.").sentences == ("1 May", "7 men left.")


def test_an_added_sentence_changes_no_arc_that_still_joins_the_same_two():
    old, new = mapped(*STORY), mapped(*STORY[:2], FOREIGN, *STORY[2:])
    rows = side_by_side(old, new)
    assert [(row.other_text, row.other_arc) for row in rows] == [
        (number == 3, False) for number in range(1, 6)
    ]
    assert "differs for 1 sentence" in differences(
        new, mapped(*[s.text for s in new.sentences], window=1)
    )


def test_the_files_keep_markup_as_text():
    odd = "The river <script>x</script> & $y$ \x07rose."
    maps = [mapped(odd, STORY[1]), mapped(*STORY)]
    svg = ElementTree.fromstring(map_file([maps], ".svg"))
    assert "Red marks a dip" in " ".join(svg.itertext())
    assert "<script>x</script> & $y$" in "".join(svg.itertext())
    assert b"<script>" not in map_file([maps], ".html")
    assert Image.open(io.BytesIO(map_file([maps], ".png"))).width == 3 * int(svg.get("width"))


def test_a_masked_models_arc_names_the_relation_that_its_matrix_reads(tmp_path):
    model = disq.load_model(tiny_masked(tmp_path, words=" ".join(STORY).replace(".", "").split()))
    result = disq.map_text(" ".join([*STORY, "The river " * 200 + "fell."]), model)
    for each in result.sentences[1:4]:
        reading = disq.probe_pair(STORY[each.anchor - 1], each.text, model).reading
        del reading["none"]
        assert each.relation == max(reading, key=reading.get)
    assert result.sentences[4].fit is None and "tokens" in result.sentences[4].refusal


def test_a_question_gives_away_the_words_that_only_its_answer_has():
    told = ["The ferry stayed in port.", "A storm had closed the strait to the ferry."]
    assert given_away("Why did the ferry not sail?", told) == []
    assert given_away("What did the storms close?", told) == ["storms", "close"]
