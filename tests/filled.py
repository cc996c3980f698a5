"""Fills a database with every kind of record. All texts and responses are made up.

Every text that a user can supply holds `ODD`, which Markdown, HTML, LaTeX or `str.format` would
change.
"""

from dataclasses import replace
from types import SimpleNamespace

from db import jobs
from db.runs import TRAINING
from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.pair import Pair
from disq_core.dcqa.finder.recipe import Recipe
from disq_core.files.source import SourceFile
from disq_core.models.contract import ModelInfo, Picked
from disq_core.probes.answers import Control, ProbedPair
from disq_core.probes.spec import RunSpec
from disq_workflows.access import coauthor_path
from disq_workflows.datasets import find_dataset, fix_split, import_corpus
from disq_workflows.jobs.contract import Plan
from disq_workflows.jobs.finder import FinderSpec
from disq_workflows.jobs.queue import create_run, start_run
from disq_workflows.jobs.runner import Lease, run_now, work_on
from disq_workflows.jobs.training import TrainingSpec
from disq_workflows.runs.browsing import probed_pair
from disq_workflows.runs.gold import set_gold
from disq_workflows.runs.own_pairs import matrix_run, probe_typed, request_matrix
from disq_workflows.runs.starring import star
from disq_workflows.studies import crowd, raters, rating, to_gold
from disq_workflows.studies.adjudication import adjudicate, disagreements
from disq_workflows.studies.judges import add_model_labels, prepare_judge
from disq_workflows.studies.reports import item_records
from disq_workflows.studies.setup import set_open
from tests.judges import Scripted
from tests.made_up import EVENTS, Rater, answer, store_runs, study_of

ODD = "<b>x</b> $x$ *a* :smile: ![](x) {0}"
SENSES = ("Contingency.Cause.Reason", "Contingency.Cause.Result")


def odd(word):
    return f"{ODD} {word}"


def fill(owner):
    """Returns the path of a link whose rater has an item and a draft waiting."""
    runs = store_runs(owner, {odd("one"): _probed(0.9), odd("two"): _probed(0.3)}, odd("pairs"))
    star(owner, runs[0], 0, note=odd("note"))
    star(owner, runs[0], 0, "A1 → B1: result")
    set_gold(owner, runs[0], probed_pair(owner, runs[0], 0), ("A2", "B2"), "none")
    waiting = _label_study(owner, runs)
    _article_studies(owner)
    _other_runs(owner, find_dataset(owner, odd("pairs")))
    _own_labels(owner, runs)
    return waiting


def _own_labels(owner, runs):
    """With a follow-up, a rater who is a model, a judge of all the links, and a co-author."""
    source = {"runs": tuple(run.id for run in runs), "size": 2}
    scheme = {"labels": ("Fine [f]: it fits", "Off"), "follow_up": "Off: far, near"}
    study = study_of(owner, source, odd("own"), **scheme)
    Rater(owner, study, odd("g")).finish(lambda _: {"label": "Off", "follow_up": "far"})
    to_gold.mark_model(owner, raters.find_rater(owner, study, odd("g")), True)
    dataset, request, _ = prepare_judge(
        owner, study, everything=True, model=odd("five"), endpoint="http://127.0.0.1:9/v1"
    )
    judge = SimpleNamespace(
        info=ModelInfo(name=odd("five"), family="served", revision="0", dtype="", device=""),
        choose=lambda choices: [Picked(option=1) for _ in choices],
        writer=SimpleNamespace(take_usage=dict),
    )
    _work(owner, start_run(owner, dataset, request), judge)
    coauthor_path(owner, study.id)


def _other_runs(owner, pairs):
    """True/false runs 3 and 4, a whole matrix, a finder's run, a waiting pair and a training."""
    for name, says in (("three", lambda claim: "reason" in claim.question), ("four", bool)):
        judge = Scripted(says, mass=0.9)
        judge.info = ModelInfo(
            name=odd(name), family="causal", revision="0", dtype="float32", device="cpu"
        )
        run = start_run(owner, pairs, RunSpec(model=odd(name), probe="true-false"))
        _work(owner, run, judge)
    request_matrix(owner, run, 0)
    _work(owner, matrix_run(owner, run, 0), judge)
    questions = find_dataset(owner, odd("questions@2"))
    run_now(owner, questions, [FinderSpec(model="next-sentence")])
    probe_typed(owner, odd("typed."), "It rained.", [odd("one")])
    training = TrainingSpec(
        model=odd("base"),
        datasets=[odd("questions@2")],
        recipe=Recipe(base=odd("base")),
        folder=odd("folder"),
        validation=0.5,
        digests=["0", "0"],
    )
    plan = Plan(job=TRAINING, dataset_id=questions.id, spec=training, probe="training", size=1)
    with owner.write() as connection:
        create_run(connection, plan)


