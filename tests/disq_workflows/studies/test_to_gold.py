"""Gold that is set by hand or comes from a study, on runs small enough to count."""

import io
import json
from dataclasses import replace

import pytest
from sqlalchemy import select, update

from db.schema import items
from disq_core.corpus.cells import OWNER, GoldCell, gold_cells
from disq_core.corpus.corpus import Corpus, ReadOptions
from disq_core.corpus.corrections import corrected_pair, edit_of
from disq_core.corpus.importing import read_corpus
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.probes.open import probe as open_probe
from disq_core.probes.spec import RunSpec
from disq_core.results.leaderboard import Leaderboard
from disq_core.studies.spec import StudySpec
from disq_workflows.access import AccessError, coauthor_path, sign_in
from disq_workflows.datasets import dataset_pairs, find_dataset, import_corpus, list_datasets
from disq_workflows.exports import export_dataset
from disq_workflows.jobs.queue import delete_run
from disq_workflows.jobs.runner import run_now
from disq_workflows.runs.browsing import probed_pair
from disq_workflows.runs.correcting import correct_events
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.gold import set_gold, undo_gold
from disq_workflows.runs.listing import runs_verdict
from disq_workflows.studies import raters, to_gold
from disq_workflows.studies.adjudication import adjudicate, disagreements
from disq_workflows.studies.reports import item_records, label_studies
from disq_workflows.studies.setup import prepare_sample
from disq_workflows.studies.to_gold import make_gold, study_gold
from tests.made_up import EVENTS, Rater, answer, label_study, pair, probed, store_runs, study_of

LINKS = {
    "seen": [("A1", "result", "B1"), ("A2", "after", "B2")],
    # The first link of the other run asked the other way round, its second, and two of its own.
    "new": [
        ("B1", "reason", "A1"),
        ("A2", "after", "B2"),
        ("A1", "after", "B1"),
        ("A2", "result", "B1"),
    ],
}


@pytest.fixture
def runs(owner):
    by_model = {
        model: [probed(*(answer(*link) for link in links))] for model, links in LINKS.items()
    }
    return store_runs(owner, by_model)


def labelled(owner, run, name="pilot", raters=1, **options):
    study = study_of(owner, {"runs": (run.id,)}, name, raters=raters, foils=0, **options)
    rater = Rater(owner, study, "first")
    rater.finish(lambda shown: "C" if "result" in shown["question"] else "N")
    return study, rater


def scores(owner, run):
    """Precision with its links, recall, and the unjudged share."""
    figures = run_figures(owner, [run]).summary(run.short_model).figures
    precision = figures["link_precision"]
    return (
        precision.value,
        precision.n,
        figures["link_recall"].value,
        figures["unjudged_links"].value,
    )


def mark(owner, run, place, relation):
    set_gold(owner, run, probed_pair(owner, run, 0), place, relation)


def test_a_study_scores_a_run_that_it_never_saw_and_leaves_the_rest_unjudged(owner, runs):
    seen, new = runs
    assert scores(owner, new) == (None, 0, None, None)
    study, _ = labelled(owner, seen)
    for _ in range(2):
        make_gold(owner, study)
        assert scores(owner, seen) == (1 / 2, 2, 1, 0)
        assert scores(owner, new) == (1 / 2, 2, 1, 1 / 2)
    make_gold(owner, study, withdraw=True)
    assert scores(owner, new) == (None, 0, None, None)


def test_a_study_of_the_unjudged_links_completes_the_gold(owner, runs):
    seen, new = runs
    make_gold(owner, labelled(owner, seen)[0])
    rest, _ = labelled(owner, new, "rest", unjudged=True)
    assert sorted(item["item"] for item in item_records(owner, rest)) == [
        "p/A1/after/1",
        "p/A2/result/1",
    ]
    assert label_studies(owner, [new]) == []
    make_gold(owner, rest)
    # It has the "result" of A1 → B1 and of A2 → B1, and the other run lacks the second.
    assert (scores(owner, new), scores(owner, seen)) == ((2 / 4, 4, 1, 0), (1 / 2, 2, 1 / 2, 0))
    with pytest.raises(DisqError, match="judges every link"):
        labelled(owner, new, "more", unjudged=True)


def test_an_item_that_holds_no_cell_is_placed_by_its_run(owner, runs):
    study, _ = labelled(owner, runs[0])
    with owner.write() as connection:
        for number, hidden in connection.execute(select(items.c.id, items.c.hidden)).all():
            del hidden["cell"]
            connection.execute(update(items).filter_by(id=number).values(hidden=hidden))
    make_gold(owner, study)
    assert scores(owner, runs[0]) == (1 / 2, 2, 1, 0)


