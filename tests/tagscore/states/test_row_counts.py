import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tagscore.states.row_counts import count_rows

CONDITIONS = {"all": pl.lit(True), "flagged": pl.col("flag"), "plain": ~pl.col("flag")}


@pytest.mark.parametrize("height", [0, 1, 500])
@pytest.mark.parametrize(
    "largest",
    [(0, 0, 0), (5, 0, 3), (2**15, 2**14, 0), (2**15, 2**15, 0), (2**31, 2**30, 0), (2**31,) * 3],
    ids=["1 bit", "6 bits", "32 bits", "33 bits", "64 bits", "97 bits"],
)
def test_counts_equal_those_of_a_group_by(height, largest):
    random = np.random.default_rng(0)
    keys = {
        name: random.choice(np.array([0, most // 2, most], np.uint32), height)
        for name, most in zip("abc", largest, strict=True)
    }
    table = pl.DataFrame(keys | {"flag": random.random(height) < 0.3})

    expected = table.with_columns(**CONDITIONS).group_by(*keys).agg(pl.sum(*CONDITIONS))
    counted = count_rows(table, list(keys), CONDITIONS)

    assert_frame_equal(counted, expected.sort(*keys), check_dtypes=False)
