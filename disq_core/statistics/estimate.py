"""A figure with its 95% interval, or the reason why there is none."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """`reason` says why `value` is undefined or, where there is a value, why its interval is.

    Of the `n` cases of an AUC, `positives` are the ones to be picked out.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0
    reason: str | None = None
    positives: int | None = None

    def as_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "value": self.value,
            "low": self.low,
            "high": self.high,
            "n": self.n,
        }
        more = {"reason": self.reason, "positives": self.positives}
        return record | {key: value for key, value in more.items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class Difference:
    """`first` minus `second` on the same units. `p` is Holm-corrected within its family."""

    first: str
    second: str
    estimate: Estimate
    p: float | None


def undefined(reason: str, n: int = 0) -> Estimate:
    return Estimate(value=None, n=n, reason=reason)
