from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.events import measure, read_sentences
from disq_core.corpus.pair import Event, Pair
from disq_core.errors import DisqError
from disq_core.events.finding import find_events
from disq_core.events.phrasing import phrase_events
from disq_core.events.restating import inflected
from disq_core.events.spelling import detokenise

BUSY = "He opened the door that Ann had painted, took his coat, and left because it was late."


def events_of(sentence, **options):
    [found] = find_events([Pair(id="p", sentence1=sentence, sentence2="Yes.")], **options)
    return [event for event in found.events if event.side == 1]


@pytest.mark.parametrize(
    ("sentence", "texts"),
    [
        (
            "However, the mayor resigned because the budget failed.",
            ["the mayor resigned", "the budget failed"],
        ),
        (
            "She was arrested in May and charged with fraud.",
            ["she was arrested in May", "she was charged with fraud"],
        ),
        (
            "The driver, who had lost his way, called the police.",
            ["the driver had lost his way", "the driver called the police"],
        ),
        (
            "The storm hit the coast, leaving thousands without power.",
            ["the storm hit the coast", "the storm left thousands without power"],
        ),
        (
            "Mr President, this report builds on earlier work.",
            ["this report builds on earlier work"],
        ),
        ('It is called an \\" abjad\\" [5], [6].', ["it is called an abjad"]),
        ("Some anti- inflammatory drugs may help.", ["some anti-inflammatory drugs may help"]),
        (
            "If he hadn't, he might have found it harder.",
            ["if he hadn't, he might have found it harder"],
        ),
        ("As it turned out, the plan worked.", ["the plan worked as it turned out"]),
        (
            "The trains stopped, leading to long delays.",
            ["the trains stopped", "this led to long delays"],
        ),
        (
            "The reason is because people fought.",
            ["the reason is because people fought"],
        ),
        (
            "As Heald told the paper, ozone has dropped.",
            ["ozone has dropped, as Heald told the paper"],
        ),
        (
            "This rubbish drifts across the seas and ends up on beaches.",
            ["this rubbish drifts across the seas", "this rubbish ends up on beaches"],
        ),
        ("If needed, the file is in my book.", ["the file is in my book if needed"]),
        ("The pigs had taught themselves to read.", ["the pigs had taught themselves to read"]),
        ("The metal is hardened by adding carbon.", ["the metal is hardened by adding carbon"]),
        (
            "The bridge, built in 1920, collapsed.",
            ["the bridge was built in 1920", "the bridge collapsed"],
        ),
        (
            "They sold the house to pay their debts.",
            ["they sold the house", "the aim was to pay their debts"],
        ),
        (
            "The judge ordered them to leave the room.",
            ["the judge ordered them to leave the room"],
        ),
        ('"We will win," the coach said.', ["“We will win”, according to the coach"]),
        ("Police said the man fled.", ["the man fled, according to police"]),
        (
            "Police said on Friday that the man fled.",
            ["police said on Friday that the man fled", "the man fled, according to police"],
        ),
        (
            "According to police, the man left town and stole a car.",
            ["the man left town according to police", "the man stole a car, according to police"],
        ),
        (
            'The minister gave a warning: "Dams are unsafe."',
            ["the minister gave a warning", "Dams are unsafe, according to the minister"],
        ),
        ("He lied, saying that he was ill.", ["he lied", "he was ill, according to him"]),
        (
            "The bomb exploded, killing five people and wounding ten others.",
            ["the bomb exploded", "the bomb killed five people", "the bomb wounded ten others"],
        ),
        ("They came, making an effort.", ["they came", "they made an effort"]),
        ("She left, taking the keys.", ["she left", "she took the keys"]),
        (
            "He met a man who had lost his leg.",
            ["he met a man who had lost his leg", "the man had lost his leg"],
        ),
        (
            "The law bans drugs that cause cancer.",
            ["the law bans drugs that cause cancer", "these drugs cause cancer"],
        ),
        (
            "He sold the car that his father had bought.",
            ["he sold the car that his father had bought", "“the car that his father had bought”"],
        ),
        (
            "The steel was hardened by adding carbon.",
            ["the steel was hardened by adding carbon", "“adding carbon”"],
        ),
        (
            "The problem is that the roof leaks.",
            ["the problem is that the roof leaks", "the roof leaks"],
        ),
        ("In 2010, for example, Maria moved to Chile.", ["Maria moved to Chile in 2010"]),
        ("I doubt that he left.", ["I doubt that he left"]),
        ("We do n't like John 's long - term plan .", ["we don't like John's long-term plan"]),
        ("Why did the talks fail?", ["why did the talks fail?"]),
        (
            "Police said the man fled because he was armed.",
            [
                "police said the man fled because he was armed",
                "the man fled, according to police",
                "he was armed, according to police",
            ],
        ),
        ("Having lost the key, she rang.", ["she had lost the key", "she rang"]),
        ("She knew that he had left.", ["she knew that he had left", "he had left"]),
        (
            "He failed to call the doctor, who lived next door.",
            ["he failed to call the doctor", "the doctor lived next door"],
        ),
        ("He did not call, but she came.", ["he did not call", "she came"]),
        (
            "He did not smile when she arrived.",
            ["he did not smile when she arrived", "she arrived"],
        ),
        ("Tse and Wong were re-elected.", ["Tse and Wong were re-elected"]),
        ("It wasn\ufffd\ufffd\ufffdt a _ Reich _.", ["it wasn't a Reich"]),
        ("A great day for the town.", ["a great day for the town"]),
    ],
)
def test_clauses_are_restated_to_stand_alone(sentence, texts, default_parser):
    assert [event.text for event in events_of(sentence)] == texts


