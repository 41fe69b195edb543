"""No file layout, order of rows or shard size changes a number, and few make rows move."""

import re
import shutil
from datetime import timedelta
from types import SimpleNamespace

import polars as pl
import pytest

import tagscore
from tagscore.matching import slice_values
from tagscore.shards import hashing
from tests.support import (
    EVERY_TABLE,
    Tags,
    assert_same_numbers,
    codes,
    evaluate_quickly,
    pairs,
    write_days,
)


def by_day(name, table, folder):
    write_days(table, folder)


def shuffled_and_repeated(name, table, folder):
    write_days(pl.concat([table, table[:20]]).sample(fraction=1, shuffle=True, seed=0), folder)


def scattered(name, table, folder):
    for number, rows in enumerate(table.sample(fraction=1, shuffle=True, seed=0).iter_slices(40)):
        rows.write_parquet(folder / f"{number}.parquet", mkdir=True)


def scored_a_day_later(name, table, folder):
    delay = timedelta(days=name == "predictions")
    write_days(table.with_columns(pl.col("date") + delay), folder)


def one_row_astray(name, table, folder):
    delay = pl.duration(days=((pl.int_range(pl.len()) == 0) & (name == "truth")).cast(pl.Int8))
    write_days(table.with_columns(pl.col("date") + delay), folder)


def one_big_articles_table(name, table, folder):
    (scattered if name == "articles" else by_day)(name, table, folder)


PLANS = {
    by_day: "aligned",
    shuffled_and_repeated: "aligned",
    one_big_articles_table: "aligned",
    scattered: "aligned",
    scored_a_day_later: "hashed",
    one_row_astray: "aligned",
}
ALL_BUT_RANKING = EVERY_TABLE | {"ranking": False}
ALSO_FOUND = {shuffled_and_repeated: ["duplicate_pairs"], scored_a_day_later: ["missing_partition"]}


def evaluate(inputs, **tables):
    """Each state costs time in each shard, so a test names the slower tables that it compares."""
    return evaluate_quickly(**inputs, **tables, slices=["desk"])


def lay_out(tags, layout, folder):
    for name, table in tags.tables.items():
        layout(name, table, folder / name)
    return {name: folder / name for name in tags.tables}


@pytest.fixture(scope="module")
def in_one_piece():
    tags = Tags.random(0, articles=90)
    return tags, evaluate(tags.tables, **ALL_BUT_RANKING)


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("layout", PLANS)
def test_every_layout_gives_the_same(
    layout, split, in_one_piece, tmp_path, daily_shards, set_sizes
):
    tags, expected = in_one_piece
    if split:
        set_sizes(per_row=2_500_000)
    report = evaluate(lay_out(tags, layout, tmp_path) | {"memory": "1GB"}, **ALL_BUT_RANKING)
    assert report.runs["shards"].item() > 3 or not split
    assert report.runs["plan"].item() == ("hashed" if split else PLANS[layout])
    assert ("regrouped" in codes(report)) == (report.runs["plan"].item() == "hashed")
    assert_same_numbers(report, expected, but_for=["regrouped", *ALSO_FOUND.get(layout, [])])


@pytest.mark.parametrize("bytes_per_hash", [48, 100_000_000])
def test_a_row_for_an_old_article_recounts_only_its_home(
    bytes_per_hash, tmp_path, daily_shards, set_sizes
):
    set_sizes(per_hash=bytes_per_hash)
    tags = Tags.random(3)
    inputs = lay_out(tags, by_day, tmp_path) | {"memory": "1GB"}
    evaluate(inputs | {"output": tmp_path / "out"})
    late = tags.tables["truth"][:1].with_columns(topic=pl.lit("new"))
    write_days(late.with_columns(pl.col("date") + timedelta(days=100)), tmp_path / "truth")
    report = evaluate(inputs | {"output": tmp_path / "out"})
    assert report.runs.select("shards", "shards_reused", "plan").row(0) == (3, 2, "aligned")
    tidy = evaluate(tags.tables | {"truth": pl.concat([tags.tables["truth"], late])})
    assert_same_numbers(report, tidy, but_for=["topics_changed", "missing_partition"])


def test_a_rewritten_file_recounts_only_the_shards_whose_rows_changed(tmp_path, set_sizes):
    set_sizes(per_row=2_500_000)
    inputs = lay_out(Tags.random(3), scattered, tmp_path) | {"output": tmp_path / "out"}
    shards = evaluate(inputs | {"memory": "1GB"}).runs["shards"].item()
    file = tmp_path / "truth/0.parquet"
    pl.read_parquet(file)[1:].reverse().write_parquet(file)
    report = evaluate(inputs | {"memory": "1GB"})
    assert shards > 3
    assert report.runs.select("shards", "shards_reused").row(0) == (shards, shards - 1)


