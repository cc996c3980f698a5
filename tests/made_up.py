"""Made-up answers, items and raters, small enough to work figures out by hand."""

import json
import math

from db import jobs, results, runs
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.pair import Event, Pair
from disq_core.files.source import SourceFile
from disq_core.notebook.results import Results
from disq_core.probes.answers import Answer, Control, ProbedPair
from disq_core.probes.registry import PROBES
from disq_core.probes.spec import RunSpec
from disq_core.studies.spec import StudySpec
from disq_workflows.access import sign_in
from disq_workflows.datasets import import_corpus
from disq_workflows.jobs.probing import plan_probing
from disq_workflows.jobs.queue import create_run
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.listing import find_run
from disq_workflows.studies import rating
from disq_workflows.studies.raters import invite
from disq_workflows.studies.setup import open_study, prepare_sample, with_checks

EVENTS = tuple(
    Event(id=name, side=side, text=text, ranges=(span,), predicate=predicate)
    for name, side, text, span, predicate in (
        ("A1", 1, "rain fell", (0, 9), (5, 9)),
        ("A2", 1, "wind rose", (14, 23), (19, 23)),
        ("B1", 2, "play ended", (0, 10), (5, 10)),
        ("B2", 2, "fans left", (15, 24), (20, 24)),
    )
)
LABELS = {"C": "Correct", "I": "Incorrect", "N": "Non-contextual", "B": "Broken"}


def pair(name="p", **fields):
    texts = {"sentence1": "Rain fell and wind rose.", "sentence2": "Play ended and fans left."}
    return Pair(id=str(name), **texts | fields)


def answer(source, relation, target, strength=0.9, controls=(), in_text=True):
    event = next((e for e in EVENTS if e.id == target), None)
    start, end = event.ranges[0] if event else (10, 14)
    return Answer(
        source=source,
        relation=relation,
        target=target,
        question=f"What is the {relation} of {source}?",
        text=event.text if event else "and",
        start=start if in_text else None,
        end=end if in_text else None,
        strength=strength,
        logit=math.log(strength / (1 - strength)),
        controls=tuple(
            Control(sentence=f"Unrelated {n}.", logit=c) for n, c in enumerate(controls)
        ),
    )


def probed(*answers, name="p", **fields):
    return ProbedPair(pair=pair(name, **fields), events=EVENTS, answers=answers)


def read_as(top, name, sense, **fields):
    """A pair with one link, whose relation the model therefore reads."""
    asked = ("reason", "result", "contrast")
    answers = (answer("A1", own, "B1", 0.9 if own == top else 0.1) for own in asked)
    return probed(*answers, name=name, sense=sense, **fields)


def store_runs(owner, by_model, name="made up", relations=None, **importing):
    """`by_model` has each model's probed pairs, all on the same pairs."""
    pairs = tuple(one.pair for one in next(iter(by_model.values())))
    dataset, ids = import_corpus(owner, name, Corpus(format="jsonl", pairs=pairs), **importing), []
    with owner.write() as connection:
        for model, probed_pairs in by_model.items():
            spec = RunSpec(model=model, relations=(relations or {}).get(model, "all"))
            ids.append(create_run(connection, plan_probing(dataset, spec)))
            tally = PROBES["open"].tallier(spec, tuple)
            made = {"revision": f"{model}-rev", "dtype": "float32", "device": "cpu"}
            runs.change(connection, ids[-1], provenance=made | {"parser": "none", "version": "0"})
            found = {n: (one, tally(one)) for n, one in enumerate(probed_pairs)}
            results.add(connection, ids[-1], found)
            jobs.take(connection, ids[-1], "test")
            jobs.hold(connection, ids[-1], "test", state=runs.DONE)
    return [find_run(owner, run_id) for run_id in ids]


def results_of(pairs):
    """As Python gives them."""
    spec = RunSpec(model="m")
    return Results(spec, PROBES["open"].tallier(spec, tuple), pairs)


def run_summary(owner, run, threshold=0.5):
    return run_figures(owner, [run], threshold).summary(run.short_model)


def items_file(count, word="Question", label=""):
    rows = (
        f"{word}{n},Rain fell {n}.,Play ended.,{word} {n}?,Play ended,{label},x{n}"
        for n in range(count)
    )
    header = "id,sentence1,sentence2,question,answer,label,own column\n"
    return SourceFile("items.csv", (header + "\n".join(rows)).encode())


def study_of(owner, source, name="study", kind="label", checks=None, **settings):
    request = StudySpec(kind=kind, **source, **settings)
    if checks:
        request = with_checks(owner, request, items_file(sum(checks), "Check", "Correct"), *checks)
    return open_study(owner, name, request, prepare_sample(owner, request))


def label_study(owner, items, **options):
    """`checks` is (qualification items, attention items); their gold is Correct."""
    return study_of(owner, {"file": items_file(items)}, **options)


def dcqa_rows(text):
    return [row for entry in json.loads(text) for row in entry["Article"][0]["qas"]]


class Rater:
    def __init__(self, owner, study, name):
        self.pseudonym, self.path = invite(owner, study, name)
        self.user, self.study = sign_in(owner.database, self.path.rpartition("/")[2]), study

    def screen(self):
        return rating.current_screen(self.user, self.study.id)

    def send(self, value, screen=None):
        value = {"label": LABELS[value]} if isinstance(value, str) else value
        return rating.respond(self.user, self.study.id, (screen or self.screen()).ticket, value)

    def label(self, letters):
        return [self.send(letter) for letter in letters][-1]

    def finish(self, choose=lambda shown: "C"):
        """The questions seen on the way."""
        seen, screen = [], self.screen()
        while screen.ticket:
            seen.append(screen.shown["question"])
            screen = self.send(choose(screen.shown), screen)
        return seen
