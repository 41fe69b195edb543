"""Whatever happened since the last run, the next one equals a run from scratch."""

import errno
import random
import shutil
from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest

from tagscore import InputError, evaluate
from tagscore.configs.load import load_config
from tagscore.flows.pipeline import run_pipeline
from tagscore.inputs.rows import read_rows
from tagscore.runtime.jobs import Runner
from tagscore.shards import plan
from tests.support import FIRST_DAY, Tags, assert_same_numbers, codes, write_days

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
            "gates": [{"metric": "micro_f1", "slice": "desk", "min": 0.5}],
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
        topics = [f"t{number:02}" for number in range(9)]
        parents = [self.random.choice(["x", "y"]) for _ in topics]
        table = {"topic": [*topics, "x", "y"], "parent": [*parents, None, None]}
        self.settings["topics"] = self.folder / "topics.csv"
        pl.DataFrame(table).write_csv(self.settings["topics"])

    def rerun_an_earlier_date(self):
        self.as_of = self.some_day()

    def damage_the_state(self):
        files = sorted(path for path in (self.folder / "out/state").rglob("*") if path.is_file())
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
        kept, fresh = room.evaluate("out"), room.evaluate(f"fresh-{night}")
        assert_same_numbers(kept, fresh, but_for=["topics_changed"])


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


def test_a_file_that_changes_while_it_is_read_is_read_again(archive, monkeypatch):
    changing = next(Path(archive["truth"]).rglob("*.parquet"))
    rewrites = [pl.read_parquet(changing)[:5]]

    def rewriting(file):
        for batch in read_rows(file):
            if file.path == str(changing) and rewrites:
                rewrites.pop().write_parquet(changing)
            yield batch

    monkeypatch.setattr(plan, "read_rows", rewriting)
    report = evaluate(**archive)
    assert not rewrites
    assert_same_numbers(report, evaluate(**archive | {"output": None}))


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
