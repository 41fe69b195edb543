"""Delta tables as their own library writes them."""

import sys
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from deltalake import DeltaTable, write_deltalake

from tagscore import InputError
from tests.support import (
    FIRST_DAY,
    WITH_VECTORS,
    Tags,
    assert_same_numbers,
    codes,
    delete_first_row,
    evaluate_quickly,
    pairs,
    read_pairs,
    save,
)

TAGS = Tags.random(0)
LAST_DAY = FIRST_DAY + timedelta(days=2)


@pytest.mark.long
def test_every_kind_of_change_equals_a_run_from_scratch(tmp_path, daily_shards):
    table, rows = tmp_path / "the table", TAGS.tables["predictions"]
    settings = TAGS.write(tmp_path)

    def check(expected):
        report = evaluate_quickly(**settings | {"predictions": table}, output=tmp_path / "out")
        plain = evaluate_quickly(**TAGS.tables | {"predictions": expected})
        assert_same_numbers(report, plain, but_for=["missing_partition", "partial_model"])
        return report.runs.select("shards", "shards_reused").row(0)

    late = rows.filter(date=LAST_DAY)[::2]
    early = rows.join(late, on=["article_id", "topic"], how="anti")
    write_deltalake(table, early, partition_by="date")
    check(early)
    write_deltalake(table, late, mode="append")
    assert check(rows) == (3, 2)
    DeltaTable(table).optimize.compact()
    DeltaTable(table).delete("topic = 't00'")
    check(rows.filter(pl.col("topic") != "t00"))
    write_deltalake(table, early, mode="overwrite")
    check(early)


def test_a_part_of_a_table_goes_by_the_log_too(tmp_path):
    for topic in ("old", "new"):
        rows = pairs(f"1 {topic}", f"2 {topic}").with_columns(desk=pl.Series(["a/b %", "c"]))
        write_deltalake(tmp_path, rows, partition_by="desk", mode="overwrite")
    assert read_pairs(tmp_path / "desk=c") == [{"article_id": "2", "topic": "new"}]
    assert read_pairs(tmp_path, where={"desk": "a/b %"}) == [{"article_id": "1", "topic": "new"}]


def test_a_live_file_that_is_gone_is_an_error(tmp_path):
    for article in "12":
        write_deltalake(tmp_path, pairs(f"{article} a"), mode="append")
    next(tmp_path.glob("*.parquet")).unlink()
    with pytest.raises(InputError, match="is not there"):
        read_pairs(tmp_path)


def test_column_mapping_is_refused_by_name(tmp_path):
    write_deltalake(tmp_path, pairs("1 a"), configuration={"delta.columnMapping.mode": "name"})
    with pytest.raises(InputError, match="has column mapping"):
        read_pairs(tmp_path)


def test_a_deletion_vector_takes_its_row_and_recounts_its_shard(tmp_path, daily_shards):
    table, rows = tmp_path / "the table", TAGS.tables["truth"]
    settings = TAGS.write(tmp_path) | {"truth": table, "output": tmp_path / "out"}
    early, late = rows.remove(date=LAST_DAY), rows.filter(date=LAST_DAY)
    write_deltalake(table, early, partition_by="date", configuration=WITH_VECTORS)
    write_deltalake(table, late, mode="append")
    evaluate_quickly(**settings)
    delete_first_row(table)
    report = evaluate_quickly(**settings)
    assert_same_numbers(report, evaluate_quickly(**TAGS.tables | {"truth": early.vstack(late[1:])}))
    assert report.runs["shards_reused"].item() == 2


