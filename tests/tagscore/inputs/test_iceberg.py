"""Iceberg tables as PyIceberg writes them. It writes no files of deletes, so these tests do."""

import json
import shutil
import struct
import zlib
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    FileFormat,
    ManifestContent,
    ManifestWriterV2,
)
from pyiceberg.transforms import BucketTransform, DayTransform
from pyiceberg.typedef import Record
from pyiceberg.types import StringType
from pyiceberg.utils.config import Config
from pyroaring import BitMap

from tagscore import InputError
from tagscore.configs.errors import NotReadyError
from tests.support import FIRST_DAY, Tags, assert_same_numbers, evaluate_quickly, pairs, read_pairs

pytestmark = [pytest.mark.long, pytest.mark.filterwarnings("ignore:Delete operation did not match")]

TAGS = Tags.random(0)
LAST_DAY = FIRST_DAY + timedelta(days=2)
NAMED = {"catalog": "news", "table": "db.tags"}


def create(catalog, rows, *partition_by):
    table = catalog.create_table("db.tags", rows.to_arrow().schema)
    with table.update_spec() as spec:
        for field in partition_by:
            spec.add_field(*field)
    table.append(rows.to_arrow())
    return table


def folder_of(table):
    return table.location().removeprefix("file://")


def read(origin=NAMED, **keys):
    return sorted(f"{row['article_id']} {row['topic']}" for row in read_pairs(origin, **keys))


@pytest.mark.parametrize("by_folder", [False, True])
def test_every_kind_of_change_equals_a_run_from_scratch(by_folder, catalog, tmp_path, daily_shards):
    rows, settings = TAGS.tables["predictions"], TAGS.write(tmp_path)

    def check(expected):
        origin = folder_of(table) if by_folder else NAMED
        report = evaluate_quickly(**settings | {"predictions": origin}, output=tmp_path / "out")
        plain = evaluate_quickly(**TAGS.tables | {"predictions": expected})
        assert_same_numbers(report, plain, but_for=["missing_partition", "partial_model"])
        return report.runs.select("shards", "shards_reused").row(0)

    late = rows.filter(date=LAST_DAY)[::2]
    early = rows.join(late, on=["article_id", "topic"], how="anti")
    table = create(catalog, early, ("date", "identity"))
    check(early)
    table.append(late.to_arrow())
    assert check(rows) == (3, 2)
    table.overwrite(table.scan().to_arrow())  # as compaction does
    table.delete("topic = 't00'")
    check(rows.filter(pl.col("topic") != "t00"))
    table.overwrite(early.to_arrow())
    check(early)


def test_partitions_go_by_the_metadata(catalog):
    moments = [datetime(2026, 3, day, 10, tzinfo=UTC) for day in (1, 2)]
    rows = pairs("1 a", "2 b").with_columns(at=pl.Series(moments), desk=pl.Series(["a/b", None]))
    by = ("at", DayTransform()), ("desk", "identity"), ("article_id", BucketTransform(4))
    folder = folder_of(create(catalog, rows, *by))
    assert read(f"{folder}/data/at_day=2026-03-02") == read(where={"desk": None}) == ["2 b"]
    assert read(f"{folder}/data") == ["1 a", "2 b"]


def test_a_column_goes_by_its_id_whatever_its_file_calls_it(catalog):
    table = create(catalog, pairs("1 draft").with_columns(final=pl.lit("a"), desk=pl.lit("x")))
    with table.update_schema() as schema:
        schema.rename_column("topic", "draft").delete_column("desk")
    with table.update_schema() as schema:
        schema.rename_column("final", "topic").add_column("desk", StringType())
    assert read() == read(where={"desk": None}) == ["1 a"]
    assert read(where={"desk": "x"}) == []


@pytest.mark.parametrize("is_imported", [False, True])  # and so without ids
def test_so_does_a_nested_field(is_imported, catalog, tmp_path):
    rows = pl.DataFrame({"article_id": "1", "tags": [[{"a": "x", "b": "y"}]]})
    table = create(catalog, rows.clear() if is_imported else rows)
    if is_imported:
        rows.write_parquet(tmp_path / "imported.parquet")
        table.add_files([str(tmp_path / "imported.parquet")])
    for old, new in (("a", "c"), ("b", "d")):
        with table.update_schema() as schema:
            schema.rename_column(f"tags.element.{old}", new)
    with table.update_schema() as schema:
        schema.add_column(("tags", "element", "e"), StringType())
    assert read(topic="tags.d") == read(topic="tags.d", where={"tags.e": None}) == ["1 y"]


def test_a_dropped_field_is_no_topic(catalog):
    table = create(catalog, pl.DataFrame({"article_id": "1", "topic": [{"a": 0.9, "b": 0.8}]}))
    table.update_schema().delete_column("topic.b").commit()
    assert read() == ["1 a"]


def test_an_imported_file_goes_by_the_names_that_it_came_with(catalog, tmp_path):
    rows = pairs("1 a").rename({"topic": "tag"})
    rows.write_parquet(tmp_path / "imported.parquet")
    table = catalog.create_table("db.tags", rows.to_arrow().schema)
    table.add_files([str(tmp_path / "imported.parquet")])
    with table.update_schema() as schema:
        schema.rename_column("tag", "topic")
    assert read() == ["1 a"]


