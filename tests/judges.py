"""Test models whose true/false answers are known beforehand, in this process or on loopback."""

import math
import re
from contextlib import contextmanager

from disq_core.models.contract import Verdict
from tests.chat_servers import completion, fake_server
from tests.made_up import EVENTS, pair

REASON, RESULT = "Contingency.Cause.Reason", "Contingency.Cause.Result"
CONJUNCTION = "Expansion.Conjunction"
# What a reader of the pair would know, as the default wording puts it.
TRUTHS = {
    REASON: ('"play ended" is the reason for "rain', '"rain fell" is the result of "play'),
    RESULT: ('"play ended" is the result of "rain', '"rain fell" is the reason for "play'),
    CONJUNCTION: ("the same situation",),
}


def sensed(name, sense, **fields):
    """Its events are given, so it needs no parser. Its sentences name it and its sense."""
    second = f"Play ended and fans left ({name}, {sense})."
    given = {"events": EVENTS, "salient": (("A1", "B1"),)}
    return pair(name, sense=sense, sentence2=second, **given | fields)


def knows(prompt):
    return any(t in prompt for sense, own in TRUTHS.items() if sense in prompt for t in own)


class Scripted:
    """`says` gives a claim's probability of yes, or just whether it is yes."""

    def __init__(self, says, mass=None):
        self.says, self.mass, self.claims = says, mass, []

    def judge(self, claims):
        self.claims += claims
        chances = [min(0.99, max(0.01, float(self.says(claim)))) for claim in claims]
        return [Verdict(strength=p, logit=math.log(p / (1 - p)), mass=self.mass) for p in chances]


def _quotes(prompt):
    """The start of sentence 2 to a question on why, and an abstention to any other."""
    asked = "from sentence 2" in prompt and "Question: Why" in prompt
    return " ".join(re.search("Sentence 2: (.*)", prompt)[1].split()[:2]) if asked else "None"


SERVED = {
    "agreeable": lambda prompt: "Yes",
    "doubter": lambda prompt: "No",
    "reader": lambda prompt: "Yes" if knows(prompt) else "No",
    "quoter": _quotes,
    "labeller": lambda prompt: "Incorrect" if "the reason of" in prompt else "Correct",
}


def _judge(request):
    server, key = request.server, request.headers["Authorization"]
    server.keys.add(key)
    if server.down_for and server.down_for in request.prompt:
        request.send({"error": f"gone, for {key}"}, 404)
        return
    said = SERVED[request.request_json["model"]](request.prompt)
    first = said.split()[0]
    reply = completion(said, {first: 0.9, "No" if first == "Yes" else "Yes": 0.05})
    request.send(reply | {"model": server.weights})


@contextmanager
def served_judges():
    """Offers `SERVED` at `.url`, and turns down the prompts that hold the text `.down_for`.

    It reports `.weights` as the model that has answered.
    """
    with fake_server() as server:
        server.usual, server.keys, server.down_for = _judge, set(), None
        server.weights = "first"
        yield server
