import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tagscore.states.count import packing
from tagscore.states.count.packing import RowCounter, Segmenting

CONDITIONS = {"all": pl.lit(True), "flagged": pl.col("flag"), "plain": ~pl.col("flag")}
KEYS, ARTICLES = ["segment", "a", "b"], 40


@pytest.mark.parametrize("height", [0, 1, 500])
@pytest.mark.parametrize(
    "largest",
    [(0, 0, 0), (5, 0, 3), (2**15, 2**14, 0), (2**15, 2**15, 0), (2**31, 2**30, 0), (2**31,) * 3],
    ids=["2 bits", "6 bits", "32 bits", "33 bits", "64 bits", "97 bits"],
)
def test_counts_equal_those_of_a_group_by(height, largest, monkeypatch):
    monkeypatch.setattr(packing, "BATCH_ROWS", 5)
    random = np.random.default_rng(0)

    def draw(most, size):
        return random.choice(np.array([0, most // 2, most], np.uint32), size)

    table = pl.DataFrame(
        {
            "article": random.integers(ARTICLES, size=height, dtype=np.uint32),
            "a": draw(largest[1], height),
            "b": draw(largest[2], height),
            "flag": random.random(height) < 0.3,
        }
    )
    counter = RowCounter(table, ["a", "b"], CONDITIONS)
    for share_left_out in (0, 0.3, 1):
        segments, left_out = draw(largest[0], ARTICLES), largest[0] + 1
        segments[random.random(ARTICLES) < share_left_out] = left_out
        rows = table.with_columns(segment=segments[table["article"].to_numpy()], **CONDITIONS)
        expected = rows.filter(pl.col("segment") != left_out).group_by(KEYS)

        batches = counter.count(Segmenting(segments, left_out))
        counted = pl.concat(batches).group_by(KEYS, maintain_order=True).sum()

        assert_frame_equal(
            counted, expected.agg(pl.sum(*CONDITIONS)).sort(KEYS), check_dtypes=False
        )
