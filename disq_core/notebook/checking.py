"""A user's own model, held to the batch interface, as a wrong result would spoil every figure."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

from disq_core.errors import DisqError
from disq_core.models.contract import Claim, Query, Refusal, Reply, Verdict
from disq_core.probes.contract import Probe


def model_name(model: Any) -> str:
    return str(getattr(getattr(model, "info", None), "name", type(model).__name__))


def checked(model: Any, probe: Probe) -> Any:
    """A masked model with its read-out is ours, and needs no checks."""
    if hasattr(model, "rate"):
        return model
    if not callable(getattr(model, probe.capability.method, None)):
        raise DisqError(
            f"The {probe.name} probe needs a model's name, or an object with the method "
            f"{probe.capability.method}(), which this {type(model).__name__} lacks."
        )
    return CheckedModel(model)


class CheckedModel:
    def __init__(self, model: Any) -> None:
        self._model, self.name = model, model_name(model)

    def judge(self, claims: Sequence[Claim]) -> list[Verdict | Refusal]:
        return self._checked(self._model.judge(claims), Verdict)

    def answer(self, queries: Sequence[Query]) -> list[Reply | Refusal]:
        replies = self._checked(self._model.answer(queries), Reply)
        for query, reply in zip(queries, replies, strict=False):
            if isinstance(reply, Refusal) or (reply.start is None and reply.end is None):
                continue
            length = len(query.sentence1 if query.answer_side == 1 else query.sentence2)
            start, end = reply.start, reply.end
            whole = isinstance(start, Integral) and isinstance(end, Integral)
            if not (whole and 0 <= start <= end <= length):
                raise DisqError(
                    f"{self.name} placed an answer at {start} to {end}, and sentence "
                    f"{query.answer_side} has {length} characters. Give a range in that sentence, "
                    "or None for both ends."
                )
        return replies

    def _checked(self, given: Any, kind: type[Reply] | type[Verdict]) -> list[Any]:
        results = [] if given is None else list(given)
        for result in results:
            if isinstance(result, Refusal):
                continue
            if not isinstance(result, kind):
                fault = f"a {kind.__name__} or a Refusal, not {result!r:.60}"
            elif not (isinstance(result.strength, Real) and 0 <= result.strength <= 1):
                fault = f"a strength from 0 to 1, not {result.strength!r}"
            elif not (isinstance(result.logit, Real) and math.isfinite(result.logit)):
                fault = f"a finite number as its logit, not {result.logit!r}"
            else:
                continue
            raise DisqError(f"For each question, {self.name} must give {fault}.")
        return results
