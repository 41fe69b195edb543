"""A shard's rows as sorted pairs of integers.

Topics are numbered in the order of their text. Articles are numbered in the order of their ids'
hashes, which sort many times faster; the text still decides which ids are the same.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from tagscore.flows.read.parts import hash_ids, starts_run

NO_TOPIC = 2**32 - 1
UNKNOWN_TOPIC = 2**32 - 2
_PAIR_COLUMNS = ("topic", "score", "bits")


@dataclass
class Rows:
    """One source. An article's rows usually lie together, so only each run's head keeps the id."""

    heads: pl.DataFrame  # article_id (article, once numbered) and facts
    rows: pl.DataFrame  # starts_run, topic, and perhaps score and bits


def load(batches: Iterable[pl.DataFrame]) -> Rows:
    heads, rows = [], []
    for batch in batches:
        about_article = [name for name in batch.columns if name not in _PAIR_COLUMNS]
        starts = batch.select(starts_run(*about_article)).to_series()
        heads.append(batch.select(about_article).filter(starts))
        rows.append(batch.with_columns(starts_run=starts).drop(about_article))
    no_rows = {"topic": pl.Categorical(), "score": pl.Float64(), "bits": pl.UInt8()}
    return Rows(
        pl.concat(heads or [pl.DataFrame(schema={"article_id": pl.String})]),
        pl.concat(rows or [pl.DataFrame(schema=no_rows | {"starts_run": pl.Boolean()})]),
    )


def number_articles(sources: dict[str, Rows]) -> pl.Series:
    """Replace the heads' ids with numbers. Returns the ids by number."""
    ids = pl.concat([source.heads["article_id"] for source in sources.values()], rechunk=True)
    hashes = hash_ids(ids)
    order = hashes.arg_sort()
    is_new = changes(ids.gather(order))
    if is_new.sum() > changes(hashes.gather(order)).sum():  # two ids share a hash
        order = pl.select(pl.arg_sort_by(pl.lit(hashes), pl.lit(ids))).to_series()
        is_new = changes(ids.gather(order))
    numbers, start = spread(order, is_new.cum_sum() - 1, len(ids), default=0), 0
    for source in sources.values():
        article = numbers.slice(start, source.heads.height)
        source.heads = source.heads.with_columns(article=article).drop("article_id")
        start += source.heads.height
    return ids.gather(order.filter(is_new))


def number_topics(
    sources: list[Rows], aliases: dict[str, str], known: pl.DataFrame | None
) -> pl.Series:
    """Replace the rows' topics with numbers. Returns the names by number."""
    given = pl.concat([source.rows["topic"].unique() for source in sources]).unique().drop_nulls()
    names = given.cast(pl.String).replace(aliases | {"": None})
    kept = names.drop_nulls().unique().sort()
    if known is not None:
        kept = kept.filter(kept.is_in(known["topic"].implode()))
    numbers = names.replace_strict(
        kept, row_numbers(len(kept)), default=UNKNOWN_TOPIC, return_dtype=pl.UInt32
    ).set(names.is_null(), NO_TOPIC)
    codes = given.to_physical()
    lookup = spread(codes, numbers, max(codes, default=0) + 1)
    for source in sources:
        topics = lookup.gather(source.rows["topic"].to_physical()).fill_null(NO_TOPIC)
        source.rows = source.rows.with_columns(topic=topics)
    return kept.alias("name")


def sorted_pairs(source: Rows, scored: bool) -> pl.DataFrame:
    """Every row as key, article and topic, by key. Of equal keys the highest score is first."""
    rows = source.rows
    article = source.heads["article"].gather(rows["starts_run"].cum_sum() - 1)
    key = pair_key(article, rows["topic"])
    if scored:
        pairs = rows.select("score", "bits").with_columns(key).sort("key")
        if (pairs["key"] == pairs["key"].shift()).any():
            pairs = pairs.sort("key", "score", "bits", descending=[False, True, False])
    else:
        pairs = key.sort().to_frame()
    return pairs.rechunk().with_columns(
        article=high_half(pairs["key"]), topic=low_half(pairs["key"])
    )


def pair_key(high: pl.Series, low: pl.Series) -> pl.Series:
    """Two 32-bit numbers as one, which sorts like the pair."""
    return (high.cast(pl.UInt64) * 2**32 + low.cast(pl.UInt64)).rechunk().alias("key")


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


def changes(values: pl.Series) -> pl.Series:
    """True for the first value, and for each that differs from the one before."""
    return values.ne_missing(values.shift())


def place_in_run(values: pl.Series) -> pl.Series:
    """1, 2, 3, ... along each run of equal values."""
    starts = changes(values)
    return row_numbers(len(starts)) - starts.arg_true().gather(starts.cum_sum() - 1) + 1
