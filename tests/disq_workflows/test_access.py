import importlib
import inspect
import io
import pkgutil
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from sqlalchemy import select

import disq_workflows
from db.runs import Run
from db.schema import metadata
from db.studies import Study
from disq_core.corpus.corpus import Corpus
from disq_core.dcqa.finder.recipe import Recipe
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.probes.spec import RunSpec
from disq_core.studies.items import Design
from disq_core.studies.registry import KINDS
from disq_core.studies.spec import StudySpec
from disq_workflows.access import AccessError, User, coauthor_path, revoke_coauthors, sign_in
from disq_workflows.datasets import find_dataset
from disq_workflows.jobs.finder import FinderSpec
from disq_workflows.jobs.judging import JudgeSpec
from disq_workflows.jobs.training import TrainingSpec
from disq_workflows.studies import crowd, raters, rating, reports, setup
from disq_workflows.studies.raters import find_rater
from disq_workflows.studies.setup import clone_spec, prepare_sample
from tests.finders import corpus_of, cued
from tests.made_up import Rater, answer, items_file, label_study, probed, store_runs

_ENDPOINT = "http://127.0.0.1:9/v1"


def everything_stored(owner):
    with owner.read() as connection:
        return repr([connection.execute(select(t)).all() for t in metadata.sorted_tables])


def workflows():
    """Every function and method in `disq_workflows` that is told who is asking."""
    for found in pkgutil.walk_packages(disq_workflows.__path__, "disq_workflows."):
        module = importlib.import_module(found.name)
        classes = [c for _, c in inspect.getmembers(module, inspect.isclass)]
        for home in (module, *(c for c in classes if not getattr(c, "_is_protocol", False))):
            for name, function in inspect.getmembers(home, inspect.isfunction):
                own = function.__module__ == module.__name__ and not name.startswith("_")
                types = [p.annotation for p in inspect.signature(function).parameters.values()]
                if own and User in types and not hasattr(function, "__isabstractmethod__"):
                    yield function


def calls(owner, tmp_path, who):
    """Each workflow but the raters' own, ready to be called by the user that `who(study)` gives."""
    (run,) = store_runs(owner, {"m": [probed(answer("A1", "reason", "B1"))]})
    study = label_study(owner, 2)
    user, other = who(study), Rater(owner, study, "Secret Name")
    other.send("C")
    rater, request = find_rater(owner, study, "Secret Name"), clone_spec(owner, study)
    request = request.changed(file=items_file(3))
    labels = SourceFile("labels.csv", b"item,label\nQuestion0,Correct")
    # By a parameter's name or type. Each lets its workflow get as far as the database.
    given = {
        User: user, Run: run, Study: study, StudySpec: request, "rater": rater,
        "dataset": find_dataset(owner, "made up"), Corpus: corpus_of(cued(1)),
        "kind": KINDS["answer"],
        "sample": prepare_sample(owner, request),
        "runs": [run, replace(run, id=99)],
        "chosen": [replace(run, settings={"condition": "full"})],
        "gate": None, "probed": probed(answer("A1", "reason", "B1")), "file": labels,
        RunSpec: RunSpec(model="x"), "specs": [RunSpec(model="x")], "models": ["x"],
        "endpoint": _ENDPOINT, "spec": RunSpec(model="x"),
        "ending": ".csv", "out": io.StringIO(), Path: tmp_path / "never", "value": None,
        str: "study", "gold": "study", int: 1, float: 0.5, bool: False,
    }  # fmt: skip
    drawn = {"id": 1, "name": "study", "model": "m", "links_per_pair": 1}
    training = TrainingSpec(model="b", datasets=["d"], recipe=Recipe(base="b"), folder="folder")
    asking = StudySpec(kind="ask", dataset="made up")
    special = {
        "FinderJob": {"spec": FinderSpec()},
        "JudgingJob": {"spec": JudgeSpec(model="x", study_id=study.id, study=study.name)},
        "matrix_place": {"study": replace(study, design=Design(runs=[drawn]))},
        "TrainingJob": {"spec": training},
        "material_of": {"spec": asking},
        "draw_sample": {"spec": asking.changed(kind="answer")},
        "request_matrix": {"run": replace(run, probe="true-false")},
        "unsettled_note": {"study": replace(study, kind="answer")},
        "with_finders": {"items": {}},
        "confirm_and_resume": {"run": replace(run, settings={"endpoint": _ENDPOINT})},
        "export_stars": {"ending": ".tex"},
        "resume_run": {"run": replace(run, done=0)},
        "release": {"rater": replace(rater, platform="Prolific")},
        "with_qualification_article": {"spec": asking},
        "study_material": {"study": replace(study, kind="ask")},
        "save_questions": {"study": replace(study, kind="ask")},
    }
    for workflow in workflows():
        if workflow.__module__ == rating.__name__:
            continue
        own = special.get(workflow.__qualname__.partition(".")[0], {})
        arguments = {
            name: own.get(name, next((given[key] for key in keys if key in given), ()))
            for name, p in inspect.signature(workflow).parameters.items()
            if p.default is p.empty
            for keys in [(p.annotation, name) if name == "spec" else (name, p.annotation)]
        }
        yield workflow.__name__, partial(workflow, **arguments)


