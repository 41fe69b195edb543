"""The sums of the state `tallies`: which articles a run knows, and what became of their rows."""

from dataclasses import dataclass

import polars as pl

from tagscore.inputs.days import Days
from tagscore.inputs.rows import DAY
from tagscore.shards.segments import COUNTED, ONLY_WATCHED


@dataclass(frozen=True)
class Tallies:
    rows: pl.DataFrame  # one per source, day and status, with the days outside the run too

    def within(self, days: Days) -> "Tallies":
        """Articles without a day stay."""
        return Tallies(self.rows.filter(days.include(self.rows[DAY])))

    def with_status(self, *statuses: str) -> "Tallies":
        return Tallies(self.rows.filter(pl.col("status").is_in(statuses)))

    def judged(self, days: Days) -> "Tallies":
        return self.within(days).with_status(COUNTED)

    def watched(self, days: Days) -> "Tallies":
        """Where there are dates, an article without one is not known to be among them."""
        rows = self.within(days).with_status(COUNTED, *ONLY_WATCHED).rows
        return Tallies(rows if days == Days() else rows.drop_nulls(DAY))

    def total(self, source: str, column: str) -> int:
        return int(self.rows.filter(source=source)[column].sum())

    @property
    def articles_by_day(self) -> pl.DataFrame:
        """In order: day, articles. Every source's tally knows all articles, so any will do."""
        one_source = self.rows.unique([DAY, "status"])
        return one_source.group_by(DAY).agg(articles=pl.sum("known_articles")).sort(DAY)

    @property
    def articles(self) -> int:
        """Whichever sources have rows for them."""
        return int(self.articles_by_day["articles"].sum())
