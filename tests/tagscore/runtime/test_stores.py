"""What holds in every object store, on their emulators."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from deltalake import write_deltalake

from tagscore import InputError, details
from tagscore.configs.errors import NotReadyError
from tagscore.configs.section import locate
from tagscore.runtime import storage
from tagscore.sql.store_files import file_system_for
from tests.emulators import upload
from tests.support import (
    WITH_VECTORS,
    Tags,
    assert_same_numbers,
    command,
    delete_first_row,
    evaluate_quickly,
    pairs,
    query,
    read_pairs,
)


def test_nights_see_a_rewritten_file_and_earlier_runs(store, tmp_path, daily_shards):
    local = Tags.random(0, days=2).write(tmp_path / "in")
    remote = {name: f"{store}/{name}" for name in [*local, "output"]}
    upload(tmp_path / "in", store)
    evaluate_quickly(**remote, as_of="2026-03-07")
    evaluate_quickly(**remote, as_of="2026-03-08")

    file = tmp_path / "in/truth/date=2026-03-01/part-0.parquet"
    pl.read_parquet(file)[3:].write_parquet(file)
    upload(file.parent, f"{store}/truth/{file.parent.name}")
    night = evaluate_quickly(**remote, as_of="2026-03-09", keep_days=1)
    assert night.runs["shards_reused"].item() == 1
    assert_same_numbers(night, evaluate_quickly(**local, as_of="2026-03-09"))
    days = query(remote["output"], "select distinct as_of from metrics order by 1")
    assert days == [("2026-03-08",), ("2026-03-09",)]
    assert command("report", remote["output"], "--to", tmp_path / "page.html").exit_code == 0


def test_a_file_of_the_same_size_has_another_stamp(store):
    path, stamps = locate("", f"{store}/a"), set()
    for content in (b"one", b"two"):
        storage.write_bytes(path, content)
        stamps.add(storage.stamp(path))
    assert len(stamps) == 2


def test_details_are_whole_or_refused(store, monkeypatch):
    def dying(*_):
        raise KeyboardInterrupt

    folder = f"{store}/details"
    models = {"live": pairs("1 a"), "new": pairs("1 b")}
    details(truth=pairs("1 a"), predictions=models, to=folder)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(storage, "copy_file", dying)
        details(truth=pairs("1 b"), predictions=models, to=folder)
    assert "is not whole" in command("query", folder, "from cells").stderr

    found = details(truth=pairs("1 b"), predictions=models, to=folder)
    assert found.flips.collect()["change"].to_list() == ["fixed", "fixed"]
    assert query(folder, "select change from flips") == [("fixed",), ("fixed",)]


def test_an_interrupted_upload_does_not_make_a_run_look_whole(store, tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    run = locate("", f"{store}/run")
    (tmp_path / "runs.parquet").write_bytes(b"PAR1")
    monkeypatch.setattr(shutil, "copyfileobj", interrupted)
    with pytest.raises(KeyboardInterrupt):
        storage.move_folder(tmp_path, run, last="runs.parquet")
    assert not storage.is_file(f"{run}/runs.parquet")


def test_files_are_waited_for_but_a_bucket_is_not(store):
    with pytest.raises(NotReadyError, match="there are no files"):
        read_pairs(f"{store}/truth")
    with pytest.raises(InputError, match="there is no bucket") as refusal:
        read_pairs(f"{store.replace('://', '://no')}/truth")
    assert not isinstance(refusal.value, NotReadyError)


# Google's emulator lacks the XML listing that deltalake asks for.
@pytest.mark.parametrize("store", ["s3a", "abfss"], indirect=True)
def test_a_delta_table_is_read_by_its_log(store, tmp_path):
    for topic in ("old", "new"):
        rows = pairs(f"1 {topic}", "2 b").with_columns(d=pl.lit("a b"))
        write_deltalake(
            tmp_path, rows, partition_by="d", mode="overwrite", configuration=WITH_VECTORS
        )
    delete_first_row(tmp_path)
    upload(tmp_path, f"{store}/t")
    assert read_pairs(f"{store}/t") == [{"article_id": "2", "topic": "b"}]


def test_an_iceberg_table_is_read_by_its_folder_and_its_catalog(store, catalog, monkeypatch):
    from pyiceberg.io.pyarrow import PyArrowFileIO

    from tagscore.inputs.discover.iceberg import OurStorage

    with monkeypatch.context() as writing:  # through the same clients, which know the emulators
        writing.setattr(PyArrowFileIO, "new_input", OurStorage.new_input)
        writing.setattr(PyArrowFileIO, "new_output", OurStorage.new_input)
        catalog.properties["py-io-impl"] = "pyiceberg.io.pyarrow.PyArrowFileIO"
        table = catalog.create_table("db.t", pairs("1 a").to_arrow().schema, f"{store}/t")
        table.append(pairs("1 old").to_arrow())
        table.overwrite(pairs("1 new").to_arrow())
    for origin in (f"{store}/t", {"catalog": "news", "table": "db.t"}):
        assert read_pairs(origin) == [{"article_id": "1", "topic": "new"}]


@pytest.mark.parametrize("url", ["ftp://me:hunter2@host/a", "abfss://hunter2@example.org/a"])
def test_another_url_is_refused_and_not_shown(url, tmp_path):
    for line in (("query", url, "from runs"), ("report", url, "--to", tmp_path / "page.html")):
        shown = command(*line)
        assert shown.exit_code == 2
        assert "gs://bucket/key" in shown.stderr and "hunter2" not in shown.output


def test_a_thread_reads_where_it_sought_whatever_others_do(store):
    storage.write_bytes(path := locate("", f"{store}/a"), b"0123456789")
    file = file_system_for(path).open(path)
    file.seek(2)
    with ThreadPoolExecutor(1) as other:
        assert other.submit(lambda: (file.seek(7), file.read(9))).result() == (7, b"789")
    assert (file.read(2), file.read(2)) == (b"23", b"45")
