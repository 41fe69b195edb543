"""No file layout, order of rows, plan or shard size changes a number."""

import shutil
from datetime import timedelta
from types import SimpleNamespace

import polars as pl
import pytest

import tagscore
from tagscore.shards import hashing
from tests.support import Tags, assert_same_numbers, codes, write_days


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
    scattered: "hashed",
    scored_a_day_later: "hashed",
    one_row_astray: "hashed",
}
ALSO_FOUND = {shuffled_and_repeated: ["duplicate_pairs"], scored_a_day_later: ["missing_partition"]}


def evaluate(inputs):
    models = {"old": inputs["predictions"], "new": {"path": inputs["predictions"], "top_k": 1}}
    gates = [{"metric": "macro_f1", "slice": "desk", "max_drop": 0.1, "against": "old"}]
    return tagscore.evaluate(**inputs | {"predictions": models}, slices=["desk"], gates=gates)


def lay_out(tags, layout, folder):
    for name, table in tags.tables.items():
        layout(name, table, folder / name)
    return {name: folder / name for name in tags.tables}


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize(("seed", "layout"), list(enumerate(PLANS)))
def test_every_layout_gives_the_same(seed, layout, split, tmp_path, daily_shards, set_sizes):
    tags = Tags.random(seed, articles=90)
    expected = evaluate(tags.tables)
    if split:
        set_sizes(per_row=2_500_000)
    report = evaluate(lay_out(tags, layout, tmp_path) | {"memory": "1GB"})
    assert report.runs["shards"].item() > 3 or not split
    assert report.runs["plan"].item() == PLANS[layout]
    assert_same_numbers(report, expected, but_for=["regrouped", *ALSO_FOUND.get(layout, [])])


def test_the_reason_for_regrouping_names_the_article(tmp_path, daily_shards):
    tags = Tags.random(1)
    report = evaluate(lay_out(tags, one_row_astray, tmp_path))
    assert f'"{tags.tables["truth"]["article_id"][0]}"' in codes(report)["regrouped"]


@pytest.mark.parametrize("bytes_per_hash", [24, 100_000_000])
def test_a_new_day_is_checked_against_the_proven_ones(
    bytes_per_hash, tmp_path, daily_shards, set_sizes
):
    set_sizes(per_hash=bytes_per_hash)
    tags = Tags.random(3)
    inputs = lay_out(tags, by_day, tmp_path) | {"output": tmp_path / "out", "memory": "1GB"}
    assert evaluate(inputs).runs["plan"].item() == "aligned"
    late = tags.tables["truth"][:1].with_columns(pl.col("date") - timedelta(days=100))
    write_days(late, tmp_path / "truth")
    assert f'"{late["article_id"][0]}"' in codes(evaluate(inputs))["regrouped"]


def test_colliding_hashes_join_no_articles(tmp_path, daily_shards, monkeypatch):
    inputs = Tags.random(2).write(tmp_path) | {"examples": False}
    expected = evaluate(inputs)
    monkeypatch.setattr(hashing, "hash_ids", lambda ids: (ids.hash() % 5).alias("hash"))
    report = evaluate(inputs)
    assert report.runs["plan"].item() == "aligned"
    assert_same_numbers(report, expected)


def test_regrouping_is_refused_where_long_ids_would_fill_the_disk(set_sizes, monkeypatch):
    set_sizes(per_row=200_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=200_000))

    def run(length):
        ids = pl.int_range(1000).cast(pl.String).str.zfill(length)
        tags = pl.select(article_id=ids, topic=pl.lit("a"))
        return tagscore.evaluate(truth=tags, predictions=tags, memory="650MB", report=False)

    assert run(28).runs["shards"].item() > 1
    with pytest.raises(OSError, match="Regrouping the rows by article needs"):
        run(150)


def test_too_little_memory_is_refused(archive):
    with pytest.raises(tagscore.InputError, match="650MB without Prefect"):
        tagscore.evaluate(**archive, memory="100MB")
