"""Chance-corrected agreement, for every resample at once.

The libraries that have these coefficients compute one value a call, which is too slow for 2,000
resamples of 100,000 ratings. The tests hold ours to theirs.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from disq_core.statistics.bootstrap import Bootstrap, Floats, divide


class Counts:
    """How many raters gave each item each label. Only items with two or more ratings are paired.

    For the ordinal level, `labels` must be in order.
    """

    def __init__(
        self, items: Sequence[Sequence[Hashable]], labels: Sequence[Hashable], bootstrap: Bootstrap
    ) -> None:
        self.labels, self._bootstrap = labels, bootstrap
        column = {label: index for index, label in enumerate(labels)}
        self.ratings = np.array([len(of_item) for of_item in items], dtype=int)
        self.paired = self.ratings >= 2
        rows = np.repeat(np.arange(len(items)), self.ratings)
        columns = np.array([column[label] for of_item in items for label in of_item], dtype=int)
        self._table = sparse.csr_array(
            (np.ones(len(rows)), (rows, columns)), shape=(len(items), len(labels))
        )
        pairs = self.ratings * (self.ratings - 1)
        agreeing = self._table.multiply(self._table).sum(axis=1) - self.ratings
        self.agreement = np.nan_to_num(divide(agreeing, pairs))
        """For each item, the share of its pairs of ratings that agree."""

    def _weighted(self, weight: Any) -> Any:
        return sparse.diags_array(np.asarray(weight, float)) @ self._table

    def _same(self, weight: Any) -> Floats:
        """How often two ratings that are drawn by `weight` have one label."""
        weighted = self._weighted(weight)
        return _by_chance(weighted, weighted, self._bootstrap)

    def _observed(self) -> Floats:
        return self._bootstrap.ratio_draws(self.agreement, self.paired)

    def alpha(self, level: str) -> Floats:
        """Krippendorff's α (2011): 1 − observed over expected disagreement."""
        if level == "interval":
            return self._interval_alpha()
        totals = self._bootstrap.sums(self._weighted(self.paired))
        n = totals.sum(axis=1)
        if level == "nominal":
            observed = self._bootstrap.sums(self.paired * self.ratings * (1 - self.agreement))
            expected = n**2 - (totals**2).sum(axis=1)
        elif level == "masi":
            distance = masi_distances(self.labels)
            within = self._table.multiply(self._table @ distance).sum(axis=1)
            observed = self._bootstrap.sums(within / np.maximum(self.ratings - 1, 1))
            expected = ((totals @ distance) * totals).sum(axis=1)
        else:
            # The ordinal distance is the interval distance between mid-ranks.
            places = np.cumsum(totals, axis=1) - totals / 2
            observed = self._squared_gaps(places)
            centred = places - divide((totals * places).sum(axis=1), n)[:, None]
            expected = 2 * n * (totals * centred**2).sum(axis=1)
        varied = np.count_nonzero(totals, axis=1) > 1
        return np.where(varied, 1 - (n - 1) * divide(observed, expected), np.nan)

    def _interval_alpha(self) -> Floats:
        """From sums and sums of squares, so the number of different values costs nothing."""
        values = np.array(self.labels, dtype=float)
        values -= np.median(values) if len(values) else 0
        size, total, squares = (self.paired * (self._table @ values**k) for k in range(3))
        within = (size * squares - total**2) / np.maximum(size - 1, 1)
        sums = self._bootstrap.sums(np.column_stack([size, total, squares, within]))
        n, total, squares, observed = sums.T
        expected = n * squares - total**2
        varied = expected > 1e-12 * n * squares
        return 1 - (n - 1) * observed / np.where(varied, expected, np.nan)

    def _squared_gaps(self, places: Floats) -> Floats:
        """The coincidences of every two different labels, each times their squared distance."""
        table, size = self._table, len(self.labels)
        entries = np.diff(table.indptr)
        item = np.repeat(np.arange(len(entries)), entries)
        after = table.indptr[1:][item] - np.arange(len(item)) - 1
        first = np.repeat(np.arange(len(item)), after)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(after) - after, after)
        codes = table.indices[first].astype(np.int64) * size + table.indices[second]
        kinds, column = np.unique(codes, return_inverse=True)
        weight = 2 * table.data[first] * table.data[second] / (self.ratings[item[first]] - 1)
        coincidences = sparse.csc_array(
            (weight, (item[first], column)), shape=(len(entries), len(kinds))
        )
        total = np.zeros(len(places))
        for start in range(0, len(kinds), 2000):
            block = kinds[start : start + 2000]
            gaps = (places[:, block // size] - places[:, block % size]) ** 2
            total += (self._bootstrap.sums(coincidences[:, start : start + 2000]) * gaps).sum(1)
        return total

    def fleiss_kappa(self) -> Floats:
        """Fleiss (1971). The caller sees to it that the paired items have equally many ratings."""
        chance = self._same(self.paired)
        return divide(self._observed() - chance, 1 - chance)

    def gwet_ac1(self) -> Floats:
        """Gwet (2008). Items with one rating count towards the labels' prevalence."""
        chance = divide(1 - self._same(1 / np.maximum(self.ratings, 1)), len(self.labels) - 1)
        return divide(self._observed() - chance, 1 - chance)

    def confusion(self) -> list[list[int]]:
        """Unordered pairs of ratings of one item; the matrix is symmetric."""
        pairs = (self._table.T @ self._table).toarray()
        np.fill_diagonal(pairs, (pairs.diagonal() - self._table.sum(axis=0)) / 2)
        return [[round(count) for count in row] for row in pairs]


def cohen_kappa(
    first: Sequence[Hashable], second: Sequence[Hashable], bootstrap: Bootstrap
) -> Floats:
    """Cohen (1960), from two raters' labels for the same items."""
    column = {label: index for index, label in enumerate(dict.fromkeys([*first, *second]))}
    codes = [np.array([column[label] for label in labels]) for labels in (first, second)]
    ones, rows = np.ones(len(first)), np.arange(len(first))
    a, b = (
        sparse.csr_array((ones, (rows, code)), shape=(len(rows), len(column))) for code in codes
    )
    chance = _by_chance(a, b, bootstrap)
    return divide(bootstrap.ratio_draws(codes[0] == codes[1], ones) - chance, 1 - chance)


def _by_chance(first: Any, second: Any, bootstrap: Bootstrap) -> Floats:
    """How often two ratings, one from each table of items × labels, have the same label."""
    sizes = bootstrap.sums(np.column_stack([first.sum(axis=1), second.sum(axis=1)]))
    common = np.flatnonzero(first.sum(axis=0) * second.sum(axis=0))
    tables, same = [sparse.csc_array(table) for table in (first, second)], np.zeros(len(sizes))
    for start in range(0, len(common), 2000):
        a, b = (bootstrap.sums(table[:, common[start : start + 2000]]) for table in tables)
        same += (a * b).sum(axis=1)
    return divide(same, sizes.prod(axis=1))


def masi_distances(sets: Sequence[Any]) -> Any:
    """Passonneau's MASI (2006) between every two sets: 1 − Jaccard × monotonicity."""
    column = {member: index for index, member in enumerate({m for s in sets for m in s})}
    members = np.zeros((len(sets), len(column)))
    for row, of_row in enumerate(sets):
        members[row, [column[member] for member in of_row]] = 1
    shared, sizes = members @ members.T, members.sum(axis=1)
    nested = shared == np.minimum.outer(sizes, sizes)
    jaccard = np.nan_to_num(divide(shared, np.add.outer(sizes, sizes) - shared))
    distance = 1 - jaccard * np.where(nested, 2 / 3, 1 / 3)
    np.fill_diagonal(distance, 0)
    return distance
