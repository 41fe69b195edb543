import numpy as np
import polars as pl

from tagscore.runtime.series import arg_sort, as_numpy, stable_order


def test_hashes_that_differ_only_in_their_lowest_bits_are_put_in_order():
    hashes = np.array([2**63 + 1, 7, 2**63, 2, 7, 2**64 - 1, 0], np.uint64)
    assert arg_sort(hashes).tolist() == [6, 3, 1, 4, 2, 0, 5]


def test_equal_keys_stay_in_their_order():
    assert stable_order(np.array([2**32 - 1, 5, 0, 5], np.uint32)).tolist() == [2, 1, 3, 0]


def test_flags_are_unpacked_from_any_offset_and_across_chunks():
    flags = [place % 3 == 0 for place in range(40)]
    series = pl.concat([pl.Series(flags[:13]), pl.Series(flags[13:])], rechunk=False)
    for start, end in [(0, 40), (3, 12), (17, 39), (5, 5)]:
        assert as_numpy(series[start:end]).tolist() == flags[start:end]