def test_a_shard_that_outgrows_a_worker_splits(tmp_path, daily_shards, set_sizes):
    set_sizes(per_row=1_500_000)
    tags = Tags.random(4, articles=90)
    inputs = lay_out(tags, by_day, tmp_path) | {"memory": "650MB"}
    shutil.rmtree(inputs["predictions"])
    for number, rows in enumerate(tags.tables["predictions"].iter_slices(100)):
        rows.write_parquet(inputs["predictions"] / f"batch=x{number}/0.parquet", mkdir=True)
    report = evaluate(inputs, **EVERY_TABLE)
    assert report.runs["shards"].item() > 3  # the three days are the only homes
    assert_same_numbers(report, evaluate(tags.tables, **EVERY_TABLE), but_for=["regrouped"])


def test_a_large_partition_that_was_copied_counts_once(tmp_path, daily_shards, set_sizes):
    tables = Tags.random(5, articles=30).tables
    expected = evaluate(tables)
    for name, table in tables.items():
        for copy in ("a", "b"):
            table.write_parquet(tmp_path / name / f"copy={copy}/0.parquet", mkdir=True)
    set_sizes(per_row=1_500_000)
    report = evaluate({name: tmp_path / name for name in tables} | {"memory": "1GB"})
    assert_same_numbers(report, expected, but_for=["regrouped", "duplicate_pairs"])


def test_colliding_hashes_join_no_articles(tmp_path, daily_shards, monkeypatch):
    """Hashes also order the examples and draw the lots, so there are too few for intervals."""
    inputs = Tags.random(2, articles=27).write(tmp_path) | {"traits": True, "confusions": True}
    expected = evaluate(inputs)
    monkeypatch.setattr(hashing, "KEPT_BITS", 3)
    assert_same_numbers(evaluate(inputs), expected, but_for=["regrouped"])


def test_a_fault_of_a_shard_that_is_not_whole_does_not_stand(tmp_path, set_sizes, monkeypatch):
    """Alone, the second day has three desks. But truth has two of its articles on the first."""
    set_sizes(group_rows=3)
    monkeypatch.setattr(slice_values, "MOST_SLICE_VALUES", 2)
    files = {
        "truth/date=1/desk=a": ["1 t", "2 t"],
        "truth/date=2/desk=a": ["3 t"],
        "model/date=1/desk=a": ["1 u"],
        "model/date=2/desk=b": ["1 t"],
        "model/date=2/desk=c": ["2 t"],
    }
    for folder, rows in files.items():
        pairs(*rows).write_parquet(tmp_path / folder / "0.parquet", mkdir=True)
    inputs = {"truth": tmp_path / "truth", "predictions": tmp_path / "model"}
    report = evaluate_quickly(**inputs, slices=["desk"])
    assert set(report.metrics["slice_value"]) == {"all", "a"}


def test_regrouping_is_refused_where_long_ids_would_fill_the_disk(set_sizes, monkeypatch):
    set_sizes(per_row=200_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=200_000))

    def run(length):
        ids = pl.int_range(1000).cast(pl.String).str.zfill(length)
        tags = pl.select(article_id=ids, topic=pl.lit("a"))
        return evaluate_quickly(truth=tags, predictions=tags, memory="650MB")

    assert run(28).runs["shards"].item() > 1
    with pytest.raises(OSError, match="Dealing the rows out by article needs"):
        run(150)


def test_too_little_memory_is_refused(archive):
    with pytest.raises(tagscore.InputError, match="650MB without Prefect"):
        tagscore.evaluate(**archive, memory="100MB")


def test_an_id_with_more_rows_than_memory_holds_is_named_with_what_it_needs(set_sizes):
    set_sizes(per_row=1_000_000)
    truth = pairs(*(f"unknown t{number}" for number in range(400)), "1 t0", "2 t1")
    settings = {"truth": truth, "predictions": pairs("1 t0", "unknown t0")}
    with pytest.raises(tagscore.InputError, match=r'"unknown" has 401 rows.* truth') as refusal:
        evaluate_quickly(**settings, memory="650MB")
    [needed] = re.findall(r"memory: (\w+)", str(refusal.value))
    assert evaluate_quickly(**settings, memory=needed).runs["articles"].item() == 3


def test_long_ids_in_the_middle_split_only_their_shard(tmp_path, daily_shards, set_sizes):
    set_sizes(per_id_byte=3000)
    for day, length in enumerate([10, 1000, 10]):
        ids = pl.int_range(100).cast(pl.String).str.pad_start(length, "abc"[day])
        rows = pl.select(article_id=ids, topic=pl.lit("a"))
        rows.write_parquet(tmp_path / f"tags/day={day}/0.parquet", mkdir=True)
    inputs = dict.fromkeys(["truth", "predictions"], tmp_path / "tags")
    report = evaluate_quickly(**inputs, memory="650MB")
    assert report.runs.select("articles", "shards").row(0) == (300, 2 + 2)
