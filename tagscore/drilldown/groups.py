"""Every group that is tested: the articles that meet a condition on one column, or on each of two.

A condition allows a stretch of a column's codes. So the sums of all groups follow from one table of
sums for each column, and one for each pair of columns.
"""

from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from tagscore.drilldown.columns import MOST_RANGES, Searched
from tagscore.metrics.saddlepoint import Values
from tagscore.runtime.compiling import Array, U, kernel

Codes = npt.NDArray[np.uint16]  # one row per article, and one column for each that is searched

PAIRED_VALUES = MOST_RANGES  # of a column: its commonest values, or all of its ranges
_SIDE = PAIRED_VALUES + 2  # with no value, and with all others


class Condition(NamedTuple):
    column: int  # its place among those that are searched
    start: int  # the first code
    end: int  # the one after the last
    is_range: bool

    def is_near(self, other: "Condition") -> bool:
        """Whether it is the other, or reaches at most one range beyond it."""
        reach = int(self.is_range and other.is_range)
        is_within = other.start - reach <= self.start and self.end <= other.end + reach
        return self.column == other.column and is_within

    def holds(self, codes: Codes) -> npt.NDArray[np.bool_]:
        return (codes[:, self.column] >= self.start) & (codes[:, self.column] < self.end)


Group = tuple[Condition, ...]


def members(group: Group, codes: Codes) -> npt.NDArray[np.bool_]:
    return reduce(np.logical_and, (condition.holds(codes) for condition in group))


def _stretches(searched: Searched, is_paired: bool) -> npt.NDArray[np.int64]:
    """One row per condition: start, end. In a pair, a range is open at one end."""
    end = len(searched.values) + 1
    if searched.column.bins is None:
        codes = np.arange(min(end, PAIRED_VALUES + 1) if is_paired else end)
        return np.column_stack([codes, codes + 1])
    ranges = [each for each in combinations(range(1, end + 1), 2) if each != (1, end)]
    return np.array([(0, 1), *(each for each in ranges if not is_paired or {1, end} & set(each))])


class GroupSums:
    """Some sums for every group, to which articles are added batch by batch."""

    def __init__(self, searched: list[Searched], sums: int) -> None:
        self._searched = searched
        self._alone = [_stretches(each, is_paired=False) for each in searched]
        self._paired = [_stretches(each, is_paired=True) for each in searched]
        self._pairs = list(combinations(range(len(searched)), 2))
        self._by_code = [np.zeros((len(each.values) + 2, sums)) for each in searched]
        self._by_codes = np.zeros((len(self._pairs), _SIDE * _SIDE, sums))

    def add(self, codes: Codes, terms: Values) -> None:
        """`terms` has a row for each article, with what it adds to each sum."""
        for column, table in enumerate(self._by_code):
            _add_rows(table, np.ascontiguousarray(codes[:, column]), terms)
        paired = np.ascontiguousarray(codes.clip(max=_SIDE - 1).T)
        for (first, second), table in zip(self._pairs, self._by_codes, strict=True):
            _add_rows(table, paired[first] * np.uint16(_SIDE) + paired[second], terms)

    @property
    def singles(self) -> int:
        """How many groups have one condition. They come first."""
        return sum(map(len, self._alone))

    def by_group(self) -> Values:
        """One row per group, from the differences of running totals."""
        tables = []
        for table, stretches in zip(self._by_code, self._alone, strict=True):
            tables.append(_sum_stretches(table, stretches))
        for (first, second), table in zip(self._pairs, self._by_codes, strict=True):
            by_first = _sum_stretches(table.reshape(_SIDE, _SIDE, -1), self._paired[first])
            by_both = _sum_stretches(by_first.swapaxes(0, 1), self._paired[second]).swapaxes(0, 1)
            tables.append(by_both.reshape(-1, table.shape[-1]))
        return np.concatenate(tables)

    def group(self, row: int) -> Group:
        """The one in that row of `by_group`."""
        for column, stretches in enumerate(self._alone):
            if row < len(stretches):
                return (self._condition(column, stretches[row]),)
            row -= len(stretches)
        for pair in self._pairs:
            firsts, seconds = (self._paired[column] for column in pair)
            if row < len(firsts) * len(seconds):
                first, second = divmod(row, len(seconds))
                return self._condition(pair[0], firsts[first]), self._condition(
                    pair[1], seconds[second]
                )
            row -= len(firsts) * len(seconds)
        raise IndexError(row)

    def _condition(self, column: int, stretch: npt.NDArray[np.int64]) -> Condition:
        start, end = stretch.tolist()
        return Condition(column, start, end, bool(start and self._searched[column].column.bins))


def _sum_stretches(table: Values, stretches: npt.NDArray[np.int64]) -> Values:
    """Along its first axis."""
    totals = np.concatenate([np.zeros_like(table[:1]), table.cumsum(axis=0)])
    starts, ends = stretches.T
    sums: Values = totals[ends] - totals[starts]
    return sums


@kernel
def _add_rows(table: Array, places: Array, terms: Array) -> None:
    for row in range(len(places)):
        for column in range(terms.shape[1]):
            table[U(places[row]), column] += terms[row, column]
