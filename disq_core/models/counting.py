"""A model that says no to everything, and keeps what it was asked: for a dry run."""

from collections.abc import Callable, Sequence
from typing import Any

from disq_core.models.contract import CERTAIN, Claim, Query, Rating, Reply, TextPair, Verdict
from disq_core.models.generative import ANSWER_TOKENS, claim_prompt, query_prompt
from disq_core.models.verdicts import VERDICT_TOKENS


class CountingModel:
    """`asked` has each method, its input, and the text that a model of this family would read."""

    def __init__(self, family: str) -> None:
        self.asked: list[tuple[str, Any, str]] = []
        self._family, self._writes = family, family in ("causal", "seq2seq", "served")

    def _keep(self, method: str, inputs: Sequence[Any], text: Callable[[Any], str]) -> None:
        self.asked += [(method, asked, text(asked)) for asked in inputs]

    def judge(self, claims: Sequence[Claim]) -> list[Verdict]:
        def text(claim: Claim) -> str:
            return claim_prompt(claim) if self._writes else f"{claim.passage} {claim.statement}"

        self._keep("judge", claims, text)
        return [Verdict(strength=0, logit=-CERTAIN)] * len(claims)

    def answer(self, queries: Sequence[Query]) -> list[Reply]:
        def text(query: Query) -> str:
            bare = f"{query.question} {query.sentence1} {query.sentence2}"
            return query_prompt(query) if self._writes else bare

        self._keep("answer", queries, text)
        return [Reply(text="", start=None, end=None, strength=0, logit=-CERTAIN)] * len(queries)

    def most_written(self, method: str) -> int:
        """Tokens in the reply to one question."""
        if method == "judge":
            return VERDICT_TOKENS if self._family == "served" else 0
        return ANSWER_TOKENS if self._writes else 0


class CountingRater(CountingModel):
    seen = ()

    def rate(self, texts: Sequence[TextPair]) -> list[Rating]:
        self._keep("rate", texts, lambda pair: f"{pair.first} _, {pair.second}")
        no = [-CERTAIN] * 16
        return [
            Rating(pair=no, cells=[[no] * len(pair.second_clauses)] * len(pair.first_clauses))
            for pair in texts
        ]
