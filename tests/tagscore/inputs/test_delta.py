"""Delta tables as their own library writes them."""

import json
from datetime import timedelta

import polars as pl
import pytest
from deltalake import DeltaTable, write_deltalake

from tagscore import InputError
from tests.support import FIRST_DAY, Tags, assert_same_numbers, evaluate_quickly, pairs, read_pairs

TAGS = Tags.random(0)
LAST_DAY = FIRST_DAY + timedelta(days=2)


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


def test_deletion_vectors_are_refused_by_name(tmp_path):
    """The library writes none, so this adds one to its log: the first row is deleted."""
    write_deltalake(
        tmp_path, pairs("1 a", "2 a"), configuration={"delta.enableDeletionVectors": "true"}
    )
    assert len(read_pairs(tmp_path)) == 2

    log = next(tmp_path.glob("_delta_log/*.json"))
    actions = [json.loads(line) for line in log.read_text().splitlines()]
    vector = {"storageType": "i", "sizeInBytes": 34, "cardinality": 1}
    for action in actions:
        if "add" in action:
            action["add"]["deletionVector"] = vector | {
                "pathOrInlineDv": "^Bg9^0rr910000000000iXQKl0rr91000005c8Xg00000"
            }
    log.write_text("\n".join(map(json.dumps, actions)))
    with pytest.raises(InputError, match="has deletion vectors"):
        read_pairs(tmp_path)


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
