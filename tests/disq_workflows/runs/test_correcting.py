"""Corrections, in any order and from any version, lose no edit."""

import tempfile
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from db import datasets, jobs, results, runs
from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.corrections import EventEdit, corrected_pair, edit_of
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.models.contract import ModelInfo
from disq_core.probes.spec import RunSpec
from disq_workflows.access import local_owner
from disq_workflows.datasets import (
    dataset_material,
    dataset_pairs,
    find_dataset,
    fix_split,
    import_corpus,
    list_datasets,
    newest_version,
    plan_split,
    remove_dataset,
)
from disq_workflows.jobs.queue import cancel_run, delete_run, resume_run, start_once, start_run
from disq_workflows.jobs.runner import Lease, work_on
from disq_workflows.opening import open_database
from disq_workflows.runs.browsing import probed_pair
from disq_workflows.runs.correcting import begin_correction, correct_events
from disq_workflows.runs.listing import find_run, list_runs
from disq_workflows.runs.own_pairs import matrix_run, probe_typed, request_matrix
from disq_workflows.studies.picks import delete_dataset
from tests.judges import REASON, Scripted, sensed

REQUEST = RunSpec(model="judge", probe="true-false")
JUDGE = Scripted(bool)
JUDGE.info = ModelInfo(name="judge", family="causal", revision="0", dtype="float32", device="cpu")


def imported(owner, count, name="X"):
    """Its first pair is an article's, whose split can be changed."""
    article = Article(id="a", sentences=("One came. Two went.", "Three stayed."))
    first = sensed("a-1", None, doc="a", events=(), salient=())
    first = replace(first, sentence1=article.sentences[0], sentence2=article.sentences[1])
    pairs = (first, *(sensed(f"p{n}", REASON) for n in range(1, count)))
    return import_corpus(owner, name, Corpus(format="jsonl", pairs=pairs, articles=(article,)))


def work(owner, cancel_at=None):
    """On all that is queued; with `cancel_at`, a run is cancelled once it has done that many."""

    def step():
        if cancel_at is not None and find_run(owner, run_id).done >= cancel_at:
            cancel_run(owner, run)

    while True:
        with owner.write() as connection:
            if (run_id := jobs.claim(connection, "test")) is None:
                return
        run = find_run(owner, run_id)
        with Lease(owner.database, run_id, "test").held(if_stopped="cancelled") as lease:
            work_on(lease, run, JUDGE, polite=False, on_step=step)


def reword(owner, run, position, text):
    plan = begin_correction(owner, run, position)
    first, *rest = (edit_of(plan.pair, event) for event in plan.events)
    return correct_events(owner, run, position, [replace(first, text=text), *rest], plan.events)


def firsts(owner, dataset):
    pairs = dataset_pairs(owner, find_dataset(owner, dataset))
    return {pair.id: pair.events[0].text for pair in pairs if pair.events}


def test_a_correction_from_an_older_version_builds_on_the_newest(owner):
    run = start_run(owner, imported(owner, 4), REQUEST)
    work(owner)
    reword(owner, run, 1, "the rain fell")
    with pytest.raises(DisqError, match="X@2 has corrected this pair's events since"):
        correct_events(
            owner, run, 1, [EventEdit(side=1, text="rain"), EventEdit(side=2, text="fans")]
        )
    plan = begin_correction(owner, run, 2)
    made, dropped = plan.consequences([edit_of(plan.pair, event) for event in plan.events[1:]])
    assert "X@3 from X@2" in made and "drops 1 salient pair" in dropped
    third = reword(owner, run, 2, "some rain fell")
    work(owner)
    third = find_run(owner, third.id)
    assert (third.dataset, third.state, third.done, third.questions) == ("X@3", "done", 4, 36)
    assert list(firsts(owner, "X@3").values()) == ["the rain fell", "some rain fell", "rain fell"]
    assert "the rain fell" in probed_pair(owner, third, 1).answers[0].question


def test_a_cancelled_run_stays_as_far_as_it_was(owner):
    run = start_run(owner, imported(owner, 24), REQUEST)
    work(owner, cancel_at=7)
    again = reword(owner, run, 3, "the rain fell")
    work(owner)
    again = find_run(owner, again.id)
    assert (again.state, again.done, again.size) == ("cancelled", 7, 24)
    assert "the rain fell" in probed_pair(owner, again, 3).answers[0].question
    resume_run(owner, again)
    work(owner)
    assert find_run(owner, again.id).done == 24


