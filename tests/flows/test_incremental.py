"""Whatever happened since the last run, the next one equals a run from scratch."""

import errno
import random
import shutil
from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest

from tagscore import InputError, evaluate
from tagscore.flows import pipeline
from tagscore.inputs import rows as parts
from tagscore.inputs.listing import find_files
from tests.support import FIRST_DAY, Tags, assert_same_numbers, codes, pairs, write_days

pytestmark = pytest.mark.usefixtures("daily_shards")


class Newsroom:
    """An archive with one growing `articles` table, and what may happen to it overnight."""

    def __init__(self, folder, seed):
        self.folder, self.random = folder, random.Random(seed)
        self.days, self.topics, self.as_of = {}, 5, FIRST_DAY
        self.new = {"path": folder / "predictions", "threshold": 0.3}
        self.settings = {
            "truth": folder / "truth",
            "predictions": {"old": folder / "predictions", "new": self.new},
            "articles": folder / "articles.parquet",
            "dates": {"recent": [1, 2]},
            "slices": ["desk"],
            "report": False,
        }
        for _ in range(3):
            self.add_a_day()

    def write(self, day, seed):
        tags = Tags.random(seed, articles=35, topics=self.topics)
        ids = pl.format("{}-{}", pl.lit(day), pl.int_range(pl.len()))
        tags.articles = tags.articles.with_columns(article_id=ids, date=day)
        for name in ("truth", "predictions"):
            write_days(tags.tables[name], self.folder / name)
        self.days[day] = tags.articles
        self.write_articles()

    def write_articles(self):
        pl.concat(self.days.values()).write_parquet(self.settings["articles"])

    def some_day(self):
        return self.random.choice(sorted(self.days))

    def add_a_day(self):
        self.as_of = max(self.days, default=FIRST_DAY) + timedelta(days=1)
        self.write(self.as_of, self.random.randrange(1000))

    def correct_a_day(self):
        self.write(self.some_day(), self.random.randrange(1000))

    def lose_a_partition(self):
        shutil.rmtree(self.folder / "predictions" / f"date={self.some_day()}")

    def move_articles_to_another_desk(self):
        day = self.some_day()
        self.days[day] = self.days[day].with_columns(desk=pl.lit("night"))
        self.write_articles()

    def start_a_topic(self):
        self.topics += 2
        self.add_a_day()

    def change_the_decision(self):
        self.new |= self.random.choice([{"threshold": 0.7}, {"top_k": 2}])

    def merge_topics(self):
        self.settings["aliases"] = {"t01": "t02"}

    def change_the_hierarchy(self):
        topics = [f"t{it:02}" for it in range(9)]
        parents = [self.random.choice(["x", "y"]) for _ in topics]
        table = {"topic": [*topics, "x", "y"], "parent": [*parents, None, None]}
        self.settings["topics"] = self.folder / "topics.csv"
        pl.DataFrame(table).write_csv(self.settings["topics"])

    def rerun_an_earlier_date(self):
        self.as_of = self.some_day()

    def damage_the_state(self):
        files = sorted(it for it in (self.folder / "out/state").rglob("*") if it.is_file())
        for file in self.random.sample(files, 3):
            file.write_bytes(file.read_bytes()[:-1] + b"!")

    def evaluate(self, output):
        return evaluate(**self.settings, as_of=self.as_of, output=self.folder / output)


def test_any_sequence_of_changes_equals_a_run_from_scratch(tmp_path):
    room = Newsroom(tmp_path, seed=0)
    changes = [
        *(room.add_a_day, room.correct_a_day, room.lose_a_partition, room.start_a_topic),
        *(room.move_articles_to_another_desk, room.change_the_decision, room.merge_topics),
        *(room.change_the_hierarchy, room.change_the_hierarchy),
        *(room.rerun_an_earlier_date, room.damage_the_state),
    ]
    room.random.shuffle(changes)
    room.evaluate("out")
    for night, change in enumerate(changes):
        change()
        assert_same_numbers(room.evaluate("out"), room.evaluate(f"fresh-{night}"))