def test_a_deletion_vector_holds_through_links_and_in_a_side_table(tmp_path):
    write_deltalake(tmp_path / "table", pairs("1 a", "2 b"), configuration=WITH_VECTORS)
    delete_first_row(tmp_path / "table")
    (tmp_path / "whole").symlink_to(tmp_path / "table")
    (tmp_path / "files").mkdir()
    (tmp_path / "files/0.parquet").symlink_to(next(tmp_path.glob("table/*.parquet")))
    for path in ("whole", "files"):
        assert read_pairs(tmp_path / path) == [{"article_id": "2", "topic": "b"}]
    report = evaluate_quickly(
        truth=pairs("1 b"), predictions=pairs("1 b"), topics=tmp_path / "table"
    )
    assert report.topic_metrics["topic"].to_list() == ["b"]


@pytest.mark.parametrize("keys", [{}, {"where": {"kind": "news"}}])  # in place, and converted
def test_a_column_that_an_older_file_lacks_is_null(keys, tmp_path):
    old = pl.DataFrame({"article_id": ["1"], "kind": "news"})
    new = pl.DataFrame({"article_id": ["2"], "kind": "news", "desk": "sport"})
    write_deltalake(tmp_path, old)
    write_deltalake(tmp_path, new, mode="append", schema_mode="merge")
    tags = {"truth": pairs("1 a", "2 a"), "predictions": pairs("1 a", "2 b"), "slices": ["desk"]}
    assert_same_numbers(
        evaluate_quickly(**tags, articles={"path": tmp_path, **keys}),
        evaluate_quickly(**tags, articles=pl.concat([old, new], how="diagonal")),
    )


@pytest.mark.parametrize(
    "old, new, path",
    [
        ({"meta": {"a": 1}}, {"meta": {"a": 1, "by": "editor"}}, "meta.by"),
        ({"meta": {"a": 1}}, {"meta": {"a": 1, "last": {"by": "editor"}}}, "meta.last.by"),
        ({"meta": [{"a": 1}]}, {"meta": [{"a": 1, "by": "editor"}]}, "meta.by"),
        ({}, {"meta": {"by": "editor"}}, "meta.by"),
        ({}, {"meta": [{"by": "editor"}]}, "meta.by"),
    ],
)
def test_so_is_a_nested_field(old, new, path, tmp_path):
    write_deltalake(tmp_path, pl.DataFrame([{"article_id": "1", "topic": "a", **old}]))
    added = pl.DataFrame([{"article_id": "2", "topic": "b", **new}])
    write_deltalake(tmp_path, added, mode="append", schema_mode="merge")

    def read(**keys):
        rows = read_pairs(tmp_path, **keys)
        return sorted((row["article_id"], row["topic"]) for row in rows)

    assert read(where={path: "editor"}) == [("2", "b")]
    assert read(where={path: None}) == [("1", "a")]
    if not isinstance(old.get("meta"), list):  # an item without a topic is refused in any file
        assert read(topic=path) == [("1", None), ("2", "editor")]
    with pytest.raises(InputError, match="has no column"):
        read(topic=f"{path}e")


@pytest.mark.parametrize(
    "old, added, keys",
    [
        ({"tag": {"old": "a"}}, {"tag": {"old": "a", "new": "a"}}, {"topic": "tag.new"}),
        ({"topic": "a"}, {"new": "yes"}, {"positive_if": {"new": "yes"}}),
        ({"topic": "a"}, {"new": "yes"}, {"where": {"new": "yes"}}),
        ({"a": 1}, {"new": 1}, {"layout": "wide"}),
        ({}, {"new": '{"tags": ["a"]}'}, {"layout": "list_text", "topic": "new.tags"}),
    ],
)
def test_tags_that_rest_on_such_a_null_get_a_warning(old, added, keys, tmp_path):
    for day, row in enumerate([old, old | added], 1):
        rows = pl.DataFrame([{"article_id": str(day), "date": f"2026-03-0{day}", **row}])
        write_deltalake(tmp_path, rows, partition_by="date", mode="append", schema_mode="merge")
    tags = {"truth": {"path": tmp_path, **keys}, "predictions": pairs("2 a")}
    assert "truth has 1 file from before" in codes(evaluate_quickly(**tags))["added_column"]
    assert "added_column" not in codes(evaluate_quickly(**tags, dates={"since": "2026-03-02"}))


