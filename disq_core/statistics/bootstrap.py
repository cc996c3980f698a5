"""The seeded cluster bootstrap behind every interval.

Nearly all our figures are functions of sums over rows. `Bootstrap.sums` gives those sums once as
observed (row 0) and once for each resample, so a figure is written once, over arrays, and two
figures from one `Bootstrap` are paired.
"""

import copy
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse, special

from disq_core.errors import DisqError
from disq_core.statistics.estimate import Difference, Estimate, undefined

Floats = NDArray[np.float64]
Keys = Sequence[Hashable] | NDArray[np.intp]

RESAMPLES = 2000
MIN_UNITS = 10
"""With fewer documents than this, their pairs are resampled instead."""
MIN_UNITS_FOR_INTERVAL = 5
"""Resamples of fewer units never leave the range of those units, which says too little."""
_Z_95 = float(special.ndtri(0.975))
# More units than this are pooled at random. A sum of independent units has the same variance
# however they are grouped, and the cost stops growing with the data.
MAX_GROUPS = 1000


class Bootstrap:
    """Resamples the first of `levels` that has enough units, else the last.

    Each level gives the unit of every row, widest level first: documents, then pairs, then items.

    No p of 2,000 resamples falls below 0.001, which Holm's correction over 11 runs would lift above
    0.05. So with `many_tests`, where no resample reaches zero, p comes from the standard error.
    """

    def __init__(
        self, levels: Mapping[str, Keys], seed: int = 0, *, many_tests: bool = False
    ) -> None:
        self._many_tests = many_tests
        for unit, keys in levels.items():
            self.unit, groups = unit, _numbered(keys)
            self.units = int(groups.max(initial=-1)) + 1
            if self.units >= MIN_UNITS:
                break
        pools, self._weights = _draw(self.units, seed)
        self._groups, self._seed = pools[groups], seed
        self._membership = _membership(self._groups, self._weights.shape[1])

    def part(self, rows: NDArray[np.intp]) -> "Bootstrap":
        """These rows alone, under the same resamples, so that figures of two parts are paired."""
        part = copy.copy(self)
        part._groups = self._groups[rows]
        part._membership = _membership(part._groups, self._weights.shape[1])
        return part

    @property
    def groups(self) -> int:
        """How many of the resampled units, or pools of them, hold a row."""
        return int(np.count_nonzero(np.bincount(self._groups)))

    def sums(self, values: Any) -> Floats:
        """Column sums of a dense or sparse array with one row for each of our rows."""
        totals = self._membership @ values
        return np.asarray(self._weights @ totals)

    def named_sums(self, columns: Mapping[str, ArrayLike]) -> dict[str, Floats]:
        """Like `sums`, but large columns are never copied into one array."""
        return self.sums_of_tables([columns])[0]

    def sums_of_tables(self, tables: Sequence[Mapping[str, ArrayLike]]) -> list[dict[str, Floats]]:
        """The `named_sums` of each, in one pass over the resamples, which is most of the cost."""
        totals = [self._membership @ column for table in tables for column in table.values()]
        sums = iter((self._weights @ np.column_stack(totals)).T) if totals else iter(())
        return [{name: next(sums) for name in table} for table in tables]

    def row_weights(self, rows: NDArray[np.intp]) -> Iterator[Floats]:
        """How often each of `rows` is drawn, in blocks of resamples, for figures not sums."""
        step = max(1, 2_000_000 // max(1, len(rows)))
        for start in range(0, RESAMPLES + 1, step):
            yield self._weights[start : start + step, self._groups[rows]]

    def ratio_draws(self, above: ArrayLike, below: ArrayLike) -> Floats:
        sums = self.sums(np.column_stack([above, below]).astype(float))
        return divide(sums[:, 0], sums[:, 1])

    def cautious_draws(self, part: ArrayLike, whole: ArrayLike, name: str) -> Floats:
        """A share's draws, for a test between shares. Shares of two names get independent noise.

        Three hits of three resample to three hits every time, which would pass for certainty. So
        each resample gains about half a hit and half a miss, of random size: Jeffreys' prior.
        """
        weights = np.asarray(whole, dtype=float)
        random = np.random.default_rng([self._seed, *name.encode(errors="replace")])
        added = random.gamma(0.5, size=(RESAMPLES + 1, 2)) * divide(
            weights @ weights, weights.sum()
        )
        added[0] = 0
        hits, total = self.sums(np.column_stack([part, weights]).astype(float)).T
        return divide(hits + added[:, 0], total + added.sum(axis=1))

    def share(
        self, part: ArrayLike, whole: ArrayLike, *, empty: str, n: int, draws: Floats | None = None
    ) -> Estimate:
        """`part` over `whole`, where each row's part is at most its whole.

        The interval is Wilson's, for as many independent cases as would vary as the resamples do
        (Korn and Graubard 1998). They are no fewer than the units and, where each row is a hit or
        a miss, no more than the rows. `draws` saves summing the two columns again.
        """
        part, whole = np.asarray(part, dtype=float), np.asarray(whole, dtype=float)
        draws = self.ratio_draws(part, whole) if draws is None else draws
        if not np.isfinite(draws[0]):
            return undefined(empty, n)
        value, by_unit = float(np.clip(draws[0], 0, 1)), np.bincount(self._groups, whole)
        units, cases = int(np.count_nonzero(by_unit)), effective_size(by_unit)
        if units < 2:
            return Estimate(value=value, n=n, reason=f"an interval needs two or more {self.unit}")
        variance = float(np.nanvar(draws[1:])) * (_reach(units) / _Z_95) ** 2
        if variance > 1e-12:
            most = effective_size(whole) if np.all((part == 0) | (part == whole)) else np.inf
            cases = max(cases, min(most, value * (1 - value) / variance))
        added = _Z_95**2 / cases
        middle = (value + added / 2) / (1 + added)
        reach = float(np.sqrt(added * value * (1 - value) + added**2 / 4) / (1 + added))
        low, high = max(0.0, middle - reach), min(1.0, middle + reach)
        return Estimate(value=value, low=min(low, value), high=max(high, value), n=n)

    def estimate(self, draws: Floats, present: ArrayLike, *, empty: str, n: int) -> Estimate:
        """The interval of `draws`. `present` marks the rows that the figure rests on."""
        if not np.isfinite(draws[0]):
            return undefined(empty, n)
        value, units = float(draws[0]), self._units_among(present)
        resampled = draws[1:][np.isfinite(draws[1:])]
        if units < MIN_UNITS_FOR_INTERVAL:
            why = f"an interval needs {MIN_UNITS_FOR_INTERVAL} or more {self.unit}"
            return Estimate(value=value, n=n, reason=why)
        if _rests_on_few(draws):
            return Estimate(value=value, n=n, reason="the figure rests on too few cases")
        # Hesterberg's expanded percentiles (2015): plain ones are too narrow with few units.
        tail = special.ndtr(-_reach(units))
        # As np.quantile gives them, at a fraction of its cost: a leaderboard has thousands.
        places = np.array([tail, 1 - tail]) * (len(resampled) - 1)
        low, high = np.interp(places, np.arange(len(resampled)), np.sort(resampled))
        if high - low < 1e-12:
            why = "every resample gives the same value, so its uncertainty cannot be told"
            return Estimate(value=value, n=n, reason=why)
        return Estimate(value=value, low=min(float(low), value), high=max(float(high), value), n=n)

    def differences(
        self, draws: Mapping[str, Floats], present: ArrayLike, **how: Any
    ) -> tuple[Difference, ...]:
        """The paired test between every two of `draws`."""
        gaps = {(a, b): draws[a] - draws[b] for a, b in combinations(draws, 2)}
        return self.tests(gaps, present, **how)

    def tests(
        self,
        gaps: Mapping[tuple[str, str], Floats],
        present: ArrayLike,
        *,
        empty: str,
        n: int,
        corrected: bool = True,
        floor: Callable[[str, str], float] | None = None,
    ) -> tuple[Difference, ...]:
        """Tests each difference against zero, with Holm's correction.

        Pass `corrected=False` where the caller corrects a larger family of tests. Before any
        correction, a p is raised to its `floor`.
        """
        units = self._units_among(present) if gaps else 0
        # Rounded, so that a tie stays one in whichever order its sums were made.
        p_values = [self._p_value(gap.round(12), units) for gap in gaps.values()]
        p_values = [
            max(p, floor(*names)) if floor and p is not None else p
            for names, p in zip(gaps, p_values, strict=True)
        ]
        if corrected:
            p_values = holm(p_values)
        estimate = partial(self.estimate, present=present, empty=empty, n=n)
        return tuple(
            Difference(first=first, second=second, estimate=estimate(gap), p=p)
            for ((first, second), gap), p in zip(gaps.items(), p_values, strict=True)
        )

    def p_of_part(self, part: Floats, whole: Floats, share: float) -> float | None:
        """The p of a part's figure against the whole's. The part holds this `share` of the cases.

        A part with few units resamples to little more than itself. So the error is at least that
        of a part of this size which is drawn at random.
        """
        gap = part - whole
        known = np.isfinite(gap[1:])
        if not np.isfinite(gap[0]) or not known.any() or share >= 1 or self.groups < 2:
            return None
        error = max(gap[1:][known].std(), whole[1:][known].std() * np.sqrt(1 / share - 1))
        if error < 1e-12:
            return None
        t = abs(gap[0]) / error / np.sqrt(self.groups / (self.groups - 1))
        return float(2 * special.stdtr(self.groups - 1, -t))

    def _units_among(self, present: ArrayLike) -> int:
        return int(np.count_nonzero(np.bincount(self._groups[np.asarray(present, dtype=bool)])))

    def _p_value(self, gap: Floats, units: int) -> float | None:
        """The level at which the interval of `estimate` would just reach zero."""
        resampled = gap[1:][np.isfinite(gap[1:])]
        if units < MIN_UNITS_FOR_INTERVAL or not np.isfinite(gap[0]) or _rests_on_few(gap):
            return None
        beyond = np.sum(resampled * np.sign(gap[0]) <= 0)
        tail = min(0.5, (beyond + 1) / (len(resampled) + 1))
        widening = np.sqrt(units / (units - 1))
        t = special.ndtri(tail) / widening
        error = resampled.std() * widening
        if self._many_tests and not beyond and error >= 1e-12:
            t = min(t, -abs(gap[0]) / error)
        return float(2 * special.stdtr(units - 1, t))


def effective_size(weights: NDArray[Any]) -> float:
    """How many cases of equal weight would say as much as these (Kish 1965)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def _reach(units: int) -> float:
    """How far a 95% interval reaches, in standard deviations of the resamples of so many units."""
    return float(np.sqrt(units / (units - 1)) * special.stdtrit(units - 1, 0.975))


def _rests_on_few(draws: Floats) -> bool:
    """Whether the figure is undefined in over 2% of resamples, as one on three units is."""
    return bool(np.isfinite(draws[1:]).mean() < 0.98)


def _numbered(keys: Keys) -> NDArray[np.intp]:
    """In the order in which they first appear."""
    if isinstance(keys, np.ndarray):
        _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
        return np.argsort(np.argsort(firsts))[codes]
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


@lru_cache(8)
def _draw(units: int, seed: int) -> tuple[NDArray[np.intp], Floats]:
    """Each unit's pool, and how often each pool is drawn: once in row 0, then by resample."""
    random, size = np.random.default_rng(seed), min(units, MAX_GROUPS)
    pools = random.permutation(units) % size if units > size else np.arange(units)
    weights = np.ones((RESAMPLES + 1, size))
    # In blocks, which stay in the processor's cache.
    for block in np.array_split(weights[1:], 40) if size else ():
        drawn = random.integers(size, size=block.shape) + size * np.arange(len(block))[:, None]
        block[:] = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
    weights.flags.writeable = False
    return pools, weights


def _membership(groups: NDArray[np.intp], size: int) -> Any:
    rows = len(groups)
    return sparse.csc_array((np.ones(rows), groups, np.arange(rows + 1)), shape=(size, rows))


def levels_of(units: Sequence[Mapping[str, str]]) -> dict[str, Sequence[Hashable]]:
    """The levels that every row names, for `Bootstrap`; with none, each row is a unit."""
    known = [name for name in (units[0] if units else ()) if all(name in row for row in units)]
    return {name: [row[name] for row in units] for name in known} or {"items": range(len(units))}


def divide(above: ArrayLike, below: ArrayLike) -> Floats:
    """NaN where `below` is zero, without a warning."""
    top, bottom = np.broadcast_arrays(np.asarray(above, float), np.asarray(below, float))
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=np.abs(bottom) > 1e-12)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down correction over the tests that are defined."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    corrected: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, index) in enumerate(ranked):
        floor = max(floor, min(1.0, p * (len(ranked) - rank)))
        corrected[index] = floor
    return corrected


def check_seed(seed: int) -> None:
    if seed < 0:
        raise DisqError(f"The seed must be 0 or more, not {seed}.")
