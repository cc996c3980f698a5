"""Probes, choices and structured replies for a model that writes, here or on a server."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeVar

from disq_core.models.contract import (
    CERTAIN,
    Choice,
    Claim,
    Generation,
    Model,
    Picked,
    Query,
    Refusal,
    Reply,
    StructuredPrompt,
    StructuredReply,
    Verdict,
    sigmoid,
)
from disq_core.models.grounding import ground, repeats
from disq_core.models.replies import read_fields

Asked = TypeVar("Asked")
Received = TypeVar("Received")
Result = TypeVar("Result")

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
# Model-written. They follow a prompt whose first reply could not be read.
_YES_OR_NO = "\nReply with one word: yes or no."
_NOTHING_ELSE = "\nGive no explanation, and no other words."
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


class LanguageModel(Model, Protocol):
    def generate(
        self, prompts: Sequence[str], *, max_tokens: int, schemas: Sequence[Mapping[str, Any]] = ()
    ) -> list[Generation | Refusal]:
        """The greedy reply to each prompt, held to its JSON schema where the model can be."""
        ...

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
        prompts = list(map(claim_prompt, claims))
        return _ask_twice(self.writer.weigh, prompts, lambda prompt: prompt + _YES_OR_NO)

    def choose(self, choices: Sequence[Choice]) -> list[Picked | Refusal]:
        def reminded(choice: Choice) -> Choice:
            return replace(choice, question=choice.question + _NOTHING_ELSE)

        return _ask_twice(self.writer.choose, choices, reminded)

    def write_fields(
        self, prompts: Sequence[StructuredPrompt], *, max_tokens: int
    ) -> list[StructuredReply | Refusal]:
        def reminded(asked: StructuredPrompt) -> StructuredPrompt:
            return replace(asked, prompt=asked.prompt + _NOTHING_ELSE)

        return _ask_twice(partial(self._write_fields, max_tokens), prompts, reminded)

    def _write_fields(
        self, max_tokens: int, prompts: Sequence[StructuredPrompt]
    ) -> list[StructuredReply | Refusal]:
        texts, schemas = [asked.prompt for asked in prompts], [asked.schema for asked in prompts]
        results = self.writer.generate(texts, max_tokens=max_tokens, schemas=schemas)
        return read_each(_structured, prompts, results)

    def answer(self, queries: Sequence[Query]) -> list[Reply | Refusal]:
        prompts = list(map(query_prompt, queries))
        results = self.writer.reply(prompts, max_tokens=ANSWER_TOKENS)
        return read_each(read_reply, queries, results)


def _ask_twice(
    ask: Callable[[Sequence[Asked]], list[Result | Refusal]],
    questions: Sequence[Asked],
    reminded: Callable[[Asked], Asked],
) -> list[Result | Refusal]:
    """A reply that cannot be read gets one more try. If that fails too, the first one is kept."""
    results = ask(questions)
    if again := [n for n, result in enumerate(results) if _is_unreadable(result)]:
        for n, result in zip(again, ask([reminded(questions[n]) for n in again]), strict=True):
            if not _is_unreadable(result):
                results[n] = result
    return results


def read_each(
    read: Callable[[Asked, Received], Result],
    questions: Sequence[Asked],
    replies: Sequence[Received | Refusal],
) -> list[Result | Refusal]:
    """A refusal stays as it is."""
    return [
        reply if isinstance(reply, Refusal) else read(question, reply)
        for question, reply in zip(questions, replies, strict=True)
    ]


def _is_unreadable(result: object) -> bool:
    return isinstance(result, Refusal) and result.reply is not None


def _structured(asked: StructuredPrompt, written: Generation) -> StructuredReply | Refusal:
    values = read_fields(written.text, asked, cut=written.cut == "answer")
    if values is None:
        reason = f"the reply {written.text!r} is not in the form that was asked for"
        return Refusal(reason=reason, reply=written.text)
    return StructuredReply(values=values, **replace(written, reply=written.text).said)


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
    asked, answering = query.sentence1, query.sentence2
    if query.answer_side != 2:
        asked, answering = answering, asked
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
