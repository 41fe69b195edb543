"""A night counts only what changed, and starts over if its inputs change under it."""

import errno
import shutil
from datetime import timedelta
from pathlib import Path
from unittest.mock import Mock

import polars as pl
import pytest

from tagscore import InputError, evaluate
from tagscore.configs.load import load_config
from tagscore.flows.pipeline import run_pipeline
from tagscore.inputs.rows import read_rows
from tagscore.runtime import storage
from tagscore.runtime.jobs import Runner
from tagscore.shards import shard
from tagscore.states.count import archive as counting
from tests.flows.matrix import Matrix
from tests.flows.newsroom import Newsroom
from tests.support import (
    EVERY_TABLE,
    FIRST_DAY,
    QUICK,
    Tags,
    assert_same_numbers,
    codes,
    evaluate_quickly,
    pairs,
    save,
)

pytestmark = pytest.mark.usefixtures("daily_shards")

FOR_THE_MATRIX = QUICK | {"ranking": True, "traits": True}  # the tables that it checks


def recounted(report):
    return report.runs.select(pl.col("shards") - pl.col("shards_reused")).item()


@pytest.mark.long
def test_only_what_changed_is_recounted_and_listed(tmp_path):
    room = Newsroom(tmp_path)
    assert recounted(room.evaluate("out")) == 3
    room.start_a_topic()
    report = room.evaluate("out")
    assert recounted(report) == 1
    assert report.inputs.filter("changed", source="truth")["partition", "change"].rows() == [
        (f"date={room.as_of}", "added")
    ]
    assert "new: t05, t06" in codes(report)["topics_changed"]

    room.settings |= {"beta": 2, "costs": {"missed": 5}, "gates": [{"metric": "lrap", "min": 0}]}
    room.as_of -= timedelta(days=1)
    assert recounted(room.evaluate("out")) == 0
    assert (tmp_path / "out/latest").resolve() == Path(report.path)


def test_a_file_that_changes_while_it_is_read_is_read_again(archive, monkeypatch):
    changing = next(Path(archive["truth"]).rglob("*.parquet"))
    rewrites = [pl.read_parquet(changing)[:5]]

    def rewriting(file):
        for batch in read_rows(file):
            if file.path == str(changing) and "topic" in file.columns and rewrites:
                rewrites.pop().write_parquet(changing)
            yield batch

    monkeypatch.setattr(shard, "read_rows", rewriting)
    report = evaluate(**archive | EVERY_TABLE)
    assert not rewrites
    assert_same_numbers(report, evaluate(**archive | EVERY_TABLE | {"output": None}))


@pytest.mark.parametrize(
    ("error", "attempts"),
    [(OSError(errno.EIO, "flaky"), 3), (OSError(errno.ENOSPC, "full"), 1), (InputError("bad"), 1)],
)
def test_only_transient_errors_are_retried(error, attempts, archive):
    calls = []

    class Failing(Runner):
        retry_seconds = (0, 0)

        def step(self, function, *arguments):
            calls.append(function)
            raise error

    with pytest.raises(type(error)):
        run_pipeline(load_config(**archive), FIRST_DAY, Failing(dask=None))
    assert len(calls) == attempts


@pytest.mark.long
def test_old_days_fold_and_a_rerun_among_them_recounts_only_their_shard(tmp_path, set_sizes):
    set_sizes(group_rows=630, unfolded_days=0)  # three days to a shard
    room = Newsroom(tmp_path, one_articles_file=False, days=9)
    room.settings |= FOR_THE_MATRIX
    room.evaluate()
    stored = tmp_path.glob("out/state/entries/*/topic_counts.0")
    assert sorted(pl.read_ipc(file)["day"].n_unique() for file in stored) == [1, 1, 3]
    room.as_of = FIRST_DAY + timedelta(days=4)
    report = room.evaluate()
    assert recounted(report) == 1
    Matrix(room).assert_equals(report)


@pytest.mark.long
def test_a_shard_is_folded_once_all_of_its_days_are_old(tmp_path, set_sizes):
    set_sizes(group_rows=630, unfolded_days=0)
    room = Newsroom(tmp_path, one_articles_file=False)
    room.settings |= QUICK
    room.evaluate()
    recounts = []
    for _ in range(3):
        room.add_a_day()
        recounts.append(recounted(room.evaluate()))
    assert recounts == [1, 2, 1]


