from dataclasses import replace

import pytest
from sklearn.metrics import roc_auc_score

import disq_core as disq
from disq_core.errors import DisqError
from disq_core.probes.relations import RELATIONS
from tests.judges import CONJUNCTION, REASON, RESULT, Scripted, knows, sensed

# Claims such as "2 reason 1", for: event 2 is the reason of event 1.
BARE = {
    "preamble": "{passage} {event1} {event2}",
    "question": "{b_side} {relation} {a_side}",
    "relations": {name: name for name in RELATIONS},
}
# For each sense: the event that is named first, the true relation, the false ones.
TABLE = {
    CONJUNCTION: "2 same-situation contrast denial reason result example",
    REASON: "2 reason contrast denial result example similar",
    "Contingency.Cause+Belief.Reason+Belief": "2 reason contrast denial result example similar",
    RESULT: "2 result contrast denial reason example similar",
    "Contingency.Cause+Belief.Result+Belief": "2 result contrast denial reason example similar",
    "Expansion.Instantiation.Arg2-as-instance": "2 example contrast denial reason result similar",
    "Expansion.Instantiation.Arg1-as-instance": "1 example contrast denial reason result similar",
    "Expansion.Level-of-detail.Arg2-as-detail": "2 detail contrast denial reason result similar",
    "Expansion.Level-of-detail.Arg1-as-detail": "1 detail contrast denial reason result similar",
    "Expansion.Equivalence": "2 similar contrast denial reason result example",
    "Expansion.Substitution.Arg2-as-subst": "2 alternative contrast denial reason result similar",
    "Expansion.Substitution.Arg1-as-subst": "1 alternative contrast denial reason result similar",
    "Comparison.Concession.Arg2-as-denier": "2 denial reason result example similar detail",
    "Comparison.Concession.Arg1-as-denier": "1 denial reason result example similar detail",
    "Comparison.Contrast": "2 contrast denial reason result example similar",
    "Temporal.Asynchronous.Precedence": "1 before after contrast denial result example",
    "Temporal.Asynchronous.Succession": "1 after before contrast denial reason example",
    "Temporal.Synchronous": "2 during before contrast denial result example",
}
TURNS = {"reason": "result", "before": "after", "example": "general", "denial": "denied"}
TURNS |= {"detail": "summary", "alternative": "replaced"}
CONVERSE = TURNS | {b: a for a, b in TURNS.items()}
EVERY_SENSE = [sensed(number, sense) for number, sense in enumerate(TABLE)]


def claims_of(sense):
    first, *relations = TABLE[sense].split()
    second = 3 - int(first)
    return [
        claim
        for r in relations
        for claim in (f"{first} {r} {second}", f"{second} {CONVERSE.get(r, r)} {first}")
    ]


def all_knowing(claim):
    sense = next(sense for sense in TABLE if f" {sense})" in claim.passage)
    return claim.question in claims_of(sense)[:2]


def probe(pairs, says, mass=None, **options):
    model = says if isinstance(says, Scripted) else Scripted(says, mass)
    return disq.probe(pairs, model, probe="true-false", **{"wording": BARE} | options)


def values(part, *names):
    return [part[name]["value"] for name in names]


@pytest.mark.parametrize("sense", TABLE)
def test_each_sense_is_asked_its_twelve_questions(sense):
    frame = probe([sensed(0, sense)], model := Scripted(lambda _: True)).to_frame()
    assert [claim.question for claim in model.claims] == claims_of(sense)
    assert list(frame.expected) == [True] * 2 + [False] * 10


def test_event_1_before_event_2_is_stored_as_after():
    frame = probe([sensed(0, "Temporal.Asynchronous.Precedence")], all_knowing).to_frame()
    assert list(frame.loc[0, ["source", "relation", "target"]]) == ["A1", "after", "B1"]


@pytest.mark.parametrize(
    ("says", "expected", "warning"),
    [
        (lambda _: True, [0, 1, 0, 1, 1, 0.5], "says yes to every question"),
        (lambda _: False, [0, 0, 1, 1, 0, 0.5], "says no to every question"),
        (all_knowing, [1, 1, 1, 1, 1 / 6, 1], None),
    ],
)
def test_always_yes_always_no_and_all_knowing_score_0_0_and_1(says, expected, warning):
    summary = probe(EVERY_SENSE, says).summary()
    names = ("score", "targeted", "counterfactual", "consistency", "yes_rate", "auc")
    assert values(summary["overall"], *names) == pytest.approx(expected)
    assert summary["mean_over_senses"]["value"] == expected[0]
    assert len(summary["by_sense"]) == 11
    assert [warning in said for said in summary["warnings"]] == [True] * bool(warning)


