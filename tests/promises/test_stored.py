"""What a release stored opens, whole, in every later one."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tagscore import evaluate
from tests.support import QUICK, query

RELEASED = Path(__file__).with_name("format-1")
RUNS = sorted(RELEASED.glob("reports/runs/*"))
TABLES = sorted(file.stem for file in RUNS[0].glob("*.parquet"))

# Columns that say when, where or how a run was made, or that put its numbers into words.
# Examples that are equally bad are told apart by a hash, so their articles may differ too.
NOT_NUMBERS = {
    "runs": ["started_at", "finished_at", "plan", "shards", "shards_reused", "config", "version"],
    "inputs": ["changed", "change", "fingerprint"],
    "findings": ["message"],
    "gates": ["message"],
    "metric_catalog": ["title", "description"],
    "examples": ["article_id", "headline"],
}


@pytest.fixture
def newsroom(tmp_path):
    """A copy of the released inputs, config and output."""
    return shutil.copytree(RELEASED, tmp_path / "newsroom", symlinks=True)


def stored(table, runs=RUNS):
    return pl.concat(pl.read_parquet(run / f"{table}.parquet") for run in runs)


def assert_holds(rows, expected):
    """The rows have every expected one. A later release may add columns, metrics and findings."""
    key = [name for name in ("metric", "trait", "code") if name in expected.columns]
    rows = rows.select(expected.columns)
    if key:
        rows = rows.join(expected, on=key, how="semi")
    order = pl.exclude(pl.Float64), pl.col(pl.Float64).round(9)
    assert_frame_equal(rows.sort(*order), expected.sort(*order), rel_tol=1e-12, abs_tol=1e-12)


@pytest.mark.parametrize("table", TABLES)
def test_every_row_and_column_opens(table, newsroom):
    expected = stored(table).cast({pl.Date: pl.String}).drop(pl.selectors.datetime())
    columns = ", ".join(f'"{name}"' for name in expected.columns)
    rows = query(newsroom / "reports", f"select {columns} from {table}")
    assert expected.height > 0
    assert_holds(pl.DataFrame(rows, expected.schema, orient="row"), expected)


def test_the_same_inputs_give_the_same_numbers(newsroom):
    """The released cache lies in the output, though other code can reuse none of it."""
    report = evaluate(newsroom / "news.yaml", as_of="2026-03-03")
    for table in TABLES:
        expected = stored(table, RUNS[1:]).drop("run_id", *NOT_NUMBERS.get(table, []))
        rows = getattr(report, table)
        if table in ("metrics", "comparisons"):  # more of them have an interval now
            key = ["model", "slice", "slice_value", "metric"]
            had_one = expected.select(*key, had_one=pl.col("lower").is_not_null())
            rows = rows.join(had_one, on=key)
            rows = rows.with_columns(pl.when("had_one").then(pl.col("lower", "upper")))
        assert_holds(rows, expected)


def test_its_runs_are_history_for_gates_and_stay_as_they_are(newsroom):
    gates = [
        {"metric": "micro_f1", "model": "live", "max_drop": 0.01, "against": against}
        for against in ("previous", "median_of_2")
    ]
    report = evaluate(newsroom / "news.yaml", as_of="2026-03-04", gates=gates, **QUICK)
    first, second = stored("metrics").filter(model="live", slice="all", metric="micro_f1")["value"]
    assert report.gates["bound"].to_list() == pytest.approx(
        [second - 0.01, (first + second) / 2 - 0.01]
    )
    assert query(newsroom / "reports", "select age from daily_runs order by as_of") == [
        *((3,), (2,), (1,))
    ]
    for file in RELEASED.glob("reports/runs/*/*"):
        assert (newsroom / file.relative_to(RELEASED)).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("has_the_released_schema", [False, True])
def test_it_loads_into_postgres(has_the_released_schema, newsroom, database):
    if has_the_released_schema:
        dump = (RELEASED / "postgres.sql").read_text().replace("released", database.schema)
        for statement in dump.split(";\n")[:-1]:
            database.ask(statement)
    settings = {"postgres": {"schema": database.schema}, "report": False}
    report = evaluate(newsroom / "news.yaml", as_of="2026-03-04", **settings)
    for table in TABLES:
        expected = stored(table)
        columns = ", ".join(f'"{name}"' for name in expected.columns)
        rows = database.ask(f"select {columns} from {table} where as_of < '2026-03-04'")
        assert_holds(pl.DataFrame(rows, expected.schema, orient="row"), expected)
    assert database.ask("select count(*) from latest_metrics") == [(report.metrics.height,)]
    database.ask(
        "update examples set article_id = (select string_agg(md5(i::text), '') from "
        "generate_series(1, 125) i)"
    )
    database.assert_deletes_replicate()