def test_a_rater_can_call_none_of_the_owners_workflows(owner, tmp_path):
    found = list(calls(owner, tmp_path, lambda study: Rater(owner, study, "a").user))
    before = everything_stored(owner)
    for name, call in found:
        with pytest.raises(AccessError, match="Only the owner"):
            call()
            pytest.fail(f"{name} let a rater in")
    reached = dict(found).keys()
    assert {"run_now", "evaluate_runs", "tuned_threshold", "prepare", "erase", "backup"} <= reached
    assert everything_stored(owner) == before


def test_a_co_author_changes_nothing_and_sees_no_name(owner, tmp_path):
    def co_author(study):
        return sign_in(owner.database, coauthor_path(owner, study.id).rpartition("/")[2])

    found, read, refused = list(calls(owner, tmp_path, co_author)), set(), set()
    before = everything_stored(owner)
    for name, call in found:
        try:
            given = call()
        except AccessError:
            refused.add(name)
        except (DisqError, AttributeError, LookupError, TypeError, ValueError):
            # It may read, and then meets an argument that is only a placeholder.
            continue
        else:
            read.add(name)
            written = call.keywords.get("out", io.StringIO()).getvalue()
            assert "Secret Name" not in repr(given) + written, name
    assert {"study_report", "run_figures", "labelled_items", "export_study"} <= read
    assert {"run_now", "start_run", "prepare_judge", "star", "backup", "find_rater"} <= refused
    assert everything_stored(owner) == before and not (tmp_path / "never").exists()
    revoke_coauthors(owner)
    with pytest.raises(AccessError, match="no longer valid"):
        dict(found)["study_report"]()


def test_a_rater_reaches_only_their_own_studies_and_is_one_person_in_all(owner):
    first, second = label_study(owner, 1, name="first"), label_study(owner, 1, name="second")
    a = Rater(owner, first, "a")
    assert [study.name for study in rating.my_studies(a.user)] == ["first"]
    with pytest.raises(AccessError, match="not a rater in this study"):
        rating.current_screen(a.user, second.id)
    assert Rater(owner, second, "a").pseudonym == a.pseudonym


def test_a_revoked_link_stops_in_an_open_page_and_no_token_is_stored(owner):
    study = label_study(owner, 1, raters=1)
    a = Rater(owner, study, "a")
    screen, token = a.screen(), a.path.rpartition("/")[2]
    assert token not in everything_stored(owner)
    raters.revoke(owner, raters.find_rater(owner, study, "a"))
    assert sign_in(owner.database, token) is None
    with pytest.raises(AccessError, match="no longer valid"):
        a.send("C", screen)
    assert Rater(owner, study, "b").screen().ticket


def test_a_worker_id_belongs_to_its_first_browser_until_released(owner):
    study, database = label_study(owner, 2), owner.database
    link = crowd.study_link(owner, study).rpartition("/")[2]
    assert sign_in(database, link) is None
    first = crowd.join(database, link, "Prolific", "w1", None)
    worker = sign_in(database, first)
    assert crowd.join(database, link, "Prolific", "w1", worker) is None
    rating.current_screen(worker, study.id)
    with pytest.raises(AccessError, match="another browser"):
        crowd.join(database, link, "other", "w1", None)
    with pytest.raises(AccessError, match="another worker id"):
        crowd.join(database, link, "Prolific", "w2", worker)
    raters.release(owner, raters.find_rater(owner, study, "w1"))
    assert sign_in(database, crowd.join(database, link, "Prolific", "w1", None)).id == worker.id
    assert sign_in(database, first) is None
    crowd.revoke_study_links(owner, study)
    with pytest.raises(AccessError, match="revoked"):
        crowd.join(database, link, "Prolific", "w3", None)


def test_a_personal_link_signs_up_nobody_else(owner):
    token = Rater(owner, label_study(owner, 1), "a").path.rpartition("/")[2]
    with pytest.raises(AccessError, match="not valid"):
        crowd.join(owner.database, token, "other", "friend", None)


def test_an_erased_rater_leaves_only_a_count(owner):
    study = label_study(owner, 2, raters=1)
    Rater(owner, study, "Withdrawing Rater").send({"label": "Correct", "note": "private remark"})
    raters.erase(owner, raters.find_rater(owner, study, "Withdrawing Rater"))
    stored = everything_stored(owner)
    assert "Withdrawing" not in stored and "private remark" not in stored
    assert len(Rater(owner, study, "b").finish()) == 2
    assert (
        "erased the data of 1 rater"
        in reports.study_report(owner, setup.find_study(owner, "study")).methods
    )


def test_a_study_link_takes_only_so_many_newcomers_a_minute(owner, monkeypatch):
    monkeypatch.setattr(crowd, "SIGN_UPS_A_MINUTE", 2)
    study = label_study(owner, 1)
    for name in "abc":
        raters.invite(owner, study, name)
    join = partial(crowd.join, owner.database, crowd.study_link(owner, study)[6:], "Prolific")
    first = sign_in(owner.database, join("w1", None))
    join("w2", None)
    with pytest.raises(crowd.CrowdedError, match="again in a minute"):
        join("w3", None)
    assert join("w1", first) is None
    later = time.time() + 61
    monkeypatch.setattr("time.time", lambda: later)
    assert join("w3", None)