@pytest.mark.parametrize("zone", [None, UTC])
@pytest.mark.parametrize("spelt", ["2026-03-01 10%3A00%3A00", "2026-03-01 10%3A00%3A00.000000Z"])
def test_a_timestamp_partition_meets_hives(zone, spelt, tmp_path):
    rows = pairs("1 a").with_columns(at=datetime(2026, 3, 1, 10, tzinfo=zone))
    write_deltalake(tmp_path / "truth", rows, partition_by="at")
    save({f"model/at={spelt}/0.csv": "article_id,topic\n1,a\n"}, tmp_path)
    report = evaluate_quickly(
        truth={"path": tmp_path / "truth", "where": {"at": "2026-03-01 10:00:00"}},
        predictions=tmp_path / "model",
    )
    assert report.value("micro_f1") == 1
    evaluate_quickly(
        truth=tmp_path / "truth", predictions=tmp_path / "model", missing_partitions="error"
    )


@pytest.mark.parametrize("scheme", ["", "file:", "file://"])
def test_a_shallow_clone_is_read_and_never_waited_for(scheme, tmp_path, monkeypatch):
    write_deltalake(tmp_path / "table", pairs("1 a", "2 b"), configuration=WITH_VECTORS)
    log = next(tmp_path.glob("table/_delta_log/*.json"))
    in_full = log.read_text().replace('"path":"', f'"path":"{scheme}{tmp_path}/table/')
    save({f"clone/_delta_log/{log.name}": in_full}, tmp_path)
    delete_first_row(tmp_path / "clone")
    assert read_pairs(tmp_path / "clone") == [{"article_id": "2", "topic": "b"}]
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(InputError, match="extra `delta`"):
        read_pairs(tmp_path / "clone")


def test_a_link_leads_to_live_rows_only(tmp_path):
    for topic in ("old", "new"):
        rows = pairs(f"1 {topic}").with_columns(desk=pl.lit("c"))
        write_deltalake(tmp_path / "table", rows, partition_by="desk", mode="overwrite")
    (tmp_path / "links").mkdir()
    (tmp_path / "links/today").symlink_to(tmp_path / "table/desk=c")
    for path in ("links", "links/today"):
        assert read_pairs(tmp_path / path) == [{"article_id": "1", "topic": "new"}]


def test_a_named_partition_has_the_files_that_the_log_puts_there(tmp_path):
    """As under randomised prefixes, one of them lies in a folder of another name."""
    rows = pairs("1 a", "2 b").with_columns(desk=pl.Series(["c", "d"]))
    write_deltalake(tmp_path, rows, partition_by="desk")
    (tmp_path / "desk=c").rename(tmp_path / "x7")
    log = next(tmp_path.glob("_delta_log/*.json"))
    log.write_text(log.read_text().replace('"desk=c/', '"x7/'))
    for path in ("desk=c", "desk=[c]/*.parquet"):
        assert read_pairs(tmp_path / path) == [{"article_id": "1", "topic": "a"}]


def test_keys_above_a_table_and_those_of_a_side_table_are_columns(tmp_path):
    for version in (7, 8):
        write_deltalake(tmp_path / f"models/version={version}", pairs(f"1 v{version}"))
    assert read_pairs(tmp_path / "models", where={"version": 8}) == [
        {"article_id": "1", "topic": "v8"}
    ]

    thresholds = pl.DataFrame({"model": ["x", "y"], "topic": ["a", "b"], "threshold": [0.9, 0.1]})
    write_deltalake(tmp_path / "thresholds", thresholds, partition_by="model")
    model = {"path": pairs("1 a 0.95", "1 b 0.2"), "thresholds": tmp_path / "thresholds"}
    assert evaluate_quickly(truth=pairs("1 a"), predictions={"x": model}).value("micro_f1") == 1
