"""A figure with its 95% interval, or the reason why there is none."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """`reason` says why `value` is undefined or, where there is a value, why its interval is."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0
    reason: str | None = None

    def as_json(self) -> dict[str, Any]:
        record = {"value": self.value, "low": self.low, "high": self.high, "n": self.n}
        return record if self.reason is None else {**record, "reason": self.reason}


@dataclass(frozen=True, kw_only=True)
class Difference:
    """`first` minus `second` on the same units. `p` is Holm-corrected within its family."""

    first: str
    second: str
    estimate: Estimate
    p: float | None

    def turned(self) -> "Difference":
        """`second` minus `first`."""
        old = self.estimate
        value, low, high = (None if end is None else -end for end in (old.value, old.high, old.low))
        estimate = replace(old, value=value, low=low, high=high)
        return replace(self, first=self.second, second=self.first, estimate=estimate)


def undefined(reason: str, n: int = 0) -> Estimate:
    return Estimate(value=None, n=n, reason=reason)
