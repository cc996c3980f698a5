import math
import re
import subprocess
import sys
import tomllib

import pytest

import disq
from disq_core.probes.true_false.wording import DEFAULT_CLAIMS, claim_wordings
from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from tests.conftest import ROOT
from tests.judges import REASON, Scripted, sensed
from tests.made_up import read_as, store_runs

MANUAL = (ROOT / "docs/python.md").read_text()


class Giving:
    def __init__(self, result):
        self.judge = self.answer = lambda batch: [result] * len(batch)


def reply(**fields):
    return disq.Reply(**{"text": "a", "start": 0, "end": 1, "strength": 0.9, "logit": 2} | fields)


@pytest.mark.usefixtures("real_models")
def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs = {model: [read_as("reason", 1, REASON)] for model in "ab"}
    store_runs(local_owner(open_database("disq.db")), runs)
    examples, names = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL), {}
    assert len(examples) == 6
    for example in examples:
        exec(example, names)
    assert "DiSQ score" in names["results"]._repr_html_()


def test_every_public_name_is_in_the_manual():
    reference = (ROOT / "docs/reference/python.md").read_text()
    assert [name for name in disq.__all__ if f"`{name}" not in reference] == []


def test_the_manuals_wording_file_starts_with_the_defaults():
    page = (ROOT / "docs/reference/true-false.md").read_text()
    (text,) = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    main, paraphrase = claim_wordings(tomllib.loads(text), paraphrases=False)
    assert vars(main) | {"relations": 0} == vars(DEFAULT_CLAIMS) | {"relations": 0}
    assert paraphrase.question.startswith("True or false")


@pytest.mark.usefixtures("programs")
def test_probing_needs_no_database_and_no_server():
    code = "import sys, disq; disq.probe; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"sqlalchemy", "streamlit", "torch"}


def test_a_refused_pair_is_named_and_enters_no_figure():
    class Picky(Scripted):
        def judge(self, claims):
            refusal = disq.Refusal(reason="too dull")
            return [
                refusal if "dull" in c.passage else super(Picky, self).judge([c])[0] for c in claims
            ]

    with pytest.warns(UserWarning, match="Pair dull was not probed: too dull"):
        results = disq.probe(
            [sensed("dull", REASON), sensed("fine", REASON)], Picky(bool), probe="true-false"
        )
    assert results.summary()["overall"]["pairs"] == 1


@pytest.mark.parametrize(
    ("probe", "model", "complaint"),
    [
        ("open", Scripted(bool), "the method answer()"),
        ("true-false", Giving(True), "a Verdict or a Refusal, not True"),
        ("true-false", Giving(reply()), "a Verdict or a Refusal"),
        ("true-false", Giving(disq.Verdict(strength=7, logit=2)), "from 0 to 1, not 7"),
        ("true-false", Giving(disq.Verdict(strength=1, logit=math.inf)), "finite"),
        ("open", Giving(reply(strength=math.nan)), "from 0 to 1, not nan"),
        ("open", Giving(reply(end=400)), "0 to 400"),
        ("open", Giving(reply(end=None)), "0 to None"),
    ],
)
def test_a_model_that_breaks_the_interface_is_told_how(probe, model, complaint):
    with pytest.raises(disq.DisqError, match=re.escape(complaint)):
        disq.probe([sensed(0, REASON)], model, probe=probe)


@pytest.mark.parametrize(
    "pairs", [[], ["Rain fell."], [("Rain fell.", None)], [("Rain fell.", " ")]]
)
def test_what_is_no_pair_is_refused(pairs):
    with pytest.raises(disq.DisqError, match=r"[Pp]air"):
        disq.probe(pairs, Giving(reply()))


def test_results_can_be_sliced_and_mistakes_are_named():
    pairs = [sensed("a", REASON), sensed("b", "Reasn")]
    with pytest.warns(UserWarning, match="'Reasn' is not a PDTB-3 sense"):
        results = disq.probe(pairs, Scripted(bool), probe="true-false")
    assert [one.pair.id for one in results[1:]] == ["b"]
    with pytest.raises(disq.DisqError, match="from 0 to 1, not 50"):
        results[0].matrix(threshold=50)
