import numpy as np

from tagscore.runtime.series import arg_sort


def test_hashes_that_differ_only_in_their_lowest_bits_are_put_in_order():
    hashes = np.array([2**63 + 1, 7, 2**63, 2, 7, 2**64 - 1, 0], np.uint64)
    assert arg_sort(hashes).tolist() == [6, 3, 1, 4, 2, 0, 5]
