"""`python -m benchmarks.database`: 5M rows of truth from the PostgreSQL at BENCHMARK_URL.

It makes the table tagscore_benchmark there, and drops it.
"""

import os
import tempfile
from datetime import timedelta
from functools import partial
from pathlib import Path

import polars as pl
from adbc_driver_postgresql import dbapi

from benchmarks.archive import FIRST_DAY, Archive
from benchmarks.measure import DATA, apart, require_within_budget, tagscore

URL, TABLE = "BENCHMARK_URL", "tagscore_benchmark"
DAYS = 25


def run(sql: str) -> None:
    with dbapi.connect(os.environ[URL], autocommit=True) as database, database.cursor() as cursor:
        cursor.execute(sql)


def make(folder: Path) -> None:
    Archive(DAYS, articles=70_000).write(folder, "truth", "predictions")
    rows = pl.read_parquet(folder / "truth", hive_partitioning=True)
    print(f"{rows.height:,} rows of truth")
    with dbapi.connect(os.environ[URL], autocommit=True) as database, database.cursor() as cursor:
        cursor.adbc_ingest(TABLE, rows.to_arrow())


def main() -> None:
    DATA.mkdir(exist_ok=True)
    query = {"sql": f"select * from {TABLE}", "url_env": URL}
    night = partial(tagscore, as_of=FIRST_DAY + timedelta(days=DAYS))  # so each day is a file
    with tempfile.TemporaryDirectory(dir=DATA) as name:
        apart(make, folder := Path(name))
        try:
            results = {"Parquet": night(folder), "PostgreSQL": night(folder, truth=query)}
            results["PostgreSQL again"] = night(folder, truth=query, fresh=False)
        finally:
            run(f"drop table {TABLE}")
    assert len({result.answer for result in results.values()}) == 1
    print("| truth from | seconds | over Parquet | peak MB |\n| --- | ---: | ---: | ---: |")
    for case, result in results.items():
        ratio = result.seconds / results["Parquet"].seconds
        print(f"| {case} | {result.seconds:.1f} | {ratio:.2f} | {result.megabytes:,.0f} |")
    require_within_budget(results.items())


if __name__ == "__main__":
    main()