def test_typed_pairs_keep_their_corrections_and_are_typed_once(owner):
    start_run(owner, imported(owner, 2), REQUEST)
    work(owner)

    def typed(second):
        found = probe_typed(owner, "Rain fell.", second, ["judge"], probe="true-false")
        work(owner)
        return found

    first = typed("Play ended.")
    reword(owner, first.run, 0, "the rain fell")
    second = typed("Fans left.")
    assert reword(owner, second.run, 1, "some rain fell").dataset == "Typed pairs@3"
    assert list(firsts(owner, "Typed pairs@3").values()) == ["the rain fell", "some rain fell"]
    assert typed("Play ended.")[1:] == ("typed-1", False)
    with pytest.raises(DisqError, match="neither a folder nor"):
        probe_typed(owner, "It rained.", "We left.", ["no such model"])
    assert find_dataset(owner, "Typed pairs@3").size == 2 and len(list_runs(owner)) == 4


def test_a_second_press_starts_nothing(owner):
    dataset = imported(owner, 2)
    assert "Run 1 of judge is queued" in start_once(owner, dataset, REQUEST)
    assert "Run 1 of judge had begun" in start_once(owner, dataset, REQUEST)
    work(owner)
    assert "Run 1 has done just this" in start_once(owner, dataset, REQUEST)
    assert len(list_runs(owner)) == 1


def test_a_split_builds_on_the_newest_and_asks_for_the_half_that_answers(owner):
    texts = [Article(id=name, sentences=("A b. C d.", "E f. G h.", "I j.")) for name in "ab"]
    asked = AnchorQuestion(id="q", article="a", text="Why?", anchor=1, answers=(2, 3))
    first = import_corpus(owner, "X", Corpus(format="dcqa", articles=texts, questions=(asked,)))
    cut = "A b.\nC d.\nE f.\nG h.\nI j."
    fix_split(owner, first, "b", cut)
    with pytest.raises(DisqError, match=r"answer of q is cut in parts.* 3, 4 with"):
        fix_split(owner, first, "a", cut)
    joined = plan_split(owner, first, "a", "A b. C d. E f. G h.\nI j.")
    assert joined.changes({})[0] == "q becomes faulty: the answer (1) is not after the anchor (1)."
    third = dataset_material(owner, fix_split(owner, first, "a", cut, {"q": [3]}))
    assert [len(article.sentences) for article in third.articles] == [5, 5]
    assert third.questions[0].answers == (3, 5)
    with pytest.raises(DisqError, match="X@3 has split a anew since"):
        fix_split(owner, first, "a", "A b.\nC d. E f. G h.\nI j.")