@pytest.mark.parametrize(
    "sentence",
    [
        "The cook neither washed the pans nor swept the floor.",
        "The guard didn't lock the gate, nor did he ring the bell.",
        "The boy never opened the book or wrote the essay.",
        "She didn't sign the form and pay the fee.",
        "He barely spoke or moved.",
        "Nobody saw the thief and called the police.",
        "Either he forgot or he lied.",
        "They walked home rather than taking the bus.",
        "She left without saying goodbye.",
        "He fled before they could catch him.",
        "He died before finishing the book.",
        "He took an umbrella in case it rained.",
        "He acted as if he owned the place.",
        "There is no proof that the ship hit a reef.",
        "Police never said the man fled.",
        "Few people claimed that the plan worked.",
        "The report falsely claimed that the mayor resigned.",
        "The minister denied that he took the money because he needed it.",
        "Residents feared that the river had flooded the school.",
        "The crew drowned, it is feared.",
        "The man, police said, fled and stole a car.",
        "He allegedly stole the car and sold it.",
        "Perhaps he missed the train and took a taxi.",
        "In his dream, he flew to Paris and met the queen.",
        "Unless it rains, we will walk and they will drive.",
        "Had she known, she would have come and helped us.",
        "He would have died, leaving three children.",
        "She never met a man who loved her.",
        "She wanted a car that ran on gas.",
        "They accused him of stealing the money.",
        "They shuddered to think what the neighbours would say.",
        "It was on his way back, clutching a bag, that he heard them.",
        "She did not leave because she was angry.",
        "They sought a nurse who spoke Greek.",
        "He dreamed of a town that lay under the sea.",
        "They ruled out a merger involving the two banks.",
        "Building a tax system that is fair.",
        "A student who cheats fails the course.",
        "She denied sending a letter that threatened him.",
        "He almost hit a child crossing the road.",
        "He ran to the station, only to miss the train.",
        "He did not resign in an attempt to save the party.",
        "The man, nobody said, fled and stole a car.",
        "The problem is not that the roof leaks.",
    ],
)
def test_what_is_denied_doubted_or_supposed_stays_inside_its_sentence(sentence, default_parser):
    assert [event.text.lower() for event in events_of(sentence)] == [sentence[:-1].lower()]


def test_a_quoted_clause_stands_in_a_question_as_it_is():
    [phrasing] = phrase_events(["“the project that you have highlighted”"])
    assert (phrasing.form, phrasing.event) == ("quoted", "the project that you have highlighted")


def test_ranges_hold_the_shared_subject_and_not_the_connective(default_parser):
    sentence = "🙂 The team lost the final but kept its coach."
    second = events_of(sentence)[1]
    assert [sentence[a:b] for a, b in second.ranges][-1] == "kept its coach"
    assert sentence[slice(*second.ranges[0])].endswith("The team")
    assert sentence[slice(*second.predicate)] == "kept"


