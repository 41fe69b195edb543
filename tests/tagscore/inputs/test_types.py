"""Ids and dates in the types that warehouses and spreadsheets write."""

import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tagscore import InputError, evaluate
from tests.support import QUICK, codes, pairs, read_pairs, save

UUID = "6f1c2a9e-0b3d-4c5e-8f7a-1b2c3d4e5f60"
TAGS = {"truth": pairs("1 a", "2 a"), "predictions": pairs("1 a")} | QUICK


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize(
    ("ids", "texts"),
    [
        (pa.array(map(Decimal, ["70", "0", "7.5"]), pa.decimal128(38, 2)), ["70", "0", "7.50"]),
        (pa.array(map(Decimal, ["70", "0"]), pa.decimal256(76, 38)), ["70", "0"]),
        (pa.array([uuid.UUID(UUID).bytes], pa.uuid()), [UUID]),
    ],
)
def test_an_id_is_its_usual_text(ids, texts, is_nested, tmp_path):
    column = pa.StructArray.from_arrays([ids], ["id"]) if is_nested else ids
    save({"a.parquet": pa.table({"doc": column, "topic": ["a"] * len(ids)})}, tmp_path)
    rows = read_pairs(tmp_path, article="doc.id" if is_nested else "doc")
    assert [row["article_id"] for row in rows] == texts


@pytest.mark.parametrize("no_topic", ["", None])
@pytest.mark.parametrize("no_score", [None, float("nan")])
def test_a_row_without_a_topic_needs_no_score(no_topic, no_score):
    rows = pl.DataFrame({"article_id": [1, 2], "topic": ["a", no_topic], "score": [0.9, no_score]})
    counts = evaluate(**TAGS | {"predictions": rows}).topic_metrics
    assert counts.select("topic", "tp", "fp", "fn").rows() == [("a", 1, 0, 1)]


def days_of(articles, **dates):
    settings = {"dates": dates, "as_of": "2026-03-02", "timeline": False, "shifts": False}
    return (
        evaluate(**TAGS, **settings, articles=articles).runs.select("first_day", "last_day").row(0)
    )


def test_int96_timestamps_keep_their_years(tmp_path):
    moments = [datetime(1650, 1, 2), datetime(9999, 12, 31)]
    table = pa.table({"article_id": [1, 2], "date": moments})
    pq.write_table(table, file := tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert days_of(file) == (date(1650, 1, 2), date(1650, 1, 2))


def test_a_time_zone_given_as_an_offset_decides_the_day(tmp_path):
    moments = [datetime(2026, 2, 28, hour, tzinfo=UTC) for hour in (18, 19)]
    table = pa.table(
        {"article_id": [1, 2], "date": pa.array(moments, pa.timestamp("us", "+05:30"))}
    )
    assert days_of(save({"a.parquet": table}, tmp_path)) == (date(2026, 2, 28), date(2026, 3, 1))


def test_another_spelling_needs_its_format():
    articles = pl.DataFrame({"article_id": [1, 2], "date": ["1.2.26 23:00 -0800", "2026-03-02"]})
    assert days_of(articles, format="%d.%m.%y %H:%M %z") == (date(2026, 2, 1), date(2026, 3, 2))
    for dates in ({}, {"format": "%d/%m/%Y"}):
        with pytest.raises(InputError, match=r'-0800" for the article "1", .*dates\.format'):
            days_of(articles, **dates)
    with pytest.raises(InputError, match="with a year, month and day"):
        days_of(articles, format="DD.MM.YYYY")


def test_year_month_and_day_may_be_folders_with_or_without_zeros(tmp_path):
    for day in (1, 2):
        rows = pairs(f"{day} a")
        save({f"truth/y=2026/m=3/d={day}/0": rows, f"model/y=2026/m=03/d=0{day}/0": rows}, tmp_path)
    report = evaluate(
        **TAGS | {"truth": tmp_path / "truth", "predictions": tmp_path / "model"},
        dates={"column": ["y", "m", "d"]},
        slices=["m"],
        as_of="2026-03-02",
    )
    assert report.runs.select("first_day", "plan").row(0) == (date(2026, 3, 1), "aligned")
    assert set(report.metrics.filter(slice="m")["slice_value"]) == {"3"}
    assert codes(report) == {}


@pytest.mark.parametrize(
    "dates",
    [
        pa.array([None, 2**31 - 1], pa.date32()),
        pa.array([0, -(2**31) + 1], pa.date32()),
        pa.array([0, 2**63 - 1], pa.timestamp("us")),
        pa.array([0, 1_772_000_000_000_000], pa.timestamp("ms", "UTC")),
        pa.array(["2026-03-01", "0000-01-01"]),
        pa.array([None, datetime(9999, 12, 31, 23, tzinfo=UTC)], pa.timestamp("us", "Asia/Tokyo")),
    ],
    ids=["infinity", "-infinity", "infinite moment", "wrong unit", "year 0", "local year 10000"],
)
def test_a_date_beyond_the_calendar_is_refused(dates, tmp_path):
    file = save({"a.parquet": pa.table({"article_id": [1, 2], "date": dates})}, tmp_path)
    with pytest.raises(InputError, match=r'a\.parquet: the column "date" holds .* article "2"'):
        days_of(file)


def test_an_article_with_two_dates_names_both_files(tmp_path):
    files = {f"date=2026-03-0{day}/0.csv": f"article_id\n{id}\n" for day, id in enumerate("121", 1)}
    with pytest.raises(InputError, match=r'"1" twice, .* in \S+03-01/0.csv, \S+03-03/0.csv\. Keep'):
        days_of(save(files, tmp_path))


def test_a_column_named_like_a_pattern_is_a_column(tmp_path):
    articles = save({"a.csv": "article_id,^a$,*\n1,x,2026-03-01\n2,y,2026-03-01\n"}, tmp_path)
    settings = {"slices": ["^a$"], "dates": {"column": "*"}, "examples": {"columns": ["^a$", "*"]}}
    report = evaluate(**TAGS | settings, articles=articles, output=tmp_path / "_out")
    assert set(report.metrics.filter(slice="^a$")["slice_value"]) == {"x", "y"}
    assert report.examples.row(0)[-2:] == ("y", "2026-03-01")