def test_the_score_of_a_case_worked_by_hand():
    yes = {
        REASON: {"2 reason 1": 0.9, "1 result 2": 0.7, "2 contrast 1": 0.8},
        RESULT: {"2 result 1": 0.6, "2 similar 1": 0.95, "1 similar 2": 0.55},
    }
    pairs = [
        sensed(0, REASON, meta={"relation_type": "Explicit"}),
        sensed(1, RESULT, meta={"relation_type": "Implicit"}),
        sensed(2, "Contingency.Purpose.Arg2-as-goal"),
        sensed(3, None),
    ]
    results = probe(
        pairs, lambda c: yes[REASON if REASON in c.passage else RESULT].get(c.question, 0.2)
    )
    summary, frame = results.summary(), results.to_frame().dropna(subset="expected")
    # 3 of 4 true claims are accepted, 17 of 20 false ones rejected, and 10 of 12 converses agree.
    factors = [3 / 4, 17 / 20, 10 / 12]
    assert values(summary["overall"], "targeted", "counterfactual", "consistency") == factors
    assert values(summary["overall"], "score", "yes_rate") == pytest.approx([17 / 32, 6 / 24])
    reason, result = 1 * 0.9 * 5 / 6, 0.5 * 0.8 * 5 / 6
    for parts, names in (("by_sense", ["Reason", "Result"]), ("by_type", ["explicit", "implicit"])):
        scores = {name: part["score"]["value"] for name, part in summary[parts].items()}
        assert scores == pytest.approx(dict(zip(names, [reason, result], strict=True)))
    assert summary["mean_over_senses"]["value"] == pytest.approx((reason + result) / 2)
    assert summary["mean_over_senses"]["low"] is None
    auc = roc_auc_score(frame.expected.astype(bool), frame.strength)
    assert summary["overall"]["auc"]["value"] == pytest.approx(auc)
    assert summary["left_out"] == {"Contingency.Purpose.Arg2-as-goal": 1, "(no sense)": 1}


def test_a_text_blind_model_scores_its_baseline_on_ted(corpora):
    never_false = ("same-situation", "alternative", "replaced", "during")
    pairs = disq.read_pairs(corpora / "disq/dataset_TED.json")
    summary = probe(pairs, lambda claim: claim.question.split()[1] in never_false).summary()
    assert (summary["overall"]["pairs"], summary["overall"]["event_pairs"]) == (448, 698)
    assert values(summary["overall"], "score", "text_blind") == pytest.approx([301 / 698] * 2)
    assert list(summary["by_type"]) == ["explicit", "implicit"]


def test_warnings_name_a_score_below_the_baseline_and_little_probability():
    below, faint = probe(EVERY_SENSE, lambda c: "denial" in c.question, 0.01).summary()["warnings"]
    assert "without reading the text" in below and "almost no probability" in faint


def test_paraphrases_report_their_spread_and_leave_the_main_score_alone():
    pairs = [sensed(0, REASON), sensed(1, RESULT)]
    results = probe(pairs, lambda c: knows(c.passage + c.question), wording={}, paraphrases=True)
    summary = results.summary()
    assert [score["value"] for score in summary["paraphrases"]["scores"]] == [1, 0, 0]
    assert summary["paraphrases"]["standard_deviation"] == pytest.approx((1 / 3) ** 0.5)
    assert summary["overall"]["score"]["value"] == 1
    assert results.to_frame().question.nunique() > 2 * 12


def test_the_connective_and_the_neighbours_are_shown_only_when_asked_for():
    middle = sensed(0, REASON, doc="d", meta={"Conn": "because"})
    pairs = [
        middle,
        replace(middle, id="1", sentence1="Clouds came", sentence2=middle.sentence1, sense=None),
        replace(
            middle, id="2", sentence1=middle.sentence2, sentence2="Elsewhere.", doc="e", sense=None
        ),
    ]

    def passage(**options):
        probe(pairs, model := Scripted(lambda _: True), **options)
        return model.claims[0].passage

    plain = f"{middle.sentence1} {middle.sentence2}"
    assert passage() == plain
    assert passage(context=2) == f"Clouds came. {plain}"
    assert passage(connective=True) == f"{plain} The two parts are joined by “because”."
    for option in ("connective", "context"):
        with pytest.raises(DisqError, match="No pair here has"):
            probe([sensed(0, REASON)], all_knowing, **{option: 1})


@pytest.mark.parametrize(
    ("wording", "complaint"),
    [
        ({"question": "Is {a} so?"}, "must hold {relation}"),
        ({"question": "{a} {relation} {c}"}, "holds {c}"),
        ({"preamble": "Read this."}, "must hold {passage}"),
        ({"relations": {"cause": "why"}}, "'cause' is not a relation"),
        ({"reason": "Why {event}?"}, "not part of the true/false probe's wording"),
        ({"paraphrases": ["again"]}, "list of tables"),
    ],
)
def test_a_wording_that_cannot_work_is_refused_by_its_fault(wording, complaint):
    with pytest.raises(DisqError) as error:
        probe(EVERY_SENSE, all_knowing, wording=wording)
    assert complaint in str(error.value)


def test_the_whole_matrix_raises_the_same_three_flags():
    def says(claim):
        main = '"rain fell"' in claim.question and '"play ended"' in claim.question
        read = main and "Rain fell and wind rose. Play ended" in claim.passage
        if claim.question.startswith('"fans left" contrast "wind'):
            return True
        return read and claim.question.split('"')[2].strip() in ("reason", "result")

    wording = {"question": '"{b}" {relation} "{a}"', "relations": BARE["relations"]}
    (result,) = probe([sensed(0, None)], says, wording=wording, whole_matrix=True)
    assert len(result.to_frame()) == 4 * 16 * 2
    flags = result.flags().set_index(["source", "relation", "target"]).iloc[:, -3:]
    both_ways = {(a, r, b) for a, b in (("A1", "B1"), ("B1", "A1")) for r in ("reason", "result")}
    assert {link: tuple(own) for link, own in flags.iterrows()} == {
        ("A2", "contrast", "B2"): (False, False, True)
    } | dict.fromkeys(both_ways, (True, True, False))