def test_ranges_are_in_the_sentence_as_it_was_given():
    sentence = "Mr President, anti- inflammatory drugs [5] help."
    (event,) = events_of(sentence)
    assert sentence[slice(*event.predicate)] == "help"
    assert [sentence[a:b] for a, b in event.ranges] == ["anti- inflammatory drugs [5] help"]


def test_the_predicate_is_the_verb_with_the_meaning():
    sentence = "We are going to have to leave."
    assert [sentence[slice(*event.predicate)] for event in events_of(sentence)] == ["leave"]


@pytest.mark.parametrize(
    ("sentence", "facts"),
    [
        ("She left because he had lied.", [(0, True), (1, True)]),
        (
            "Prices have risen and they will fall.",
            [(0, True), (0, True)],
        ),
        ("Play ended and fans left.", [(0, True), (0, True)]),
        ("Cats eat fish.", [(0, False)]),
        ("The river is rising.", [(0, True)]),
        ("He often walked home.", [(0, False)]),
        ("He did not come.", [(0, False)]),
        ("The room was cold.", [(0, False)]),
        ("It may rain.", [(0, False)]),
        ("A great day.", [(0, False)]),
    ],
)
def test_an_event_has_its_depth_and_whether_it_happens_at_one_time(sentence, facts):
    assert [(e.depth, e.episodic) for e in events_of(sentence)] == facts


def test_over_the_limit_the_central_events_stay_and_the_rest_are_counted():
    [found] = find_events([Pair(id="p", sentence1="It rained.", sentence2=BUSY)], limit=3)
    assert [event.id for event in found.events] == ["A1", "B1", "B2", "B3"]
    assert [BUSY[slice(*e.predicate)] for e in found.events[1:]] == ["opened", "took", "left"]
    assert found.left_out == (0, 2)


def test_given_events_are_all_kept_and_only_the_other_side_is_parsed():
    given_events = tuple(
        Event(id=f"B{n}", side=2, text="as {given}", ranges=((0, 2),), predicate=(0, 2))
        for n in (1, 2)
    )
    pair = Pair(id="p", sentence1="It rained.", sentence2=BUSY, events=given_events)
    [found] = find_events([pair], limit=1)
    assert found.events[0].text == "it rained"
    assert found.events[1:] == given_events
    assert found.left_out == (0, 0)


def test_a_limit_below_one_is_refused():
    with pytest.raises(DisqError, match="at least 1"):
        events_of(BUSY, limit=0)


PARTS = [
    *BUSY.split(),
    *[
        "who",
        "which",
        "to",
        "being",
        "having",
        "said",
        "n't",
        "'s",
        "(",
        ")",
        '"',
        "?",
        "-",
        "🙂",
        "\n",
    ],
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=25).map(" ".join))
@pytest.mark.slow
def test_any_text_has_an_event_whose_ranges_hold_its_predicate(sentence):
    events = events_of(sentence)
    assert 1 <= len(events) <= 4
    for event in events:
        assert event.text
        assert all(0 <= a < b <= len(sentence) for a, b in event.ranges)
        assert any(a <= event.predicate[0] and event.predicate[1] <= b for a, b in event.ranges)


@pytest.mark.parametrize(
    "forms",
    [
        "stop stopping stopped stops",
        "carry carrying carried carries",
        "agree agreeing agreed agrees",
        "undergo undergoing underwent undergoes",
        "reach reaching reached reaches",
        "have having had has",
        "grind grinding ground grinds",
        "offset offsetting offset offsets",
        "travel travelling travelled travels",
        "travel traveling traveled travels",
        "counsel counseling counseled counsels",
    ],
)
def test_verbs_are_inflected(forms):
    lemma, participle, past, present = forms.split()
    assert [inflected(lemma, participle, tag) for tag in ("VBD", "VBZ")] == [past, present]


@pytest.mark.slow
def test_events_cover_the_gold_verbs_of_qa_srl_and_stay_clauses(corpora):
    coverage = measure(read_sentences(corpora))
    assert fmean(coverage.verbs) >= 0.53
    assert fmean(coverage.arguments) >= 0.90
    assert fmean(coverage.lengths) < 0.60


def test_a_negation_with_no_auxiliary_is_spelled_out_and_a_gap_mark_dropped():
    assert (
        detokenise("We ca n't <*> tell , as they n't paying") == "We can't tell, as they not paying"
    )
