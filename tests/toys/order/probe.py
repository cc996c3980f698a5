"""A toy probe: does a model say that sentence 2's main event comes after sentence 1's?"""

from disq_core.events.finding import find_events
from disq_core.models.contract import Claim
from disq_core.models.loading import JUDGING
from disq_core.probes.answers import Answer
from disq_core.probes.batches import collect
from disq_core.probes.contract import Probe, Scoring
from disq_core.probes.metrics import Metric
from disq_core.probes.tallies import Layout, Tally

ORDER = Probe(
    name="order",
    title="Order of events",
    purpose="asks which came first",
    capability=JUDGING,
    asker=lambda *_: lambda pairs, model: [_ask(pair, model) for pair in pairs],
    scoring=Scoring(
        layout=Layout(version=1, counts=("yes",)),
        tallier=lambda *_: lambda probed: Tally({"yes": sum(a.is_link() for a in probed.answers)}),
        metrics=(
            Metric(
                "in_order",
                "In order",
                lambda totals: totals.share("yes", "pairs", empty="no pair was probed"),
                shown_as="share",
                leads=True,
                baselines={"coin": 0.5},
            ),
        ),
    ),
)


def _ask(pair, model):
    (found,), text = find_events([pair]), f"{pair.sentence1} {pair.sentence2}"
    question = "Does sentence 2 come later than sentence 1?"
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
