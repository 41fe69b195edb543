"""`python -m benchmarks.growth [CASE ...]`: very large and very odd archives, within a budget."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.archive import Archive, partition
from benchmarks.measure import COUNTS_ONLY, DATA, apart, tagscore
from tagscore.runtime.storage import write_batches

SIDES = ("truth", "predictions")


def reference(folder: Path) -> None:
    Archive().write(folder, *SIDES)


def billion(folder: Path) -> None:
    Archive(days=320).write(folder, *SIDES)


def one_file(folder: Path) -> None:
    """Truth alone has 200M rows."""
    archive = Archive(days=129)
    for side in SIDES:
        write_batches((archive.table(side, day) for day in range(archive.days)), folder / side)


def million_topics(folder: Path) -> None:
    Archive(topics=1_000_000).write(folder, *SIDES)


def small_partitions(folder: Path) -> None:
    Archive(days=3650, articles=2740).write(folder, *SIDES)


def topic_on_every_article(folder: Path) -> None:
    Archive().write(folder, *SIDES)
    for file in folder.rglob("*.parquet"):
        rows = pl.read_parquet(file)
        everyone = rows.unique("article_id").with_columns(topic=pl.lit("news"))
        pl.concat([rows, everyone]).write_parquet(file)


def article_with_100000_topics(folder: Path) -> None:
    Archive().write(folder, *SIDES)
    for start, side in zip((0, 50_000), SIDES, strict=True):
        topic = pl.format("topic-{}", pl.int_range(start, start + 100_000))
        rows = pl.select(article_id=pl.lit("giant"), topic=topic)
        rows.write_parquet(partition(folder / side, 0) / "giant.parquet")


def long_ids(folder: Path) -> None:
    """Of 150 characters, and regrouped, which is where they weigh most."""
    for side in SIDES:
        days = (
            Archive().table(side, day).sample(fraction=1, shuffle=True, seed=0) for day in range(4)
        )
        write_batches(
            (day.with_columns(pl.col("article_id") + "/" * 122) for day in days), folder / side
        )


def csv(folder: Path) -> None:
    """Each side has 20M rows."""
    for side in SIDES:
        (folder / side).mkdir()
        days = [Archive().table(side, day) for day in range(13)]
        pl.concat(days).write_csv(folder / side / "tags.csv")


LARGE = COUNTS_ONLY | {"memory": "2GB"}
CASES: dict[Callable[[Path], None], dict[str, Any]] = {
    reference: LARGE,
    billion: LARGE,
    one_file: LARGE,
    million_topics: {"memory": "2GB"},
    small_partitions: {},
    topic_on_every_article: {},
    article_with_100000_topics: {},
    long_ids: {},
    csv: {},
}


def main(names: list[str]) -> None:
    print("| case | pairs | `memory` | seconds | ns a pair | peak MB |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for make, settings in CASES.items():
        if names and make.__name__ not in names:
            continue
        DATA.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=DATA) as name:
            apart(make, folder := Path(name))
            result = tagscore(folder, **settings)
            pairs = pl.read_parquet(folder / "reports/latest/inputs.parquet")["rows"].sum()
        tp, fp, fn, _ = map(int, result.answer.split())
        if 2 * tp + fp + fn != pairs:
            sys.exit(f"{make.__name__}: the counts do not add up to the {pairs:,} pairs")
        print(
            f"| {make.__name__} | {pairs / 1e6:,.0f}M | {settings.get('memory', '1GB')} "
            f"| {result.seconds:.0f} | {result.seconds / int(pairs) * 1e9:.0f} "
            f"| {result.megabytes:,.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
