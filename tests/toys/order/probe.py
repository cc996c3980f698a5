"""A toy probe: does a model say that sentence 2's main event comes after sentence 1's?"""

from typing import ClassVar

from disq_core.events.finding import find_events
from disq_core.models.contract import Claim
from disq_core.models.loading import JUDGING
from disq_core.options import Option
from disq_core.probes.answers import Answer
from disq_core.probes.batches import collect
from disq_core.probes.contract import Probe
from disq_core.probes.summary.metrics import Metric
from disq_core.probes.summary.tallies import Layout, Tally


class OrderProbe(Probe):
    name, title, label, purpose = "order", "Order of events", "order", "asks which came first"
    capability = JUDGING
    options = (Option(name="word", default="after", help="the connective", label="Connective"),)
    metrics = (
        Metric(
            "in_order",
            "In order",
            lambda totals: totals.share("yes", "pairs", empty="no pair was probed"),
            percent=True,
            baselines={"coin": 0.5},
        ),
    )
    leading = ("in_order",)
    export_keys: ClassVar = {"in_order": lambda probed: any(a.is_link() for a in probed.answers)}

    def asker(self, settings, pairs, *, whole_matrix):
        return lambda some, model: [_ask(pair, model, settings["word"]) for pair in some]

    def layout(self, settings):
        return Layout(version=1, counts=("yes",))

    def tallier(self, settings, pairs):
        return lambda probed: Tally.of(probed, {"yes": sum(a.is_link() for a in probed.answers)})


def _ask(pair, model, word):
    (found,), text = find_events([pair]), f"{pair.sentence1} {pair.sentence2}"
    question = f"Does sentence 2 come {word} sentence 1?"
    claim = Claim(passage=text, statement=question, preamble=f"{text}\n", question=question)

    def read(claim, verdict):
        return Answer(
            source=found.main[0],
            relation="after",
            target=found.main[1],
            question=claim.question,
            text="yes" if verdict.strength > 0.5 else "no",
            start=None,
            end=None,
            strength=verdict.strength,
            logit=verdict.logit,
        )

    return collect(pair, found, [claim], model.judge([claim]), read)
