"""`python -m benchmarks.drilldown [ROUNDS]`: `details` and `explain` against a whole run."""

import sys
from dataclasses import replace
from pathlib import Path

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
)

SIZES = {"2 days": Archive(days=2), "20 days": Archive()}
SMALL, LARGE = SIZES
RUN = "a run with all defaults"


def folder_of(size: str) -> Path:
    return DATA / "drilldown" / size


def prepare() -> None:
    """`articles` has ten columns to search, of which one is the date."""
    for size, archive in SIZES.items():
        archive.write(folder_of(size), "truth", "predictions")
        for day in range(archive.days):
            file = partition(folder_of(size) / "articles", day) / "part-0.parquet"
            if not file.exists():
                _describe(archive.table("articles", day), day).write_parquet(file, mkdir=True)


def _describe(articles: pl.DataFrame, day: int) -> pl.DataFrame:
    random, count = np.random.default_rng([day, 1]), articles.height
    return articles.with_columns(
        source="source-" + pl.Series(random.zipf(1.5, count) % 1000).cast(pl.String),
        is_wire=random.random(count) < 0.3,
        words=random.lognormal(6.3, 0.7, count).astype(int),
        images=random.poisson(1.5, count),
        hour=random.integers(24, size=count),
        readability=random.normal(60, 15, count).round(1),
    )


def one_round(size: str) -> dict[str, Result]:
    folder = folder_of(size)
    run = tagscore(folder, articles="articles")
    config = folder / "benchmark.yaml"
    results = {
        "details": measure(COMMAND, "details", config, "--to", folder / "details"),
        "explain": measure(COMMAND, "explain", config),
    }
    return {RUN: run} | {name: replace(each, budget=run.budget) for name, each in results.items()}


def main(rounds: int = 3) -> None:
    apart(prepare)
    results: dict[tuple[str, str], list[Result]] = {}
    for _ in range(rounds):
        for size in SIZES:
            for name, result in one_round(size).items():
                results.setdefault((name, size), []).append(result)
    best = {case: min(result.seconds for result in each) for case, each in results.items()}
    print(f"| on {LARGE} | best seconds | peak MB | x that run | x the same on {SMALL} |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name in (RUN, "details", "explain"):
        seconds, peak = best[name, LARGE], max(each.megabytes for each in results[name, LARGE])
        ratios = f"{seconds / best[RUN, LARGE]:.2f} | {seconds / best[name, SMALL]:.1f}"
        print(f"| {name} | {seconds:.1f} | {peak:,.0f} | {ratios} |")
    require_within_budget((name, each) for (name, _), found in results.items() for each in found)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