def _work(owner, run, judge):
    with owner.write() as connection:
        jobs.take(connection, run.id, "test")
    with Lease(owner.database, run.id, "test").held(if_stopped="cancelled") as lease:
        work_on(lease, run, judge, polite=False)


def _probed(strength):
    events = tuple(replace(event, text=odd(event.text)) for event in EVENTS)
    answers = (
        replace(answer("A1", "result", "B1"), controls=(Control(sentence=ODD, logit=9.0),) * 3),
        answer("B1", "reason", "A1"),
        answer("A1", "reason", "B1", strength),
        answer("A2", "after", None),
    )
    return [
        ProbedPair(
            pair=Pair(
                id=odd(n),
                sentence1=f"Rain fell and wind rose {ODD} {n}.",
                sentence2=f"Play ended and fans left 🚀 50% & a_b {ODD}.",
                sense=SENSES[n % 2],
                doc=odd(n % 2),
                meta={ODD: "=1+1"},
                events=events,
                salient=(("A1", "B1"),),
            ),
            events=events,
            answers=tuple(replace(a, question=odd(a.question), text=odd(a.text)) for a in answers),
        )
        for n in range(4)
    ]


def _label_study(owner, runs):
    source = {"runs": tuple(run.id for run in runs), "size": 6}
    texts = {"instructions": odd("read"), "consent": odd("agree"), "completion_code": odd("code")}
    study = study_of(owner, source, odd("label"), checks=(1, 1), attention_every=2, **texts)
    crew = [Rater(owner, study, odd(name)) for name in ("out", "gone", "failed", "a", "b")]
    for rater in crew:
        rating.give_consent(rater.user, study.id)
    out, gone, failed, first, second = crew
    out.label("CII")
    raters.exclude(owner, raters.find_rater(owner, study, out.pseudonym))
    gone.label("CC")
    raters.erase(owner, raters.find_rater(owner, study, gone.pseudonym))
    failed.label("I")
    first.finish(lambda _: {"label": "Correct", "note": odd("note")})
    rating.undo(second.user, study.id, second.label("CB").undo)
    screen = second.label("INIC")
    rating.save_draft(second.user, study.id, screen.ticket, {"note": odd("draft")})
    raters.leave_message(owner, raters.find_rater(owner, study, second.pseudonym), odd("message"))
    adjudicate(owner, study, disagreements(owner, study)[0].item_id, {"label": "Incorrect"})
    rows = "".join(f"{record['item']}\tCorrect\n" for record in item_records(owner, study))
    labels = SourceFile("labels.tsv", f"item\tlabel\n{rows}".encode())
    add_model_labels(owner, study, odd("judge"), labels)
    token = crowd.study_link(owner, study).rpartition("/")[2]
    crowd.join(owner.database, token, "Prolific", odd("worker"), None)
    return second.path


def _article_studies(owner):
    lines = [f"Line {n} {ODD}." for n in range(1, 5)]
    name = odd("article")
    questions = tuple(
        AnchorQuestion(id=odd(n), article=name, text=odd(f"why {n}?"), anchor=1, answers=(n,))
        for n in (2, 3)
    )
    article = Article(id=name, sentences=(*lines[:2], " ".join(lines[2:])))
    corpus = Corpus(format="dcqa", articles=(article,), questions=questions, notes=(odd("note"),))
    first = import_corpus(owner, odd("questions"), corpus)
    dataset = fix_split(owner, first, name, "\n".join(lines), {odd(3): [3]})
    asking = study_of(owner, {"dataset": dataset.title}, odd("ask"), "ask")
    for asker in ("a", "b"):
        rater = Rater(owner, asking, odd(asker))
        for n in (2, 3):
            rater.send({"question": odd(f"what does {asker} ask at {n}?"), "anchor": n - 1})
        rater.send({"reason": odd("reason")})
    set_open(owner, asking, False)
    alike = study_of(owner, {"study": asking.name}, odd("similarity"), "similarity")
    for judge, step in (("c", 2), ("d", 5)):
        rater = Rater(owner, alike, odd(judge))
        for _ in range(2):
            rater.send({"rating": step})
    answering = study_of(owner, {"dataset": dataset.title}, odd("answer"), "answer")
    for reader, pick in (("e", [2]), ("f", [2, 4])):
        rater = Rater(owner, answering, odd(reader))
        rater.finish(lambda _, pick=pick: {"sentences": pick})
        rating.lock_answers(rater.user, answering.id)
        rater.finish(lambda _: {"review": "both"})
