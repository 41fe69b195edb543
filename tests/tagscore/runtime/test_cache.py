import shutil
from pathlib import Path

import pytest

import tagscore
from tagscore import evaluate
from tagscore.runtime.cache import digest_code

PACKAGE = Path(tagscore.__file__).parent


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "tagscore", ignore=shutil.ignore_patterns("*.pyc"))


def test_a_change_to_any_code_that_shapes_a_state_changes_the_version(package):
    folders = ["configs", "flows", "inputs", "metrics", "runtime", "shards", "sql", "states"]
    files = [
        file
        for folder in folders
        for file in (package / folder).rglob("*")
        if file.suffix in (".py", ".sql") and file.parent.name != "views"
    ]
    versions = {digest_code(package)}
    for file in files:
        file.write_text(file.read_text() + "\n")
        versions.add(digest_code(package))
    assert len(versions) == len(files) + 1 > 80


def test_code_in_a_folder_that_was_moved_still_counts(package):
    moved = (package / "shards").rename(package / "elsewhere")
    before = digest_code(package)
    (moved / "lineup.py").write_text("")
    assert digest_code(package) != before


def test_a_change_to_the_report_keeps_the_version(package):
    before = digest_code(package)
    (package / "outputs/summary.py").write_text("")
    assert digest_code(package) == before


def test_another_version_recounts(archive, monkeypatch):
    evaluate(**archive)
    assert evaluate(**archive).runs["shards_reused"].item() == 1
    monkeypatch.setattr("tagscore.runtime.workspace.code_version", lambda: "another")
    assert evaluate(**archive).runs["shards_reused"].item() == 0


def test_state_that_no_config_uses_is_removed(archive, daily_shards):
    entries = Path(archive["output"], "state/entries")
    kept = archive | {"name": "kept", "traits": True}
    evaluate(**kept)
    evaluate(**archive)
    before = len(list(entries.iterdir()))
    evaluate(**archive, aliases={"t00": "t01"})
    assert len(list(entries.iterdir())) == before
    assert evaluate(**kept).runs["shards_reused"].item() == 3
