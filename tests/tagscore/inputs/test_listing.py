"""Which files of a folder are data."""

import os
import sys

import pytest

from tagscore import InputError
from tagscore.inputs.discover import table_logs
from tagscore.inputs.discover.listing import find_files
from tests.support import codes, evaluate_quickly, pairs, read_pairs, save


def listed(folder, names, marker=None):
    listing = find_files("truth", str(save(dict.fromkeys(names, "x"), folder)), marker)
    return [os.path.relpath(file.path, folder) for file in listing.ready]


def test_a_readme_is_passed_over_unless_it_has_the_suffix_of_data(tmp_path):
    data = ["README_1.csv.gz", "readme_clicks.parquet"]
    assert listed(tmp_path, [*data, "README", "README.md", "readme_columns.txt"]) == data


def test_a_hidden_folder_with_a_key_is_a_partition_where_nothing_visible_stands_beside_it(tmp_path):
    data = ["a/_dt=1/0.csv", "b/0.csv"]
    assert listed(tmp_path, [*data, "a/_SUCCESS", "a/_tmp/0.csv", "b/_attempt=1/0.csv"]) == data


def test_a_marker_at_the_root_serves_only_partitions_without_newer_files(tmp_path):
    names = ["d=1/0.csv", "d=2/0.csv", "d=2/1.csv", "d=3/0.csv", "d=3/_OK", "_OK"]
    save(dict.fromkeys(names, "x"), tmp_path)
    for name, moment in zip(names, [1, 1, 3, 3, 3, 2], strict=True):
        os.utime(tmp_path / name, (moment, moment))
    assert listed(tmp_path, [], "_OK") == ["d=1/0.csv", "d=3/0.csv"]

    (tmp_path / "d=3/_OK").unlink()
    os.utime(tmp_path / "_OK", (0, 0))
    with pytest.raises(InputError, match="files that are newer than"):
        listed(tmp_path, [], "_OK")


@pytest.mark.parametrize("path", ["", "t", "t/data", "t/data/d=1", "t/data/*/*.csv"])
@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("_spark_metadata/0", "Spark"),
    ],
)
def test_a_log_that_is_not_read_is_noticed_from_any_depth(log, kind, path, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyiceberg", None)  # as without its extra
    save({"t/data/d=1/0.csv": "x", f"t/{log}": "x"}, tmp_path)
    listing = find_files("truth", str(tmp_path / path))
    assert [file.name for file in listing.ready] == ["0.csv"]
    assert [kind in found.kind for found in listing.unread_logs] == [True]


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        (["0.csv", "_committed_17"], "Databricks"),
        (["d=1/0.csv", "d=1/_started_17"], "Databricks"),
        (["d=1/delta_0000002_0000002_0000/0.csv"], "Hive"),
        (["base_0000005/0.csv"], "Hive"),
        (["0.csv", ".hoodie/a"], "Hudi"),
        (["03/0.csv", "03/.hoodie_partition_metadata"], "Hudi"),
    ],
)
def test_a_folder_whose_live_files_only_a_log_knows_is_refused(files, kind, tmp_path):
    save(dict.fromkeys(files, "article_id,topic\n1,a\n"), tmp_path)
    with pytest.raises(InputError, match=f"{kind}.*accept_findings"):
        read_pairs(tmp_path)


def test_a_name_in_another_encoding_is_refused_with_its_cause(tmp_path):
    save({os.fsdecode("Köln.csv".encode("latin-1")): "x"}, tmp_path)
    with pytest.raises(InputError, match=r"K.xf6ln.csv is not UTF-8"):
        read_pairs(tmp_path)


def test_a_delta_table_without_the_extra_is_read_only_if_that_is_accepted(tmp_path, monkeypatch):
    monkeypatch.setattr(table_logs, "find_spec", lambda name: None)
    pairs("1 a").write_delta(tmp_path)
    with pytest.raises(InputError, match="extra `delta`"):
        evaluate_quickly(truth=tmp_path)
    accepted = evaluate_quickly(truth=tmp_path, accept_findings=["unread_table_log"])
    assert "unread_table_log" in codes(accepted)
