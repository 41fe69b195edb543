"""A small synthetic archive, and what may happen to it overnight."""

import random
from contextlib import suppress
from datetime import timedelta

import polars as pl

from tagscore import InputError, evaluate
from tagscore.configs.load import load_config
from tagscore.flows.pipeline import run_pipeline
from tagscore.runtime.jobs import Runner
from tests.support import FIRST_DAY, Tags

PAIRS = ("truth", "predictions")
TOPICS = [f"t{number:02}" for number in range(9)]
TAXONOMY = {"topic": pl.String, "parent": pl.String, "since": pl.Date, "until": pl.Date}
LAYOUTS = {  # the folder of a source's file for a day
    "by day": lambda source, day: f"date={day}",
    "by scoring day": lambda source, day: (
        f"{'scored' if source == 'predictions' else 'date'}={day}"
    ),
    "loose": lambda source, day: ".",
}


class KilledError(BaseException):
    """Ends a run where it stands."""


class Dying(Runner):
    """Gets through that many steps and jobs."""

    def __init__(self, lifetime):
        super().__init__(dask=None)
        self.lifetime = lifetime

    def age(self):
        self.lifetime -= 1
        if self.lifetime < 0:
            raise KilledError

    def step(self, function, *arguments):
        self.age()
        return function(*arguments)

    def map(self, function, jobs, workers):
        for job in jobs:
            self.age()
            yield function(job)