def test_gold_that_is_set_while_a_model_is_at_the_pair_counts(owner, runs, monkeypatch, served):
    def answered(pairs, *_, **__):
        mark(owner, runs[0], ("A1", "B1"), "result")
        return [replace(probed(answer("A1", "result", "B1")), pair=pair) for pair in pairs]

    monkeypatch.setattr(open_probe, "probe_pairs", answered)
    spec = RunSpec(model="reader", endpoint=served.url, controls=False)
    (late,) = run_now(owner, find_dataset(owner, "made up"), [spec])
    assert scores(owner, late) == (1, 1, 1, 0)


def test_the_owner_overrules_a_study_and_can_undo_it_with_no_new_version(owner, runs):
    seen, new = runs
    study, _ = labelled(owner, seen)
    mark(owner, new, ("A1", "B1"), "after")
    make_gold(owner, study)
    # In that cell "after" is now right and "result" wrong.
    assert scores(owner, new) == (1 / 3, 3, 1, 1 / 4)
    mark(owner, new, ("A1", "B2"), "contrast")
    mark(owner, new, ("A2", "B1"), "none")
    mark(owner, new, ("A2", "B1"), "none")
    assert scores(owner, new) == (1 / 4, 4, 1, 0)
    mark(owner, new, ("A1", "B1"), None)
    assert scores(owner, new) == (1 / 3, 3, 1, 1 / 4)
    marked = probed_pair(owner, new, 0).pair
    for expected in [
        (1 / 4, 4, 1, 0),
        (1 / 3, 3, 1, 1 / 4),
        (1 / 3, 3, 1, 1 / 4),
        (1 / 2, 2, 1, 1 / 2),
    ]:
        undo_gold(owner, new, marked)
        assert scores(owner, new) == expected
    assert len(list_datasets(owner)) == 1


def test_a_models_label_does_not_overrule_a_persons(owner, runs):
    make_gold(owner, labelled(owner, runs[0])[0])
    later = study_of(owner, {"runs": (runs[0].id,)}, "later", raters=1, foils=0)
    (model := Rater(owner, later, "model")).finish(lambda _: "I")
    to_gold.mark_model(owner, raters.find_rater(owner, later, model.pseudonym), True)
    make_gold(owner, later)
    assert scores(owner, runs[0]) == (1 / 2, 2, 1, 0)


def test_gold_goes_to_its_sentences_when_a_later_version_numbers_them_anew(owner):
    texts = {"1": "Rain fell and wind rose!", "2": "Rain fell and wind rose?"}
    links = {"1": answer("A1", "result", "B1"), "2": answer("A1", "after", "B1")}
    (run,) = store_runs(owner, {"m": [probed(links[n], name=n, sentence1=texts[n]) for n in texts]})
    study, _ = labelled(owner, run)
    renumbered = Corpus(format="jsonl", pairs=(pair("1", sentence1=texts["2"]),))
    newest = import_corpus(owner, "made up", renumbered, new_version=True)
    make_gold(owner, study)
    assert scores(owner, run) == (1 / 2, 2, 1, 0) and study_gold(owner, study).is_current
    assert [cell.text for cell in gold_cells(dataset_pairs(owner, newest)[0])] == ["not after"]
    make_gold(owner, study, withdraw=True)
    assert scores(owner, run) == (None, 0, None, None)


def test_a_verdict_counts_judged_links_and_names_what_is_unjudged(owner, runs):
    make_gold(owner, labelled(owner, runs[0])[0])
    figures = run_figures(owner, runs)
    assert figures.leader.name == "symmetric_uncontradicted"
    sentence = runs_verdict(Leaderboard(figures, by="link_precision"), runs).sentence
    assert "2 judged links" in sentence and "does not judge 50% of the links of new" in sentence


def test_no_foil_is_a_link_that_was_asked_the_other_way_round(owner):
    links = (answer("A1", "result", "B1"), answer("B2", "reason", "A1"))
    (run,) = store_runs(owner, {"m": [probed(*links)]})
    items = prepare_sample(owner, StudySpec(kind="label", runs=(run.id,), foils=0.5)).items
    assert [item.hidden["foil"]["target"] for item in items if item.is_foil] == ["A2"]


def test_the_owner_can_give_a_cell_a_second_relation(owner, runs):
    new, cell = runs[1], ("A1", "B1")
    mark(owner, new, cell, "none")
    set_gold(owner, new, probed_pair(owner, new, 0), cell, "after", also=True)
    assert [gold.text for gold in probed_pair(owner, new, 0).gold[cell]] == ["after"]
    mark(owner, new, cell, "result")
    assert scores(owner, new)[:2] == (1 / 2, 2)
    set_gold(owner, new, probed_pair(owner, new, 0), cell, "after", also=True)
    assert scores(owner, new)[:2] == (1, 2)


