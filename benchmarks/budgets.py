"""`python -m benchmarks.budgets`: inputs whose shape, not their size, strains a small budget."""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.archive import Archive, partition
from benchmarks.measure import (
    COMMAND,
    DATA,
    Result,
    apart,
    measure,
    require_within_budget,
    tagscore,
    write_config,
)
from benchmarks.newsroom import date_of

SIDES = ("truth", "predictions")


def many_slice_values(days: int, folder: Path) -> None:
    archive, random = Archive(days, articles=3_000_000 // days), np.random.default_rng(0)
    archive.write(folder, *SIDES)
    for day in range(archive.days):
        source = "source-" + pl.Series(random.integers(10_000, size=archive.articles)).cast(str)
        articles = archive.table("articles", day).select("article_id", source=source)
        articles.write_parquet(partition(folder / "articles", day) / "0.parquet", mkdir=True)


def wide_csv(rows: int, topics: int, folder: Path) -> None:
    random = np.random.default_rng(0)
    for side in SIDES:
        cells = pl.DataFrame((random.random((rows, topics)) < 0.02).astype(np.int8))
        cells.with_row_index("article_id").write_csv(folder / f"{side}.csv")


def long_texts(folder: Path) -> None:
    random = np.random.default_rng(0)
    bodies = [random.bytes(10_000).hex() for _ in range(20_000)]
    for side in SIDES:
        topics = pl.Series(random.integers(2000, size=(len(bodies), 3))).arr.to_list()
        rows = pl.DataFrame({"topic": topics, "body": bodies})
        rows.with_row_index("article_id").write_parquet(folder / side)


def long_score_lists(folder: Path) -> None:
    random, articles, topics = np.random.default_rng(0), 5000, 1400
    true = pl.Series("topic", random.integers(topics, size=(articles, 3))).arr.to_list()
    true.to_frame().with_row_index("article_id").write_parquet(folder / "truth")
    scores = pl.Series("score", random.random((articles, topics)) ** 8).arr.to_list()
    rows = scores.to_frame().with_columns(topic=pl.lit(list(range(topics))))
    rows.with_row_index("article_id").write_parquet(folder / "predictions")


def different_weights(folder: Path) -> None:
    """Then no two articles share a segment."""
    archive, random = Archive(days=2), np.random.default_rng(0)
    archive.write(folder, *SIDES)
    for day in range(archive.days):
        articles = archive.table("articles", day).with_columns(w=random.random(archive.articles))
        articles.write_parquet(partition(folder / "articles", day) / "0.parquet", mkdir=True)


def many_slices(folder: Path) -> None:
    archive, random = Archive(days=100, articles=1000), np.random.default_rng(0)
    archive.write(folder, *SIDES)
    for day in range(archive.days):
        values = {name: random.integers(20, size=archive.articles) for name in SLICES}
        articles = archive.table("articles", day).select("article_id", **values)
        articles.write_parquet(partition(folder / "articles", day) / "0.parquet", mkdir=True)


def scores_and_slices(folder: Path) -> None:
    Archive(days=2, articles=50_000).write(folder, "truth", "scored", "articles")


def long_ids_in_the_middle(folder: Path) -> None:
    archive = Archive(days=4, articles=200_000)
    for side, day in product(SIDES, range(archive.days)):
        rows, length = archive.table(side, day), 1000 if day in (1, 2) else 0
        rows = rows.with_columns(pl.col("article_id").str.pad_start(length, "x"))
        rows.write_parquet(partition(folder / side, day) / "0.parquet", mkdir=True)


def placeholder_id(rows: int, folder: Path) -> None:
    archive = Archive(days=2, articles=200_000)
    archive.write(folder, *SIDES)
    topic = "topic-" + (pl.int_range(rows) % archive.topics).cast(pl.String)
    unknown = pl.select(article_id=pl.lit("unknown"), topic=topic)
    unknown.write_parquet(partition(folder / "predictions", 0) / "unknown.parquet")


def small_csv_files(folder: Path) -> None:
    archive = Archive(days=1000, articles=50)
    for side, day in product(SIDES, range(archive.days)):
        partition(folder / side, day).mkdir(parents=True)
        archive.table(side, day).write_csv(partition(folder / side, day) / "0.csv")


def three_raters(folder: Path) -> None:
    archive, random = Archive(days=2), np.random.default_rng(0)
    archive.write(folder, "predictions")
    for day in range(archive.days):
        shown = archive.table("predictions", day).join(
            pl.DataFrame({"who": [1, 2, 3]}), how="cross"
        )
        answers = shown.with_columns(answer=random.random(shown.height) < 0.8)
        answers.write_parquet(partition(folder / "truth", day) / "0.parquet", mkdir=True)


def two_models(folder: Path) -> None:
    Archive(days=10).write(folder, "predictions", "rival")


def many_scores(folder: Path) -> None:
    Archive(days=2).write(folder, "truth", "scored")


VOTES = {"path": "truth", "positive_if": {"answer": True}, "rater": "who", "unlisted": "unknown"}
SLICES = [f"column_{number}" for number in range(30)]
EVERY_K = {"predictions": "scored", "ranking": {"k": list(range(1, 1001))}}
WIDE = {side: {"path": f"{side}.csv", "layout": "wide"} for side in SIDES}
CASES: dict[str, tuple[Callable[[Path], None], int, dict[str, Any]]] = {  # with the budget in MB
    "a slice with 10,000 values, 3M articles": (
        partial(many_slice_values, 6),
        1000,
        {"articles": "articles", "slices": ["source"]},
    ),
    "those over 36 days, with `dates` and so with shifts": (
        partial(many_slice_values, 36),
        1000,
        {"articles": "articles", "slices": ["source"], "dates": {}, "as_of": date_of(35)},
    ),
    "wide CSV, 2 rows of 5,000 columns": (partial(wide_csv, 2, 5000), 650, WIDE),
    "wide CSV, 2,000 rows of 200 columns": (partial(wide_csv, 2000, 200), 650, WIDE),
    "wide CSV, 2,000 rows of 2,000 columns": (partial(wide_csv, 2000, 2000), 650, WIDE),
    "20,000 lists beside an unused text of 20 KB": (long_texts, 650, {}),
    "that text in `examples.columns`": (
        long_texts,
        650,
        {"articles": "truth", "examples": {"columns": ["body"]}},
    ),
    "5,000 lists of 1,400 scores": (long_score_lists, 650, {}),
    "1M articles with a different weight each, two slices": (
        different_weights,
        650,
        {"articles": {"path": "articles", "weight": "w"}, "slices": ["desk", "author"]},
    ),
    "30 slices of 20 values, 100,000 dated articles": (
        many_slices,
        800,
        {"articles": "articles", "slices": SLICES, "dates": {}, "as_of": date_of(99)},
    ),
    "`k` from 1 to 1,000": (scores_and_slices, 800, EVERY_K),
    "those `k` in 217 slice values": (
        scores_and_slices,
        1100,
        EVERY_K | {"articles": "articles", "slices": ["desk", "language", "author"]},
    ),
    "ids of 1,000 characters in the middle partitions": (long_ids_in_the_middle, 800, {}),
    "one placeholder id on 5M rows": (partial(placeholder_id, 5_000_000), 800, {}),
    "one placeholder id on 20M rows": (partial(placeholder_id, 20_000_000), 1600, {}),
    "2,000 small CSV files": (small_csv_files, 800, {}),
    "a mask by three raters, 9M answers": (three_raters, 800, {"truth": VOTES}),
    "`audit` of 5M articles and two models": (
        two_models,
        650,
        {"command": "audit", "truth": None, "predictions": {"a": "predictions", "b": "rival"}},
    ),
    "`suspects` among 24M scores": (
        many_scores,
        650,
        {"command": "suspects", "predictions": "scored"},
    ),
}


def run(folder: Path, budget: int, command: str = "evaluate", **settings: Any) -> Result:
    if command == "evaluate":
        return tagscore(folder, memory=f"{budget}MB", **settings)
    config = write_config(folder, memory=f"{budget}MB", **settings)
    return replace(measure(COMMAND, command, config, "--to", folder / "list.csv"), budget=budget)


def main(words: str = "") -> None:
    """Only the cases with those words in their name."""
    print("| case | `memory` | seconds | peak MB |\n| --- | ---: | ---: | ---: |")
    DATA.mkdir(exist_ok=True)
    results = {}
    for case, (make, budget, settings) in CASES.items():
        if words not in case:
            continue
        with tempfile.TemporaryDirectory(dir=DATA) as name:
            apart(make, folder := Path(name))
            result = results[case] = run(folder, budget, **settings)
        print(
            f"| {case} | {budget}MB | {result.seconds:.0f} | {result.megabytes:,.0f} |", flush=True
        )
    require_within_budget(results.items())


if __name__ == "__main__":
    main(*sys.argv[1:])