@pytest.mark.parametrize(("group_rows", "counts"), [(1, 3), (1000, 2)], ids=["large", "small"])
def test_only_a_large_shard_is_counted_before_it_is_known_to_be_whole(
    group_rows, counts, tmp_path, set_sizes, monkeypatch
):
    def arrive(day, rows):
        save({f"{side}/date=2026-03-0{day}/0": rows for side in ("truth", "model")}, tmp_path)
        inputs = {"truth": tmp_path / "truth", "predictions": tmp_path / "model"}
        return evaluate_quickly(**inputs, output=tmp_path / "out")

    set_sizes(group_rows=group_rows)
    arrive(1, pairs("old a"))
    count_shard = Mock(wraps=counting.count_shard)
    monkeypatch.setattr(counting, "count_shard", count_shard)
    report = arrive(2, pairs("new a", "old b"))
    assert report.topic_metrics.select("topic", "tp").rows() == [("a", 2), ("b", 1)]
    assert count_shard.call_count == counts


@pytest.mark.long
def test_a_correction_redoes_one_block_of_each_size(tmp_path, set_sizes):
    set_sizes(block_parts=2)
    room = Newsroom(tmp_path, one_articles_file=False, days=8)
    room.settings |= FOR_THE_MATRIX

    def blocks():
        entries = (tmp_path / "out/state/entries").iterdir()
        added_up = (entry for entry in entries if (entry / "shapes.0").exists())
        return {entry for entry in added_up if not (entry / "folds.json").exists()}

    room.evaluate()
    before = blocks()
    room.add_file("truth", FIRST_DAY, pairs(f"{FIRST_DAY}-0 t04"))
    Matrix(room).assert_equals(room.evaluate())
    assert (len(before), len(blocks()), len(blocks() - before)) == (4, 4, 2)


@pytest.fixture
def opened(monkeypatch):
    """The paths of the files that are opened in the cache's entries."""
    paths = set()

    def noting(path, open_file=storage.open_file):
        paths.update([Path(path)] if "state/entries" in path else [])
        return open_file(path)

    monkeypatch.setattr(storage, "open_file", noting)
    return paths


@pytest.mark.long
def test_a_night_without_news_reads_only_the_largest_blocks(tmp_path, set_sizes, opened):
    set_sizes(block_parts=2)
    inputs = Tags.random(0, articles=90, days=9).write(tmp_path) | {"output": tmp_path / "out"}
    first = evaluate(**inputs, report=False)
    opened.clear()
    assert_same_numbers(evaluate(**inputs, report=False), first, same_history=False)
    assert len({path.parent for path in opened}) == 2  # a block of eight shards, and the ninth


@pytest.mark.long
def test_damage_shows_when_a_file_is_read_and_is_mended(tmp_path, set_sizes):
    set_sizes(block_parts=2)
    inputs = Tags.random(0).write(tmp_path) | FOR_THE_MATRIX | {"output": tmp_path / "out"}
    first = evaluate_quickly(**inputs)
    for name in ("seal", "shapes.0", "scores.0", "labelsets.0", "topics.parquet"):
        for file in tmp_path.glob(f"out/state/entries/*/{name}"):
            file.write_bytes(file.read_bytes()[:-9] + b"different")
        report = evaluate_quickly(**inputs)
        assert recounted(report) == 3, name
        assert_same_numbers(report, first, same_history=False)


def test_a_damaged_conversion_is_not_blamed_on_its_file(tmp_path):
    pairs("1 a", "2 b").write_csv(tmp_path / "tags.csv")
    settings = dict.fromkeys(["truth", "predictions"], tmp_path / "tags.csv")
    evaluate_quickly(**settings, output=tmp_path / "out")
    for file in tmp_path.glob("out/state/entries/*/rows.parquet"):
        file.write_bytes(b"")
    report = evaluate_quickly(**settings, output=tmp_path / "out", aliases={"b": "a"})
    assert report.topic_metrics.select("topic", "tp").rows() == [("a", 2)]


def test_an_entry_in_the_place_of_another_is_damage(archive):
    first = evaluate(**archive)
    one, other, _ = (file.parent for file in Path(archive["output"]).rglob("shapes.0"))
    shutil.copytree(one, other, dirs_exist_ok=True)
    report = evaluate(**archive)
    assert recounted(report) == 1
    assert_same_numbers(report, first, same_history=False)
