import polars as pl

from tagscore.runtime.series import as_numpy


def test_flags_are_unpacked_from_any_offset_and_across_chunks():
    flags = [place % 3 == 0 for place in range(40)]
    series = pl.concat([pl.Series(flags[:13]), pl.Series(flags[13:])], rechunk=False)
    for start, end in [(0, 40), (3, 12), (17, 39), (5, 5)]:
        assert as_numpy(series[start:end]).tolist() == flags[start:end]
