"""Synthetic archives: daily partitions, text ids of 28 characters and Zipf-distributed topics."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl

FIRST_DAY = date(2016, 1, 1)
Numbers = npt.NDArray[np.int64]


@dataclass(frozen=True)
class Archive:
    days: int = 20
    articles: int = 500_000  # a day
    topics: int = 5_000

    def write(self, folder: Path, *sources: str) -> None:
        """Sources are truth, predictions, rival, scored and articles. What exists is kept."""
        for day in range(self.days):
            for source in sources:
                file = partition(folder / source, day) / "part-0.parquet"
                if not file.exists():
                    self.table(source, day).write_parquet(file.with_name("_draft"), mkdir=True)
                    file.with_name("_draft").rename(file)

    def table(self, source: str, day: int) -> pl.DataFrame:
        random = np.random.default_rng([day, len(source)])
        if source == "articles":
            facts = {"desk": 12, "language": 5, "author": 200}
            draws = {
                name: random.integers(count, size=self.articles) for name, count in facts.items()
            }
            columns = {name: f"{name}-" + pl.Series(draws[name]).cast(pl.String) for name in draws}
            return pl.DataFrame({"article_id": self._ids(day), **columns})
        keys = true = self._draw(np.random.default_rng(day), 2.2, least=1)
        if source != "truth":
            kept = true[random.random(len(true)) < 0.8]
            invented = self._draw(random, 21.8 if source == "scored" else 0.7, least=0)
            keys = _distinct(np.concatenate([kept, invented]))
        names = "topic-" + pl.int_range(self.topics, eager=True).cast(pl.String)
        article, topic = np.divmod(keys, self.topics)
        rows = pl.DataFrame(
            {"article_id": self._ids(day).gather(article), "topic": names.gather(topic)}
        )
        if source != "scored":
            return rows
        logits = random.normal(
            np.where(pl.Series(keys).is_in(pl.Series(true).implode()), 1.5, -3), 1.6
        )
        return rows.with_columns(score=pl.Series(1 / (1 + np.exp(-logits)), dtype=pl.Float32))

    def _draw(self, random: np.random.Generator, mean: float, least: int) -> Numbers:
        """Distinct pairs, each as article * topics + topic."""
        articles = np.repeat(np.arange(self.articles), least + random.poisson(mean, self.articles))
        shares = np.cumsum(1 / np.arange(1, self.topics + 1))
        topics = np.searchsorted(shares, random.random(len(articles)) * shares[-1])
        return _distinct(articles * self.topics + topics)

    def _ids(self, day: int) -> pl.Series:
        """In no order, as in an export."""
        numbers = np.random.default_rng(day).permutation(self.articles) + day * self.articles
        return "urn:newsroom:item:" + pl.Series(numbers).cast(pl.String).str.zfill(10)


def _distinct(numbers: Numbers) -> Numbers:
    return pl.Series(numbers).sort().unique(maintain_order=True).to_numpy()


def partition(folder: Path, day: int) -> Path:
    return folder / f"date={FIRST_DAY + timedelta(days=day)}"


def scatter(source: Path, target: Path, files: int = 20) -> None:
    """The same rows, shuffled over files without partitions, so that no article stays together."""
    for number, rows in enumerate(_shuffled(source, files) if not target.exists() else []):
        rows.write_parquet(target / f"part-{number}.parquet", mkdir=True)


def _shuffled(source: Path, files: int) -> Iterator[pl.DataFrame]:
    rows = pl.read_parquet(source, hive_partitioning=False)
    yield from rows.sample(fraction=1, shuffle=True, seed=0).iter_slices(len(rows) // files + 1)
