"""A segment is those articles of a shard that have some values in common, such as day and desk."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
import polars.selectors as cs

from tagscore.matching.lists import as_key, group_rows
from tagscore.runtime.cache import Folds
from tagscore.runtime.series import changes, find_used, look_up, row_numbers, spread
from tagscore.shards.hashing import Numbers


@dataclass(frozen=True)
class Segments:
    by_article: Numbers  # each article's segment
    rows: pl.DataFrame  # what each segment's articles share. Its place is its number.

    def of(self, articles: pl.Series) -> pl.Series:
        """The segment of each of these."""
        return pl.Series("segment", look_up(self.by_article, articles.to_numpy()))

    @property
    def members(self) -> pl.Series:
        """One article of each segment."""
        return spread(pl.Series(self.by_article), row_numbers(len(self.by_article)), len(self.rows))

    def sorted_by(self, *columns: str) -> "Segments":
        order = self.rows.select(pl.arg_sort_by(columns)).to_series()
        numbers = order.arg_sort().to_numpy(writable=True)
        return Segments(look_up(numbers, self.by_article), self.rows[order])

    def split_by(self, column: pl.Series, values: int) -> "Segments":
        """With one more column to share, in which each article has a number below `values`."""
        joint = self.by_article * np.uint32(values) + column.to_numpy()
        is_used = find_used(joint, self.rows.height * values)
        segment, value = np.divmod(np.flatnonzero(is_used), values)
        rows = self.rows[segment].with_columns(pl.Series(column.name, value, column.dtype))
        return Segments(look_up(is_used.cumsum(dtype=np.uint32) - 1, joint), rows)


def find_segments(articles: pl.DataFrame) -> Segments:
    """From one row per article, with all that a segment's articles share."""
    varying = [column for column in articles if changes(column).sum() > 1]  # `as_key` is slower
    by_article, rows = np.zeros(articles.height, np.uint32), articles.head(1)
    if varying:
        groups = group_rows(*map(as_key, varying))
        by_article[groups.rows] = groups.lists.articles()
        rows = articles[groups.rows.take(groups.lists.starts[:-1])]
    return Segments(by_article, rows.cast({cs.enum() | cs.categorical(): pl.String}))


def fold_days(day: pl.Series, cuts: list[date]) -> tuple[pl.Series, Folds]:
    """Each day as it is stored, and what was folded."""
    spans = day.drop_nulls().unique().sort().to_frame("day")
    stored_as = pl.col("day")
    for cut in reversed(cuts):
        is_before = pl.col("day") < cut
        stored_as = (
            pl.when(is_before).then(pl.col("day").filter(is_before).max()).otherwise(stored_as)
        )
    spans = spans.with_columns(stored_as=stored_as)
    firsts = spans.unique("stored_as", keep="first", maintain_order=True)
    if firsts.height < spans.height:
        day = day.replace_strict(spans["day"], spans["stored_as"])
    return day, Folds(cuts=cuts, spans=firsts.rows())