def add_deletes(table, file, content=DataFileContent.POSITION_DELETES, format=FileFormat.PARQUET):
    entry = DataFile.from_args(
        content=content,
        file_path=str(file),
        file_format=format,
        partition=Record(),
        record_count=1,
        file_size_in_bytes=file.stat().st_size,
    )
    entry.spec_id = 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ManifestWriterV2, "content", lambda _: ManifestContent.DELETES)
        with table.transaction() as change, change.update_snapshot().fast_append() as append:
            append.append_data_file(entry)


def as_puffin(location, rows):
    vector = bytes.fromhex("d1d33964") + struct.pack("<qi", 1, 0) + BitMap(rows).serialize()
    blob = struct.pack(">i", len(vector)) + vector + struct.pack(">I", zlib.crc32(vector))
    about = {"type": "deletion-vector-v1", "fields": [], "snapshot-id": -1, "sequence-number": -1}
    about |= {"offset": 4, "length": len(blob), "properties": {"referenced-data-file": location}}
    footer = json.dumps({"blobs": [about]}).encode()
    return b"PFA1" + blob + b"PFA1" + footer + struct.pack("<ii", len(footer), 0) + b"PFA1"


def test_deletes_by_position_add_up_across_batches(catalog, tmp_path):
    rows = pl.select(article_id=pl.int_range(140_000).cast(pl.String), topic=pl.lit("a"))
    table = create(catalog, rows)
    [location] = (task.file.file_path for task in table.scan().plan_files())
    kept = [0, 131_072, 139_999]
    deleted = sorted(set(range(rows.height)).difference(kept))
    pl.DataFrame({"file_path": location, "pos": deleted[::2]}).write_parquet(tmp_path / "even")
    (tmp_path / "odd").write_bytes(as_puffin(location, deleted[1::2]))
    add_deletes(table, tmp_path / "even")
    add_deletes(table, tmp_path / "odd", format=FileFormat.PUFFIN)
    table.append(pairs("x a", "y a").to_arrow())
    assert read() == [f"{article} a" for article in [*kept, "x", "y"]]


@pytest.mark.parametrize(
    ("kind", "named"),
    [
        ({"content": DataFileContent.EQUALITY_DELETES}, "has equality deletes"),
        ({"format": FileFormat.AVRO}, "has AVRO files"),
    ],
)
def test_other_deletes_are_refused_by_name(kind, named, catalog, tmp_path):
    (tmp_path / "deletes").touch()
    add_deletes(create(catalog, pairs("1 a")), tmp_path / "deletes", **kind)
    with pytest.raises(InputError, match=named):
        read()


def test_a_folder_that_does_not_show_its_version_is_refused(catalog, tmp_path):
    table = create(catalog, pairs("1 old"))
    table.append(pairs("2 old").to_arrow())
    newest = table.metadata_location.removeprefix("file://")
    failed_commit = shutil.copy(newest, newest.replace(".metadata.", "0.metadata."))
    with pytest.raises(InputError, match="by its catalog"):
        read(folder_of(table))

    shutil.move(failed_commit, tmp_path)
    catalog.drop_table("db.tags")
    with pytest.raises(InputError, match="by its catalog"):
        read(folder_of(create(catalog, pairs("1 new"))))
    assert read() == ["1 new"]


def test_an_empty_table_is_waited_for_and_an_absent_one_is_not(catalog):
    with pytest.raises(InputError, match=r"has no table db\.tags") as refusal:
        read()
    assert not isinstance(refusal.value, NotReadyError)
    catalog.create_table("db.tags", pairs("1 a").to_arrow().schema)
    with pytest.raises(NotReadyError):
        read()


def test_a_catalogs_password_is_not_shown(catalog, monkeypatch):
    monkeypatch.setenv("PYICEBERG_CATALOG__NEWS__URI", "unknown://me:hunter2@127.0.0.1/db")
    monkeypatch.setattr("pyiceberg.catalog._ENV_CONFIG", Config())
    with pytest.raises(InputError, match="cannot be opened") as refusal:
        read()
    assert "hunter2" not in str(refusal.value)


def test_a_partition_is_named_as_its_folder_is(catalog):
    desks = pl.Series(["a b", "a+b", "*"])
    rows = pairs("1 a", "2 a", "3 a").with_columns(desk=desks)
    folder = folder_of(create(catalog, rows, ("desk", "identity")))
    found = [read(f"{folder}/data/desk={name}") for name in ("a+b", "a%2Bb", "%2A")]
    assert found == [["1 a"], ["2 a"], ["3 a"]]


def test_files_from_before_a_partition_key_are_not_lost_and_hide_no_late_day(catalog, tmp_path):
    rows, settings = TAGS.tables["predictions"], TAGS.write(tmp_path)
    table = create(catalog, rows.filter(date=FIRST_DAY))
    table.update_spec().add_identity("date").commit()
    table.append(rows.filter(date=FIRST_DAY + timedelta(days=1)).to_arrow())
    with pytest.raises(InputError, match="choose rows with `where`"):
        read(f"{folder_of(table)}/data/date=*")
    settings |= {"predictions": NAMED, "missing_partitions": "error"}
    with pytest.raises(InputError, match=r"model lacks date=2026-03-03\."):
        evaluate_quickly(**settings)
    table.append(rows.filter(date=LAST_DAY).to_arrow())
    assert_same_numbers(evaluate_quickly(**settings), evaluate_quickly(**TAGS.tables))
