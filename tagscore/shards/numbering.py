"""A shard's rows as sorted pairs of integers.

Topics are numbered in the order of their text. Articles are numbered in the order of their ids'
hashes, which sort many times faster; the text still decides which ids are the same.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
import polars as pl

from tagscore.runtime.series import arg_sort, changes, row_numbers, spread
from tagscore.shards import hashing

_PAIR_COLUMNS = ("topic", "score", "bits")


@dataclass
class Rows:
    """One source. An article's rows usually lie together, so only each run's head keeps the id."""

    heads: pl.DataFrame  # article_id (article, once numbered) and attributes
    rows: pl.DataFrame  # starts_run, topic, and perhaps score and bits


def load(batches: Iterable[pl.DataFrame]) -> Rows:
    """A run ends wherever the id or an attribute changes."""
    heads, rows = [], []
    for batch in batches:
        about_article = [name for name in batch.columns if name not in _PAIR_COLUMNS]
        starts = reduce(or_, (changes(batch[name]) for name in about_article))
        head = {name: batch[name].filter(starts) for name in about_article}
        head["article_id"] = _compact(head["article_id"])
        heads.append(pl.DataFrame(head))
        rows.append(batch.drop(about_article).hstack([starts.alias("starts_run")]))
    no_rows = {"topic": pl.Categorical(), "score": pl.Float64(), "bits": pl.UInt8()}
    return Rows(
        pl.concat(heads or [pl.DataFrame(schema={"article_id": pl.String})]),
        pl.concat(rows or [pl.DataFrame(schema=no_rows | {"starts_run": pl.Boolean()})]),
    )


def _compact(texts: pl.Series) -> pl.Series:
    """A copy. A filtered series would keep the text of all of its batch's rows in memory."""
    return texts + ""


def number_articles(sources: dict[str, Rows]) -> pl.DataFrame:
    """Replace the heads' ids with numbers. Returns article_id and hash by number."""
    ids = pl.concat([source.heads["article_id"] for source in sources.values()], rechunk=True)
    hashes = hashing.hash_ids(ids)
    order = arg_sort(hashes)
    numbers, firsts = _number_runs(hashes, order)
    if (ids.gather(firsts.gather(numbers)) != ids).any():  # two ids share a hash
        order = pl.DataFrame([hashes, ids]).select(pl.arg_sort_by("hash", ids.name)).to_series()
        numbers, firsts = _number_runs(ids, order)
    start = 0
    for source in sources.values():
        article = numbers.slice(start, source.heads.height)
        source.heads = source.heads.with_columns(article=article).drop("article_id")
        start += source.heads.height
    return pl.DataFrame([ids.gather(firsts), hashes.gather(firsts)])


def _number_runs(values: pl.Series, order: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each row's number, and each number's first row. In `order`, equal values are neighbours."""
    is_new = changes(values.gather(order))
    return spread(order, is_new.cum_sum() - 1, len(order), default=0), order.filter(is_new)


def is_present(source: Rows, articles: int) -> pl.Series:
    """Whether the source has a row for each of that many articles."""
    article = source.heads["article"]
    return spread(article, article, articles).is_not_null()


def number_topics(
    sources: list[Rows], aliases: dict[str, str], known: pl.DataFrame | None
) -> pl.Series:
    """Replace the rows' topics with numbers. Returns the names by number. The next number
    stands for any unknown topic, and the one after it for a row without a topic."""
    given = pl.concat(_distinct(source.rows["topic"]) for source in sources).unique()
    names = given.cast(pl.String).replace(aliases | {"": None})
    kept = names.drop_nulls().unique().sort()
    if known is not None:
        kept = kept.filter(kept.is_in(known["topic"].implode()))
    unknown, no_topic = len(kept), len(kept) + 1
    numbers = names.replace_strict(
        kept, row_numbers(len(kept)), default=unknown, return_dtype=pl.UInt32
    ).set(names.is_null(), no_topic)
    codes = given.to_physical()
    lookup = spread(codes, numbers, max(codes, default=0) + 1)
    for source in sources:
        topics = lookup.gather(source.rows["topic"].to_physical()).fill_null(no_topic)
        source.rows = source.rows.with_columns(topic=topics)
    return kept.alias("name")


def _distinct(topics: pl.Series) -> pl.Series:
    codes = np.bincount(topics.drop_nulls().to_physical().to_numpy()).nonzero()[0]
    return pl.Series(codes, dtype=pl.UInt32).cat.to(topics.dtype)


def sorted_pairs(source: Rows, scored: bool, articles: int, topics: int) -> pl.DataFrame:
    """Every row as key, article and topic, by key. Of equal keys the highest score is first."""
    rows, shift = source.rows, (topics + 1).bit_length()
    width = np.uint32 if articles << shift <= 2**32 else np.uint64  # narrow keys sort faster
    lengths = np.diff(rows["starts_run"].arg_true().to_numpy(), append=rows.height)
    keys = np.left_shift(source.heads["article"].to_numpy(), shift, dtype=width).repeat(lengths)
    keys |= rows["topic"].to_numpy()
    if scored:
        pairs = rows.select("score", "bits").with_columns(key=keys).sort("key")
        if not changes(pairs["key"]).all():
            pairs = pairs.sort("key", "score", "bits", descending=[False, True, False])
    else:
        keys.sort()
        pairs = pl.DataFrame({"key": keys})
    keys = pairs["key"].to_numpy()
    return pairs.rechunk().with_columns(
        article=(keys >> shift).astype(np.uint32, copy=False),
        topic=(keys & (2**shift - 1)).astype(np.uint32, copy=False),
    )
