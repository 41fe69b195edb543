"""The sums behind average precision and ROC AUC, exact, from scores that stream by in order.

Each true cell adds the precision among the cells that score at least as high, and the false cells
above it, of which the tied ones count half. Where cells have weights, each counts by its own.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from tagscore.runtime.compiling import Array, U, helper, kernel
from tagscore.states.custom.score_files import ScoredCells

AREA_SUMS = ("scored_true", "scored_false", "precision_sum", "misordered")

# The columns of the running sums: those above, and the latest score with the cells that have it.
_COLUMNS = 7
_TRUE, _FALSE, _PRECISION, _MISORDERED, _TIED_SCORE, _TIED_TRUE, _TIED_FALSE = range(_COLUMNS)


def sum_areas(batches: Iterable[ScoredCells], topics: int) -> pl.DataFrame:
    """One row per topic number, and a last one for all cells at once.

    The cells come by falling score. Each row has the highest and lowest of them all.
    """
    sums = np.zeros((topics + 1, _COLUMNS))
    highest = lowest = None
    for cells in batches:
        if len(cells.score):
            highest = float(cells.score[0]) if highest is None else highest
            lowest = float(cells.score[-1])
            weight = np.ones(len(cells.score)) if cells.weight is None else cells.weight
            _add_cells(sums, cells.topic, cells.score, cells.is_true, weight)
    _end_ties(sums)
    return pl.DataFrame(sums[:, : len(AREA_SUMS)], list(AREA_SUMS), orient="row").with_columns(
        lowest_score=pl.lit(lowest, pl.Float64), highest_score=pl.lit(highest, pl.Float64)
    )


@kernel
def _add_cells(sums: Array, topic: Array, score: Array, is_true: Array, weight: Array) -> None:
    for cell in range(len(score)):
        true_weight = weight[cell] * is_true[cell]
        for row in (U(topic[cell]), U(len(sums) - 1)):
            if sums[row, _TIED_SCORE] != score[cell]:
                _end_tie(sums, row)
                sums[row, _TIED_SCORE] = score[cell]
            sums[row, _TIED_TRUE] += true_weight
            sums[row, _TIED_FALSE] += weight[cell] - true_weight


@kernel
def _end_ties(sums: Array) -> None:
    for row in range(len(sums)):
        _end_tie(sums, U(row))


@helper
def _end_tie(sums: Array, row: U) -> None:
    tied_true, tied_false = sums[row, _TIED_TRUE], sums[row, _TIED_FALSE]
    true, false = sums[row, _TRUE] + tied_true, sums[row, _FALSE] + tied_false
    if true > 0:
        sums[row, _PRECISION] += tied_true * (true / (true + false))
        sums[row, _MISORDERED] += tied_true * (false - tied_false / 2)
    sums[row, _TRUE], sums[row, _FALSE] = true, false
    sums[row, _TIED_TRUE] = sums[row, _TIED_FALSE] = 0
