"""Counts one shard. Polars numbers and lines up its rows; the queries in sql/count add them up."""

from pathlib import Path
from typing import Any

import polars as pl

from tagscore.configs.model import ARTICLES, TRUTH
from tagscore.runtime.cache import building
from tagscore.runtime.jobs import Job
from tagscore.runtime.series import changes, per_article, spread
from tagscore.shards import cells, numbering
from tagscore.shards.plan import Shard
from tagscore.shards.rules import Counting, read_shared
from tagscore.shards.segments import COUNTED, find_cohorts, is_present, slices_of
from tagscore.sql.database import Database, connect
from tagscore.states.labelset_files import write_labelsets

MOST_CONFUSED = 20  # of an article's missed topics, and of its invented ones
TOPIC_NUMBERS = "topic_numbers.parquet"


class CountJob(Job):
    shard: Shard
    counting: Counting
    side_tables: str
    database_memory: int
    entry: str


def state_file(state: str, source: str, counting: Counting) -> str:
    """Sources go by position, since a model's name may be any text."""
    return f"{state}.{[TRUTH, *counting.models, ARTICLES].index(source)}.parquet"


def count_shard(path: str) -> None:
    with (
        CountJob.open(path) as (job, scratch),
        building(job.entry, scratch) as folder,
        connect(job.database_memory, 1, scratch) as database,
    ):
        counter = _Counter(job, database, folder)
        truth = counter.take_pairs(TRUTH)
        counter.count_labelsets(TRUTH, truth)
        counting = job.counting
        for model in sorted(counting.models, key=lambda model: model != counting.reference):
            counter.count_model(model, truth)


