import polars as pl

from tagscore.runtime.series import arg_sort


def test_hashes_that_differ_only_in_their_lowest_bits_are_put_in_order():
    hashes = pl.Series([2**63 + 1, 7, 2**63, 2, 7, 2**64 - 1, 0], dtype=pl.UInt64)
    assert hashes.gather(arg_sort(hashes)).equals(hashes.sort())