def recounted(report):
    return report.runs.select(pl.col("shards") - pl.col("shards_reused")).item()


def test_only_what_changed_is_recounted_and_listed(tmp_path):
    room = Newsroom(tmp_path, 0)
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


def test_state_that_no_config_uses_is_removed(archive):
    entries = Path(archive["output"], "state/entries")
    evaluate(**archive, name="kept", traits=False)
    evaluate(**archive)
    before = len(list(entries.iterdir()))
    evaluate(**archive, aliases={"t00": "t01"})
    assert len(list(entries.iterdir())) == before
    assert recounted(evaluate(**archive, name="kept", traits=False)) == 0


def test_a_file_that_changes_while_it_is_read_is_read_again(archive, monkeypatch):
    file, read = next(Path(archive["truth"]).rglob("*.parquet")), parts._batches
    rewrites = [pl.read_parquet(file)[:5]]

    def rewriting(part):
        yield from read(part)
        if part.path == str(file) and "topic" in part.columns and rewrites:
            rewrites.pop().write_parquet(file)

    monkeypatch.setattr(parts, "_batches", rewriting)
    report = evaluate(**archive)
    assert not rewrites
    assert_same_numbers(report, evaluate(**archive | {"output": None}))


@pytest.mark.parametrize(
    ("error", "attempts"),
    [(OSError(errno.EIO, "flaky"), 3), (OSError(errno.ENOSPC, "full"), 1), (InputError("bad"), 1)],
)
def test_only_transient_errors_are_retried(error, attempts, archive, monkeypatch):
    calls = []

    def failing(run):
        calls.append(run)
        raise error

    monkeypatch.setattr(pipeline, "find_inputs", failing)
    monkeypatch.setattr(pipeline, "_RETRY_SECONDS", (0, 0))
    with pytest.raises(type(error)):
        evaluate(**archive)
    assert len(calls) == attempts


def test_a_partition_without_its_marker_is_not_ready(archive):
    first, second, _ = sorted(Path(archive["predictions"]).iterdir())
    for folder in (first, second):
        (folder / "_SUCCESS").touch()
    archive["predictions"] = {"path": archive["predictions"], "marker": "_SUCCESS"}
    assert "model lacks date=2026-03-03" in codes(evaluate(**archive))["missing_partition"]
    with pytest.raises(InputError, match="model lacks date=2026-03-03"):
        evaluate(**archive, missing_partitions="error")


def test_dates_select_articles_and_recent_counts_back_from_the_lagged_end():
    days = [FIRST_DAY + timedelta(days=it) for it in range(10)]
    report = evaluate(
        truth=pairs("1 a"),
        predictions=pairs("1 a"),
        articles=pl.DataFrame({"article_id": range(10), "date": days}),
        dates={"recent": [1, 3], "lag_days": 2, "since": days[1]},
        as_of=days[8],
    )
    sizes = dict(report.metrics.select("slice_value", "articles").rows())
    assert sizes == {"all": 6, "last_1d": 1, "last_3d": 3}


def test_an_outer_marker_does_not_vouch_for_a_partition_whose_siblings_have_their_own(tmp_path):
    for name in ["y=1/d=1/a", "y=1/d=2/a", "y=2/d=1/a", "y=3/d=1/a"]:
        pairs("1 a").write_parquet(tmp_path / name, mkdir=True)
    for folder in [".", "y=1", "y=1/d=1", "y=2"]:
        (tmp_path / folder / "_SUCCESS").touch()
    _, waiting = find_files("truth", str(tmp_path), "_SUCCESS")
    assert [it.partition for it in waiting] == [{"y": "1", "d": "2"}, {"y": "3", "d": "1"}]


def test_a_users_own_folder_named_latest_is_not_replaced(archive):
    pairs("1 a").write_parquet(file := Path(archive["output"], "latest/mine.parquet"), mkdir=True)
    with pytest.raises(InputError, match="another `output`"):
        evaluate(**archive)
    assert file.exists()