class _Counter:
    def __init__(self, job: CountJob, database: Database, folder: Path) -> None:
        self.counting = counting = job.counting
        self.database, self.folder, self.side_tables = database, folder, job.side_tables
        tagged = [TRUTH, *counting.models]
        listed = [ARTICLES] if counting.population == ARTICLES else []
        self.sources = {name: numbering.load(job.shard.read(name)) for name in tagged + listed}
        self.ids = ids = numbering.number_articles(self.sources)
        known = counting.known_topics
        self.topics = numbering.number_topics(
            [self.sources[name] for name in tagged],
            counting.aliases,
            read_shared(self.side_tables, known) if known else None,
        )
        cohort, cohorts = find_cohorts(self.sources, ids["article_id"], counting)
        self.size = len(ids)
        self.articles = cohort.to_frame().with_row_index("article")
        self.counted = (cohorts["status"] == COUNTED).gather(cohort)
        self.days = cohorts["day"].gather(cohort)
        self.in_truth = is_present(self.sources[TRUTH], self.size)
        topics = self.topics.to_frame().with_row_index("topic")
        topics.write_parquet(folder / TOPIC_NUMBERS)
        database.add_frames(
            articles=self.articles.hstack(ids),
            topics=topics,
            cohorts=cohorts.select("cohort", "day", "status"),
            slices=slices_of(cohorts, counting),
        )
        if listed:
            once = is_present(self.sources[ARTICLES], self.size).cast(pl.UInt32)
            self.tally(ARTICLES, all_rows=once, repeated_rows=0, unknown_rows=0)
        if counting.parents:
            database.add_frames(parents=read_shared(self.side_tables, counting.parents))
            database.run("states/ancestors")
        if counting.grid:
            self.held_out = database.read("states/held_out")["held_out"]
            database.add_frames(halves=self.articles.with_columns(self.held_out))
            self.store("halves", TRUTH)

    def file(self, state: str, source: str) -> Path:
        return self.folder / state_file(state, source, self.counting)

    def store(self, state: str, source: str, **values: Any) -> None:
        self.database.write(f"states/{state}", self.file(state, source), source=source, **values)

    def with_cohort(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(self.articles["cohort"].gather(rows["article"]))

    def count(self, article: pl.Series) -> pl.Series:
        return per_article(article, self.size)

    def take_pairs(self, source: str) -> pl.DataFrame:
        """A source's distinct pairs within the population. What else it has is tallied."""
        scored = source != TRUTH and self.counting.models[source].scored
        topics = len(self.topics)
        rows = numbering.sorted_pairs(self.sources.pop(source), scored, self.size, topics)
        article, topic, key = rows.select("article", "topic", "key")
        is_pair, is_new = topic < topics, changes(key)
        self.tally(
            source,
            all_rows=self.count(article),
            repeated_rows=self.count(article.filter(is_pair & ~is_new)),
            unknown_rows=self.count(article.filter(topic == topics)),
        )
        return rows.filter(is_pair & is_new & self.counted.gather(article))

    def tally(self, source: str, **rows: pl.Series | int) -> None:
        self.database.add_frames(
            presence=self.articles.with_columns(**rows, in_truth=self.in_truth)
        )
        tallies = self.database.read("states/tallies", source=source)
        tallies.hstack(self.ids[tallies["example"]]).write_parquet(self.file("tallies", source))

    def count_labelsets(self, source: str, pairs: pl.DataFrame) -> None:
        if self.counting.traits:
            write_labelsets(pairs, self.days, self.topics, self.file("labelsets", source))

    def count_model(self, model: str, truth: pl.DataFrame) -> None:
        counting, decision = self.counting, self.counting.models[model]
        mentioned, unmentioned = cells.match(truth, self.take_pairs(model))
        is_ranked = decision.scored and bool(counting.grid or decision.top_k)
        if is_ranked:
            mentioned = cells.rank(mentioned)
        predicted = cells.decide(mentioned, decision, self._thresholds(model))
        mentioned = mentioned.with_columns(is_predicted=predicted)
        chosen = mentioned.select("article", "topic", "is_true").filter(predicted)
        self.count_labelsets(model, chosen.sort("article", "topic") if is_ranked else chosen)

        true, tp = self.count(truth["article"]), self.count(chosen.filter("is_true")["article"])
        shapes = {"tp": tp, "fp": self.count(chosen["article"]) - tp, "fn": true - tp}
        if model == counting.reference:
            self.reference = {f"reference_{name}": counts for name, counts in shapes.items()}
        self.database.add_frames(outcomes=self.articles.with_columns(**shapes, **self.reference))
        self.store("shapes", model)
        if model != counting.reference:
            self.store("paired_shapes", model)

        if decision.scored and counting.grid:
            ranks = cells.true_ranks(mentioned)
            ranks = self.with_cohort(ranks.with_columns(n_true=true.gather(ranks["article"])))
            self.database.add_frames(true_ranks=ranks)
            self.store("ranks", model)
            self.store("hits", model, deepest=counting.deepest_k)
            steps = cells.grid_steps(mentioned, counting.grid, decision.top_k)
            mentioned = mentioned.with_columns(step=steps)
        elif not decision.scored:
            mentioned = mentioned.with_columns(score=pl.lit(None, pl.Float32))
        missed = unmentioned.with_columns(is_true=True, is_predicted=False)
        mentioned = mentioned.drop("bits", "position", strict=False)
        self._count_cells(model, self.with_cohort(pl.concat([mentioned, missed], how="diagonal")))

    def _count_cells(self, model: str, rows: pl.DataFrame) -> None:
        counting = self.counting
        if "step" in rows.columns:
            rows = rows.with_columns(self.held_out.gather(rows["article"]))
        self.database.add_frames(cells=rows)
        self.store("topic_counts", model)
        if "step" in rows.columns:
            self.store("score_steps", model)
            self.store("scores", model)
        if counting.parents:
            self.store("hierarchy", model)
        errors = rows.filter(pl.col("is_true") != pl.col("is_predicted"))
        if counting.confusions:
            for kind, side in (("missed", "is_true"), ("invented", "is_predicted")):
                few = cells.first_few(errors.filter(side), MOST_CONFUSED)
                self.database.add_frames(**{kind: self.with_cohort(few)})
            self.store("confusions", model)
        if counting.examples:
            dated = errors.with_columns(self.days.gather(errors["article"]))
            worst = cells.worst_errors(dated, counting.examples)
            worst.hstack(self.ids[worst["article"]]).select(
                pl.exclude("article", "topic", "is_true"),
                model=pl.lit(model),
                topic=self.topics.gather(worst["topic"]),
                kind=pl.when("is_true").then(pl.lit("missed")).otherwise(pl.lit("invented")),
            ).write_parquet(self.file("examples", model))

    def _thresholds(self, model: str) -> pl.Series:
        """By topic number."""
        decision, count = self.counting.models[model], len(self.topics)
        own = pl.DataFrame(schema={"number": pl.UInt32, "threshold": pl.Float64})
        if decision.thresholds:
            topics = self.topics.to_frame("topic").with_row_index("number")
            own = read_shared(self.side_tables, decision.thresholds).join(topics, on="topic")
        return spread(own["number"], own["threshold"], count).fill_null(decision.threshold)