class Workbench(RuleBasedStateMachine):
    """`edits` has, by version, the rewordings and the number of sentences that it must have."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.owner = local_owner(open_database(f"{self.folder.name}/disq.db"))
        self.edits, self.count = {}, 0

    def teardown(self):
        self.owner.database.engine.dispose()
        self.folder.cleanup()

    def any_of(self, data, options):
        return data.draw(st.sampled_from(options))

    def begun(self):
        return [run for run in list_runs(self.owner) if run.done > 1]

    @initialize()
    def begin(self):
        self.import_one()
        start_run(self.owner, list_datasets(self.owner)[0], REQUEST)
        work(self.owner, 3)

    @precondition(lambda self: len(list_datasets(self.owner)) < 2)
    @rule()
    def import_one(self):
        self.count += 1
        self.edits[imported(self.owner, 6, f"X{self.count}").id] = ({}, 2)

    @precondition(lambda self: list_datasets(self.owner))
    @rule(data=st.data(), limit=st.sampled_from([None, 4]), stop=st.sampled_from([None, 3]))
    def start(self, data, limit, stop):
        dataset = self.any_of(data, list_datasets(self.owner))
        start_run(self.owner, dataset, REQUEST.changed(limit=limit))
        work(self.owner, stop)

    @precondition(begun)
    @rule(data=st.data(), at_once=st.booleans())
    def correct(self, data, at_once):
        run = self.any_of(data, self.begun())
        with self.owner.read() as connection:
            done = results.finished(connection, run.id)
        own = {n: probed_pair(self.owner, run, n).pair.id for n in done}
        if not (given := [n for n, name in own.items() if name.startswith("p")]):
            return
        position, self.count = self.any_of(data, given), self.count + 1
        base, text = begin_correction(self.owner, run, position).base, f"rain fell {self.count}"
        new, (words, sentences) = reword(self.owner, run, position, text), self.edits[base.id]
        self.edits[new.dataset_id] = (words | {own[position]: text}, sentences)
        if at_once:
            work(self.owner)
            new = find_run(self.owner, new.id)
            with self.owner.read() as connection:
                found = {one.pair.id: one for one in results.read(connection, new)}
            assert text in found[own[position]].answers[0].question
            assert new.done >= run.done - 1

    @precondition(lambda self: list_datasets(self.owner))
    @rule(data=st.data())
    def split(self, data):
        dataset = self.any_of(data, list_datasets(self.owner))
        words, sentences = self.edits[newest_version(self.owner, dataset).id]
        text = "One came." + " \n"[sentences == 2] + "Two went.\nThree stayed."
        with suppress(DisqError):
            self.edits[fix_split(self.owner, dataset, "a", text).id] = (words, 5 - sentences)

    @precondition(lambda self: list_runs(self.owner))
    @rule(data=st.data(), action=st.sampled_from([cancel_run, resume_run, resume_run, delete_run]))
    def act(self, data, action):
        with suppress(DisqError):
            action(self.owner, self.any_of(data, list_runs(self.owner)))
        work(self.owner)

    @precondition(lambda self: len(list_datasets(self.owner)) > 2)
    @rule(data=st.data())
    def delete(self, data):
        delete_dataset(self.owner, self.any_of(data, list_datasets(self.owner)))

    @invariant()
    def no_edit_is_lost(self):
        for dataset in list_datasets(self.owner):
            words, sentences = self.edits[dataset.id]
            assert words.items() <= firsts(self.owner, dataset.title).items()
            assert len(dataset_material(self.owner, dataset).articles[0].sentences) == sentences

    @invariant()
    def no_run_claims_what_it_lacks(self):
        with self.owner.read() as connection:
            for run in runs.find(connection):
                found = list(results.read(connection, run))
                pairs = list(datasets.read_pairs(connection, run.dataset_id))
                assert run.done == len(found) <= run.size <= len(pairs)
                assert run.questions == sum(len(one.answers) for one in found)
                assert run.state != "done" or run.done == run.size
                assert run.size in (len(pairs), 4, 5)
                assert all(one.events == one.pair.events for one in found if one.pair.events)


TestWorkbench = pytest.mark.slow(Workbench.TestCase)
TestWorkbench.settings = settings(max_examples=8, stateful_step_count=14)


def test_a_correction_keeps_whole_matrices_and_a_run_under_way(owner):
    run = start_run(owner, imported(owner, 6), REQUEST)
    work(owner, cancel_at=3)
    for position in (1, 2):
        request_matrix(owner, run, position)
    work(owner)
    resume_run(owner, run)
    again = reword(owner, run, 1, "the rain fell")
    assert [matrix_run(owner, again, position).done for position in (1, 2)] == [0, 1]
    work(owner)
    assert (find_run(owner, again.id).done, matrix_run(owner, again, 1).done) == (6, 1)


def test_a_split_that_a_correction_overtakes_is_refused(owner, monkeypatch):
    run = start_run(owner, first := imported(owner, 3), REQUEST)
    work(owner)
    waiting = [lambda: reword(owner, run, 1, "the rain fell")]
    monkeypatch.setattr(owner.database, "let_others_write", lambda: waiting and waiting.pop()())
    with pytest.raises(DisqError, match="corrected meanwhile"):
        fix_split(owner, first, "a", "One came.\nTwo went.\nThree stayed.")


def test_a_deleted_events_claims_go_to_no_other():
    pair = sensed("p", REASON)
    edits = [EventEdit(side=1, text="wind rose in the rain", predicate="rose")]
    edits += [edit_of(pair, event) for event in pair.events[2:]]
    assert corrected_pair(pair, pair.events, edits).salient == ()


def test_a_bare_name_is_the_newest_version_and_no_number_is_given_twice(owner):
    def split(*lines):
        return fix_split(owner, find_dataset(owner, "art"), "a", "\n".join(lines)).title

    article = Article(id="a", sentences=("One. Two.", "Three."))
    pairs = (Pair(id="a-1", sentence1="One. Two.", sentence2="Three.", doc="a"),)
    first = import_corpus(owner, "art", Corpus(format="text", articles=(article,), pairs=pairs))
    run = start_run(owner, first, RunSpec(model="m"))
    assert (first.title, run.warnings) == ("art", [])
    assert split("One.", "Two.", "Three.") == "art@2"
    assert [find_dataset(owner, name).size for name in ("art", "art@1", "art@2")] == [2, 1, 2]
    older = "Run 1 is on art@1, an older version: the newest is art@2."
    assert find_run(owner, run.id).warnings == [older]
    remove_dataset(owner, find_dataset(owner, "art").id)
    assert split("One.", "Two. Three.") == "art@3"
