"""What a run will ask, found by putting its questions to a model that only counts them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from disq_core.models.contract import (
    CERTAIN,
    THINKING_TOKENS,
    Claim,
    Filling,
    Gap,
    ModelInfo,
    Query,
    Reply,
    Verdict,
)
from disq_core.models.generative import ANSWER_TOKENS, claim_prompt, query_prompt
from disq_core.models.verdicts import VERDICT_TOKENS
from disq_core.report.table import counted

_WRITERS = ("causal", "seq2seq", "served")


class Counting:
    """It says no to everything. `asked` has each method, its input, and the text that is read."""

    fingerprint = ""

    def __init__(self, family: str) -> None:
        self.info = ModelInfo(name="", family=family, revision="", dtype="", device="")
        self.asked: list[tuple[str, Any, str]] = []
        self._writes = family in _WRITERS

    def _note(self, method: str, inputs: Sequence[Any], text: Callable[[Any], str]) -> None:
        self.asked += [(method, one, text(one)) for one in inputs]

    def judge(self, claims: Sequence[Claim]) -> list[Verdict]:
        self._note("judge", claims, claim_prompt if self._writes else _passage_and_statement)
        return [Verdict(strength=0, logit=-CERTAIN)] * len(claims)

    def answer(self, queries: Sequence[Query]) -> list[Reply]:
        self._note("answer", queries, query_prompt if self._writes else _question_and_text)
        return [Reply(text="", start=None, end=None, strength=0, logit=-CERTAIN)] * len(queries)

    def fill(self, gaps: Sequence[Gap], words: Sequence[str]) -> list[Filling]:
        self._note("fill", gaps, lambda gap: f"{gap.before} _{gap.after}")
        unlikely = np.full(len(words), -CERTAIN, dtype=np.float32)
        return [Filling(state=unlikely[:0], words=unlikely)] * len(gaps)

    def most_written(self, method: str) -> int:
        """Tokens in the reply to one question."""
        if method == "judge":
            return VERDICT_TOKENS * (self.info.family == "served")
        return ANSWER_TOKENS * self._writes


def _passage_and_statement(claim: Claim) -> str:
    return f"{claim.passage} {claim.statement}"


def _question_and_text(query: Query) -> str:
    return f"{query.question} {query.sentence1} {query.sentence2}"


@dataclass(frozen=True, kw_only=True)
class Cost:
    """The tokens are those of the questions that are not `reused`, without their controls.

    All is scaled up from `sampled` pairs. Tokens are `guessed` where there is no tokenizer.
    """

    model: str
    pairs: int
    sampled: int
    questions: int
    reused: int
    prompt_tokens: int
    completion_tokens: int
    guessed: bool
    controls: bool
    may_think: bool

    def sentence(self) -> str:
        scaled = self.sampled < self.pairs
        said = f"{self.model}: {'about ' * scaled}{counted(self.questions, 'question')}"
        said += f" on {counted(self.pairs, 'pair')}"
        said += f", {'about ' * scaled}{self.reused:,} answered before" * bool(self.reused)
        said += f"; {'about ' * (scaled or self.guessed)}{self.prompt_tokens:,} tokens in"
        said += f", and at most {self.completion_tokens:,} out" * bool(self.completion_tokens)
        said += f", or {THINKING_TOKENS:,} more a question if it thinks first" * self.may_think
        return (
            said + ". Controls add three questions for each link." if self.controls else f"{said}."
        )


def scaled_up(counts: Mapping[str, int], by: float) -> dict[str, Any]:
    return {name: round(count * by) for name, count in counts.items()}
