"""Both probes for a model that writes, whether it runs here or is served."""

import re
from collections.abc import Sequence
from typing import Protocol

from disq_core.models.contract import (
    CERTAIN,
    Choice,
    Claim,
    Generation,
    Generator,
    Picked,
    Query,
    Refusal,
    Reply,
    Verdict,
    sigmoid,
)
from disq_core.models.grounding import ground, repeats

YES = ("yes", "true")
NO = ("no", "false")
ABSTAIN = "none"
"""One token in nearly every vocabulary, so that the first token tells how likely it is."""

ANSWER_TOKENS = 32
# Model-written. The question comes last, so that a pair's prompts share all the rest.
_PROMPT = (
    "Sentence 1: {q.sentence1}\nSentence 2: {q.sentence2}\n\n"
    "Answer the question with a few words copied from sentence {q.answer_side}. "
    'If sentence {q.answer_side} does not answer it, say "None".\n\n'
    "Question: {q.question}"
)
_LEAD_IN = re.compile(
    r"^\W*(?:(?:here is )?(?:the )?answer(?: is)?|sentence [12])\W*:\W*"
    r"|^```\w*\s|^\W*boxed\{(?:\\text\{)?|\}+\$*$",
    re.IGNORECASE,
)
# Models also abstain in words of their own.
_ABSTENTION = re.compile(
    r"\W*$|\W*(?:the answer is\W*)?"
    r"(?:none|nothing|n/a|unknown|unanswerable|no answer|not (?:stated|mentioned|given)"
    r"|i (?:do not|don['’]t) know)\s*(?:$|[^\w\s])"
    r"|.*\b(?:sentence(?: [12])?|text|passage) (?:does not|doesn['’]t) "
    r"(?:answer|say|state|mention|provide|contain|specify|give)\b",
    re.IGNORECASE,
)


class LanguageModel(Generator, Protocol):
    def weigh(self, prompts: Sequence[str]) -> list[Verdict | Refusal]:
        """`YES` against `NO`, at the first token of each reply or where it gives its verdict."""
        ...

    def reply(self, prompts: Sequence[str], *, max_tokens: int) -> list[Generation | Refusal]:
        """As `generate`, where one line is enough, with the log-odds against `ABSTAIN`."""
        ...

    def choose(self, choices: Sequence[Choice]) -> list[Picked | Refusal]:
        """All have the same options."""
        ...


class GenerativeModel:
    def __init__(self, model: LanguageModel) -> None:
        self.info = model.info
        self.writer = model

    def judge(self, claims: Sequence[Claim]) -> list[Verdict | Refusal]:
        return self.writer.weigh([claim_prompt(claim) for claim in claims])

    def choose(self, choices: Sequence[Choice]) -> list[Picked | Refusal]:
        return self.writer.choose(choices)

    def answer(self, queries: Sequence[Query]) -> list[Reply | Refusal]:
        prompts = list(map(query_prompt, queries))
        results = self.writer.reply(prompts, max_tokens=ANSWER_TOKENS)
        return [
            result if isinstance(result, Refusal) else read_reply(query, result)
            for query, result in zip(queries, results, strict=True)
        ]


def query_prompt(query: Query) -> str:
    return _PROMPT.format(q=query)


def claim_prompt(claim: Claim) -> str:
    parted = not claim.preamble or claim.preamble[-1].isspace() or claim.question[:1].isspace()
    return claim.preamble + ("" if parted else "\n") + claim.question


def read_reply(query: Query, generation: Generation) -> Reply:
    """Without probabilities every answer has one logit and every abstention another.

    The median of three controls then reaches a link's logit just when two are answered.
    """
    text = _LEAD_IN.sub("", generation.text.strip()).partition("\n")[0].strip()
    asked, answering = (query.sentence1, query.sentence2)[:: 1 if query.answer_side == 2 else -1]
    if _ABSTENTION.match(text) or repeats(text, asked, query.question, answering):
        span, logit = None, -CERTAIN
    else:
        span = ground(text, answering, besides=f"{asked} {query.question}")
        logit = CERTAIN if generation.logit is None else generation.logit
    start, end = span or (None, None)
    return Reply(
        text=text,
        start=start,
        end=end,
        strength=sigmoid(logit),
        logit=logit,
        **generation.said,
    )
