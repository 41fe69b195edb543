"""Operations on columns of integers, with which sorting takes the place of hash tables."""

import numpy as np
import polars as pl


def sort_keys(keys: pl.Series) -> pl.Series:
    """Through NumPy, whose vectorised sort takes half the time of Polars' own."""
    return pl.Series(keys.name, np.sort(keys.to_numpy()))


def arg_sort(hashes: pl.Series) -> pl.Series:
    """The order of 64-bit hashes, in less time than Polars takes.

    Row numbers ride through a plain sort in the hashes' lowest bits. A merge sort, which is linear
    on what is nearly in order, then mends the few hashes that differ only in those bits.
    """
    values = hashes.to_numpy()
    low_bits = np.uint64(2 ** len(hashes).bit_length() - 1)
    keys = values & ~low_bits
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    order = (keys & low_bits).astype(np.uint32)
    return pl.Series(order.take(values.take(order).argsort(kind="stable")))


def changes(values: pl.Series) -> pl.Series:
    """True for the first value, and for each that differs from the one before."""
    first = pl.Series(values.name, [True][: len(values)], pl.Boolean)
    return first.append(values[1:].ne_missing(values[:-1])).rechunk()


def pair_key(high: pl.Series, low: pl.Series) -> pl.Series:
    """Two 32-bit numbers as one, which sorts like the pair."""
    keys = np.left_shift(high.to_numpy(), 32, dtype=np.uint64)
    keys |= low.to_numpy()
    return pl.Series("key", keys)


def high_half(keys: pl.Series) -> pl.Series:
    return (keys // 2**32).cast(pl.UInt32)


def low_half(keys: pl.Series) -> pl.Series:
    """Through NumPy, because Polars' wrapping cast keeps a sorted series marked as sorted."""
    return pl.Series(keys.to_numpy().astype("uint32"))


def row_numbers(count: int) -> pl.Series:
    return pl.int_range(count, dtype=pl.UInt32, eager=True)


def spread(
    places: pl.Series, values: pl.Series, length: int, default: int | None = None
) -> pl.Series:
    """A series of `length` with the numbers `values` at `places`."""
    return pl.repeat(default, length, dtype=values.dtype, eager=True).scatter(places, values)


def per_article(article: pl.Series, articles: int) -> pl.Series:
    """How often each article occurs in a sorted series."""
    runs = article.rle().struct
    return spread(runs.field("value"), runs.field("len"), articles, default=0)


def place_in_run(values: pl.Series) -> pl.Series:
    """1, 2, 3, ... along each run of equal values."""
    starts = changes(values)
    return row_numbers(len(starts)) - starts.arg_true().gather(starts.cum_sum() - 1) + 1