class Newsroom:
    def __init__(
        self, folder, layout="by day", one_articles_file=True, seed=0, days=3, has_votes=False
    ):
        self.folder, self.random = folder, random.Random(seed)
        self.has_votes = has_votes
        self.layout, self.one_articles_file = layout, one_articles_file
        self.files = {"truth": {}, "predictions": {}, "articles": {}}  # each file's rows
        self.today = self.as_of = FIRST_DAY - timedelta(days=1)
        self.topics, self.written = 5, 0
        self.old = {"path": folder / "predictions"}
        self.taxonomy = pl.DataFrame(
            {"topic": [*TOPICS, "x", "y"], "parent": None, "since": None, "until": None}, TAXONOMY
        )
        self.new = {"path": folder / "predictions", "threshold": 0.3}
        self.settings = {
            "truth": {"path": folder / "truth"},
            "predictions": {"old": self.old, "new": self.new},
            "articles": {"path": folder / "articles"},
            "dates": {"recent": [1, 2]},
            "slices": ["desk", ["recent", "desk"]],
            "gates": [{"metric": "micro_f1", "slice": "desk", "min": 0.5}],
            "shifts": False,  # they would keep all of these days from being folded
            "report": False,
        }
        for _ in range(days):
            self.add_a_day()

    def evaluate(self, output="out"):
        return evaluate(**self.settings, as_of=self.as_of, output=self.folder / output)

    def write(self, source, file, rows):
        self.files[source][file] = rows
        rows.write_parquet(file, mkdir=True)

    def add_file(self, source, day, rows):
        self.written += 1
        folder = self.folder / source / LAYOUTS[self.layout](source, day)
        self.write(source, folder / f"{self.written:03}.parquet", rows)

    def some_file(self, *sources):
        source = self.random.choice(sources)
        return source, *self.random.choice(list(self.files[source].items()))

    def some_day(self):
        return FIRST_DAY + timedelta(self.random.randint(0, (self.today - FIRST_DAY).days))

    def weights(self, count):
        return pl.Series(self.random.choices([0, 0.1, 1, 2.5, 7], k=count), dtype=pl.Float64)

    def some_span(self):
        """A first and a last day, either of which may be open."""
        first, last = sorted([self.some_day(), self.some_day()])
        return self.random.choice([(first, None), (None, last), (first, last)])

    def draw(self, day):
        tags = Tags.random(self.random.randrange(10**6), articles=20, topics=self.topics)
        ids = pl.format("{}-{}", pl.lit(day), pl.int_range(pl.len()))
        story = pl.Series(self.random.choices([None, *map(str, range(40))], k=20), dtype=pl.String)
        tags.articles = tags.articles.with_columns(
            article_id=ids, date=day, w=self.weights(20), story=story
        )
        tables = tags.tables | {source: tags.tables[source].drop("date") for source in PAIRS}
        if self.has_votes:
            tables["truth"] = self.with_votes(tables["truth"], tables["predictions"])
        return tables

    def with_votes(self, truth, predictions):
        """With some pairs again, and some of the model's. Each row has an answer and a rater."""
        seed = self.random.randrange(10**6)
        more = [truth.sample(fraction=0.5, seed=seed), predictions.sample(fraction=0.2, seed=seed)]
        rows = pl.concat([truth, *more], how="diagonal").drop("score").sort("article_id")
        return rows.with_columns(
            said=pl.Series(self.random.choices(["y", "y", "y", "n", None], k=rows.height)),
            who=pl.Series(self.random.choices("abc", k=rows.height)),
        )

    # What may happen overnight.

    def add_a_day(self):
        self.as_of = self.today = self.today + timedelta(days=1)
        tables = self.draw(self.today)
        if self.layout == "by scoring day":
            late, tables["predictions"] = tables["predictions"][:25], tables["predictions"][25:]
            self.add_file("predictions", self.today + timedelta(days=1), late)
        if self.one_articles_file:
            rows = pl.concat([*self.files["articles"].values(), tables.pop("articles")])
            self.write("articles", self.folder / "articles/all.parquet", rows)
        for source, rows in tables.items():
            self.add_file(source, self.today, rows)

    def start_a_topic(self):
        self.topics = min(self.topics + 2, 9)
        self.add_a_day()

    def add_a_late_file(self):
        source, day = self.random.choice(PAIRS), self.some_day()
        self.add_file(source, day, self.draw(day)[source])

    def add_stray_rows(self):
        source = self.random.choice(PAIRS)
        self.add_file(source, self.today, self.draw(self.some_day())[source][:2])

    def correct_a_file(self):
        source, file, rows = self.some_file(*PAIRS)
        self.write(source, file, rows.with_columns(pl.col("topic").reverse())[1:])

    def move_rows_to_another_file(self):
        source, file, rows = self.some_file(*PAIRS)
        self.write(source, file, rows[7:])
        self.add_file(source, self.some_day(), rows[:7])

    def move_a_file(self):
        source, file, rows = self.some_file(*PAIRS)
        self.add_file(source, self.some_day(), rows)
        self.remove(source, file)

    def delete_a_file(self):
        source, file, _ = self.some_file(*PAIRS)
        if len(self.files[source]) > 2:
            self.remove(source, file)

    def remove(self, source, file):
        del self.files[source][file]
        file.unlink()

    def move_articles_to_another_desk(self):
        source, file, rows = self.some_file("articles")
        moved = pl.when(pl.int_range(pl.len()) % 9 == 0).then(pl.lit("night")).otherwise("desk")
        self.write(source, file, rows.with_columns(desk=moved))

    def rerun_an_earlier_date(self):
        self.as_of = max(self.some_day(), self.settings["dates"].get("since", FIRST_DAY))

    def change_the_dates(self):
        recent = self.random.sample([1, 2, 3, 5], 2)
        self.settings["dates"] |= {"recent": recent, "since": min(self.some_day(), self.as_of)}

    def score_by_propensity(self):
        self.settings["ranking"] = {"propensity": {"truth": self.folder / "truth"}}

    def look_for_shifts(self):
        self.settings["shifts"] = True

    def let_truth_lag(self):
        self.settings["dates"]["truth_lag_days"] = self.random.choice([0, 1, 2])

    def judge_only_labelled_articles(self):
        self.settings["population"] = "truth"

    def read_the_answers(self):
        unlisted = self.random.choice([None, "unknown", "unknown"])
        self.settings["truth"] |= {"positive_if": {"said": "y"}, "unlisted": unlisted}

    def name_the_raters(self):
        self.settings["truth"]["rater"] = "who"

    def skip_unanswered_articles(self):
        source, file, rows = self.some_file("predictions")
        self.write(source, file, rows[rows.height // 3 :])
        self.settings["unanswered"] = "skip"

    def name_the_stories(self):
        self.settings["articles"]["cluster"] = "story"

    def change_the_weights(self):
        source, file, rows = self.some_file("articles")
        self.write(source, file, rows.with_columns(w=self.weights(rows.height)))
        self.settings["articles"]["weight"] = "w"

    def change_a_period(self):
        model = self.random.choice([self.old, self.new])
        model["since"], model["until"] = self.some_span()

    def change_a_lifespan(self):
        row = self.random.randrange(5)
        self.taxonomy[row, "since"], self.taxonomy[row, "until"] = self.some_span()
        self.list_the_topics()

    def change_the_decision(self):
        self.new |= self.random.choice([{"threshold": 0.7}, {"top_k": 2}])

    def merge_topics(self):
        self.settings["aliases"] = {"t01": "t02"}

    def change_the_hierarchy(self):
        parents = [self.random.choice(["x", "y"]) for _ in TOPICS]
        self.taxonomy = self.taxonomy.with_columns(parent=pl.Series([*parents, None, None]))
        self.list_the_topics()

    def list_the_topics(self):
        file = self.folder / "topics.csv"
        self.taxonomy.write_csv(file)
        self.settings["topics"] = {"path": file, "since": "since", "until": "until"}

    def damage_the_state(self):
        files = sorted(path for path in (self.folder / "out/state").rglob("*") if path.is_file())
        for file in self.random.sample(files, 5):
            file.write_bytes(file.read_bytes()[:-1] + b"!")

    def kill_a_run(self):
        self.random.choice([self.add_a_day, self.add_stray_rows, self.correct_a_file])()
        config = load_config(**self.settings, output=self.folder / "out")
        with suppress(KilledError, InputError):
            run_pipeline(config, self.as_of, Dying(self.random.randrange(2, 14)))

    def have_a_night(self):
        """Let a few things happen, and return their names."""
        changes = [
            *(self.add_a_day, self.add_a_day, self.start_a_topic, self.add_a_late_file),
            *(self.add_stray_rows, self.correct_a_file, self.move_rows_to_another_file),
            *(self.move_a_file, self.delete_a_file, self.move_articles_to_another_desk),
            *(self.rerun_an_earlier_date, self.change_the_dates, self.change_the_decision),
            *(self.damage_the_state, self.kill_a_run, self.score_by_propensity),
            self.merge_topics if "topics" not in self.settings else self.change_the_hierarchy,
            *(self.change_the_hierarchy, self.change_a_lifespan, self.let_truth_lag),
            *(self.change_the_weights, self.change_a_period, self.judge_only_labelled_articles),
            *(self.change_the_weights, self.change_a_period, self.look_for_shifts),
            *(self.skip_unanswered_articles, self.name_the_stories),
            *(self.read_the_answers, self.read_the_answers, self.name_the_raters),
        ]
        chosen = self.random.sample(changes, self.random.randint(2, 4))
        for change in chosen:
            change()
        return [change.__name__ for change in chosen]
