import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tagscore.matching.segments import Segments
from tagscore.states.count import packing
from tagscore.states.count.packing import PackedRows

KEYS, SUMS, ARTICLES = ["a", "b"], ["flag", "count"], 40


@pytest.mark.parametrize("height", [0, 1, 500])
@pytest.mark.parametrize(
    "largest",
    [(0, 0), (0, 3), (2**12, 2**12), (2**13, 2**12), (2**14, 2**13), (2**31, 2**22)],
    ids=["no keys", "few bits", "32 bits", "33 bits", "32 bits without the segment", "64 bits"],
)
def test_sums_equal_those_of_a_group_by(height, largest, monkeypatch):
    monkeypatch.setattr(packing, "BATCH_ROWS", 5)
    random = np.random.default_rng(0)

    def draw(most, size=height):
        return random.choice(np.array([0, most // 2, most], np.uint32), size)

    rows = pl.DataFrame(
        {
            "article": random.integers(ARTICLES, size=height, dtype=np.uint32),
            "a": draw(largest[0]),
            "b": draw(largest[1]),
            "flag": random.random(height) < 0.3,
            "count": draw(3).astype(np.int64),
        }
    )
    packed = PackedRows.of(rows, KEYS, SUMS, ARTICLES)
    for count in (1, 7, ARTICLES):
        segments = Segments(draw(count - 1, ARTICLES), pl.DataFrame({"day": range(count)}))
        expected = rows.with_columns(segment=segments.by_article[rows["article"].to_numpy()])
        expected = expected.group_by("segment", *KEYS).agg(pl.sum(*SUMS)).sort("segment", *KEYS)
        sums = pl.concat(packed.add_up(segments)).group_by("segment", *KEYS, maintain_order=True)
        assert_frame_equal(sums.sum(), expected, check_dtypes=False)


@pytest.mark.parametrize("value", [0.5, -1, None, "text", 2**62])
def test_only_small_counts_are_packed(value):
    rows = pl.DataFrame({"article": [0], "key": [value], "count": [1]})
    assert PackedRows.of(rows, ["key"], ["count"], articles=2) is None