def test_marking_a_rater_as_a_model_changes_only_the_credit_of_gold(owner, runs):
    pilot, first = labelled(owner, runs[0])
    make_gold(owner, pilot)
    later = study_of(owner, {"runs": (runs[0].id,)}, "later", raters=1, foils=0)
    Rater(owner, later, "second").finish(lambda _: "I")
    make_gold(owner, later)
    to_gold.mark_model(owner, raters.find_rater(owner, pilot, first.pseudonym), False)
    assert scores(owner, runs[0])[:2] == (0, 2)


def test_gold_on_a_predicate_that_is_an_event_again_stays_there():
    on_first = GoldCell((5, 9), (5, 10), "result", source=OWNER).record()
    marked = replace(pair(), marks=(on_first,))
    edits = [edit_of(marked, event) for event in EVENTS]
    reworded = replace(edits[0], text="rain fell hard", predicate="Rain")
    once = corrected_pair(marked, EVENTS, [reworded, *edits[1:]])
    twice = corrected_pair(once, once.events, [*(edit_of(once, e) for e in once.events), edits[0]])
    twice = replace(twice, marks=(*twice.marks, on_first | {"relation": "none"}))
    assert [(cell.span1, cell.text) for cell in gold_cells(twice)] == [
        ((0, 4), "result"),
        ((5, 9), "no relation"),
    ]


def test_a_tie_gives_no_gold_until_it_is_settled(owner, runs):
    study, _ = labelled(owner, runs[0], raters=2)
    Rater(owner, study, "second").finish(lambda _: "C")
    assert make_gold(owner, study).left_out == {"whose label is Unresolved": 1}
    assert study_gold(owner, study).is_current
    adjudicate(owner, study, disagreements(owner, study)[0].item_id, {"label": "Correct"})
    assert not study_gold(owner, study).is_current
    make_gold(owner, study)
    assert scores(owner, runs[0]) == (1, 2, 1, 0)


def test_gold_is_exported_with_its_source_and_reads_back_the_same(owner, runs):
    study, rater = labelled(owner, runs[0])
    delete_run(owner, runs[0])
    make_gold(owner, study)
    to_gold.mark_model(owner, raters.find_rater(owner, study, rater.pseudonym), True)
    mark(owner, runs[1], ("A2", "B2"), "during")
    assert run_figures(owner, runs[1:]).warnings == [
        "The links' precision and recall rest on model-labelled gold (1 gold cell)."
    ]
    dataset = find_dataset(owner, "made up")
    for ending in (".csv", ".jsonl"):
        export_dataset(owner, dataset, ending, out := io.StringIO())
        file = SourceFile(f"pairs{ending}", out.getvalue().encode())
        (again,) = read_corpus([file], ReadOptions()).pairs
        assert gold_cells(again) == gold_cells(dataset_pairs(owner, dataset)[0])
    assert sorted(json.loads(out.getvalue())["cells"], key=lambda cell: cell["span1"]) == [
        {"span1": [5, 9], "span2": [5, 10], "relation": "result", "holds": True}
        | {"source": "the study pilot", "model_labelled": True},
        {"span1": [19, 23], "span2": [20, 24], "relation": "during"}
        | {"source": "the owner", "model_labelled": False},
    ]


def test_gold_follows_a_corrected_event_and_reaches_every_version(owner, runs):
    mark(owner, runs[0], ("A1", "B1"), "result")
    edits = [edit_of(probed().pair, event) for event in EVENTS]
    edits[0] = replace(edits[0], text="rain fell hard", predicate="Rain")
    correct_events(owner, runs[0], 0, edits)
    # From the run on the first version, whose event has the old predicate.
    mark(owner, runs[0], ("A1", "B2"), "none")
    (newest,) = dataset_pairs(owner, find_dataset(owner, "made up@2"))
    assert newest.events[0].predicate == (0, 4)
    assert [cell.places(newest.events) for cell in gold_cells(newest)] == [
        [("A1", "B1")],
        [("A1", "B2")],
    ]


def test_only_the_owner_sets_gold_and_only_runs_give_it(owner, runs):
    link = coauthor_path(owner, run_ids=[runs[0].id])
    with pytest.raises(AccessError):
        mark(sign_in(owner.database, link.rpartition("/")[2]), runs[0], ("A1", "B1"), "none")
    with pytest.raises(DisqError, match="drew from runs"):
        make_gold(owner, label_study(owner, 2))
    with pytest.raises(DisqError, match="no label that can become gold"):
        make_gold(owner, study_of(owner, {"runs": (runs[0].id,)}, "unrated"))
