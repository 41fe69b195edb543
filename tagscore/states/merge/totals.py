"""What only the whole run knows: its articles, and its topics."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.model import ALL, TRUTH, Config, config_key
from tagscore.inputs.days import Calendar, Days
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.inputs.side_tables.vocabulary import loosely
from tagscore.inputs.suspicions import NULLS
from tagscore.matching.articles import JUDGED, ONLY_WATCHED, SKIPPED, UNDATED
from tagscore.matching.slice_values import require_few_values
from tagscore.metrics.metric import GROUP, LISTED_WEIGHT, fn, tp

ByModel = dict[str, pl.LazyFrame]


@dataclass(frozen=True)
class Tallies:
    rows: pl.DataFrame  # one per source, day and status, with the days outside the run too

    def within(self, days: Days) -> "Tallies":
        """Articles without a day stay."""
        return Tallies(self.rows.filter(days.include(self.rows[DAY])))

    def with_status(self, *statuses: str) -> "Tallies":
        return Tallies(self.rows.filter(pl.col("status").is_in(statuses)))

    def judged(self, days: Days) -> "Tallies":
        return self.within(days).with_status(JUDGED)

    def watched(self, days: Days) -> "Tallies":
        """Where there are dates, an article without one is not known to be among them."""
        rows = self.within(days).with_status(JUDGED, *ONLY_WATCHED).rows
        return Tallies(rows if days == Days() else rows.drop_nulls(DAY))

    def total(self, source: str, column: str) -> int:
        return int(self.rows.filter(source=source)[column].sum())

    @property
    def articles_by_day(self) -> pl.DataFrame:
        """In order: day, articles. Every source's tally knows all articles, so any will do."""
        one_source = self.rows.unique([DAY, "status"])
        return one_source.group_by(DAY).agg(articles=pl.sum("known_articles")).sort(DAY)

    @property
    def articles(self) -> int:
        """Whichever sources have rows for them."""
        return int(self.articles_by_day["articles"].sum())


@dataclass(frozen=True)
class Totals:
    tallies: Tallies
    articles: int  # N: all that are judged
    vocabulary: pl.DataFrame  # the L topics in text order: topic, topic_name
    true_tags: pl.DataFrame  # in the same order: topic, articles
    # By model: the topics of its macro averages. Those that only other models mention are not.
    own_topics: dict[str, pl.Series]
    # These two are of the articles that each model is judged on.
    topic_counts: dict[str, pl.DataFrame]  # by model, in the same order: the sums of that state
    sizes: pl.DataFrame  # by model and slice value that has any: the sums of `slice_sizes`
    verified: dict[str, pl.DataFrame]  # by model, under a mask: the sums of that state

    def articles_of(self, source: str) -> int:
        if source == TRUTH:
            return self.articles
        return int(self.sizes.filter(model=source, slice=ALL)["articles"].sum())

    def weight_of(self, model: str) -> float:
        return float(self.sizes.filter(model=model, slice=ALL)["estimated_articles"].sum())

    def with_names(self, rows: pl.LazyFrame, column: str = "topic") -> pl.LazyFrame:
        """The rows with the name of the topic in that column, as COLUMN_name."""
        names = self.vocabulary.drop_nulls().lazy()
        names = names.rename({"topic": column, "topic_name": f"{column}_name"})
        return rows.join(names, on=column, how="left", maintain_order="left")


def find_totals(
    config: Config,
    inputs: Inputs,
    tallies: Tallies,
    true_tags: pl.LazyFrame | None,
    shapes: ByModel,
    topic_counts: ByModel,
    verified: ByModel,
    votes: pl.LazyFrame | None,
) -> Totals:
    """From the sums of those states. Refuses what only shows once all shards are added up."""
    articles = tallies.judged(inputs.calendar.judged).articles
    if not articles:
        cause = _why_no_articles(config, inputs.calendar, tallies)
        raise InputError(f"There are no articles to evaluate: {cause}.")
    sizes = slice_sizes(shapes.values())
    if config.predictions and sizes.is_empty():
        raise InputError(
            f"There are no articles to evaluate: none up to {inputs.calendar.judged.last} lies in "
            "the period of a model. Check `since` and `until` in `predictions`, and --as-of."
        )
    for name, values in sizes.group_by("slice").agg(pl.col("slice_value").n_unique()).rows():
        require_few_values(name, values)

    counts = whole_counts(topic_counts)
    if true_tags is None:
        true = _true_tags_among(counts, config)
    else:
        true = true_tags.select("topic", "articles").collect()
    if votes is not None and config.topics:  # one rater's slip would else cost a topic its vote
        given = votes.filter(pl.col("given") > 0).select("topic").collect()["topic"]
        _require_listed(config, inputs, {TRUTH: given})
    vocabulary = _vocabulary(config, inputs, true["topic"], counts)
    by_model = {model: for_every_topic(rows, vocabulary) for model, rows in counts.items()}
    own = {
        model: _vocabulary(config, inputs, true["topic"], {model: rows})["topic"]
        for model, rows in counts.items()
    }
    true = for_every_topic(true, vocabulary)
    return Totals(tallies, articles, vocabulary, true, own, by_model, sizes, whole_counts(verified))


def needs_true_tags(config: Config) -> bool:
    """Whether they must be counted. A model that is judged on all days has them as tp + fn."""
    return bool(config.truth) and _model_of_all_days(config) is None


def _model_of_all_days(config: Config) -> str | None:
    return next((model for model, spec in config.predictions.items() if not spec.has_period), None)


def _true_tags_among(counts: dict[str, pl.DataFrame], config: Config) -> pl.DataFrame:
    """For a run that did not count them. Without truth, there are none either way."""
    model = _model_of_all_days(config)
    if model is None:
        return pl.DataFrame(schema={"topic": pl.String, "articles": pl.Int64})
    return counts[model].filter(tp + fn > 0).select("topic", articles=tp + fn)


def slice_sizes(shapes: Iterable[pl.LazyFrame]) -> pl.DataFrame:
    """By model and slice value: articles, estimated_articles, and the weight of `all_listed`."""
    sums = {"articles": pl.Int64, "estimated_articles": pl.Float64, "all_listed": pl.Float64}
    no_rows = pl.LazyFrame(schema=dict.fromkeys(GROUP, pl.String) | sums)
    shapes = (rows.with_columns(all_listed=LISTED_WEIGHT) for rows in shapes)
    rows = pl.concat([no_rows, *(rows.select(*GROUP, *sums) for rows in shapes)])
    return rows.group_by(GROUP).sum().collect()


def whole_counts(topic_counts: ByModel) -> dict[str, pl.DataFrame]:
    """Each model's counts in the slice `all`."""
    return {
        model: rows.filter(slice=ALL).drop(GROUP).collect() for model, rows in topic_counts.items()
    }


def for_every_topic(sums: pl.DataFrame, vocabulary: pl.DataFrame) -> pl.DataFrame:
    """In the vocabulary's order, with zeros for the topics that had no row."""
    topics = vocabulary.select("topic")
    return topics.join(sums, on="topic", how="left", maintain_order="left").fill_null(0)


def _why_no_articles(config: Config, calendar: Calendar, tallies: Tallies) -> str:
    if (skipped := tallies.within(calendar.judged).with_status(SKIPPED)).articles:
        answers = {model: skipped.total(model, "articles") for model in config.predictions}
        fewest = min(answers, key=answers.__getitem__)
        return (
            f"`unanswered: skip` leaves out all {skipped.articles:,}, of which {fewest} has rows "
            f"for {answers[fewest]:,}. Check its path and its ids"
        )
    if config.audits and not any(
        tallies.total(name, "labelled_articles") for name in config.sources if name != TRUTH
    ):
        return "no other input has the sheets' ids. A spreadsheet may have dropped their zeros"
    if config.population == TRUTH and config.articles and tallies.watched(calendar.judged).articles:
        return f"truth has no row for any that {config.articles.place} lists. Check ids and dates"
    has_other_days = tallies.within(calendar.judged).articles < tallies.articles
    if config.dates and (has_other_days or tallies.with_status(UNDATED).articles):
        lag = ", with its truth_lag_days," if config.dates.truth_lag_days else ""
        return (
            f'none has a "{config.dates.column}" from {config.dates.since or "the beginning"} to '
            f"{calendar.judged.last}. Check `dates`{lag} and --as-of"
        )
    spec = config.articles or next(iter(config.tag_sources.values()))
    return f"{spec.place} has no rows. Check the path"


def _vocabulary(
    config: Config, inputs: Inputs, true: pl.Series, counts: dict[str, pl.DataFrame]
) -> pl.DataFrame:
    """The config's `topics`, or else those of truth and of the models in `counts`: all that they
    mention, or that name a column of their wide tables."""
    mentioned = {TRUTH: true}
    mentioned |= {model: rows.filter(tp + fn == 0)["topic"] for model, rows in counts.items()}
    if inputs.listed_topics is None:
        sources = [source for name, source in inputs.sources.items() if name in mentioned]
        columns = [topic for source in sources for topic in source.topics]
        renamed = pl.Series("topic", [config.rename(topic) for topic in columns], pl.String)
        topics = pl.concat([*mentioned.values(), renamed]).unique().sort()
        return topics.to_frame().with_columns(topic_name=pl.lit(None, pl.String))

    if config.unknown_topics == "invented":
        mentioned = {TRUTH: true}
    _require_listed(config, inputs, mentioned)
    return inputs.listed_topics


def _require_listed(config: Config, inputs: Inputs, mentioned: dict[str, pl.Series]) -> None:
    assert inputs.listed_topics is not None
    listed = inputs.listed_topics["topic"].implode()
    unknown = {source: topics.filter(~topics.is_in(listed)) for source, topics in mentioned.items()}
    if owners := sorted(source for source, topics in unknown.items() if len(topics)):
        raise InputError(
            f"There are topics in {' and '.join(owners)} that `topics` does not list: "
            f"{some(pl.concat(unknown.values()).unique().sort())}.\nAdd them to `topics`, or "
            f"rename them with `aliases`. {_other_readings(config, inputs, unknown)}"
        )


def _other_readings(config: Config, inputs: Inputs, unknown: dict[str, pl.Series]) -> str:
    """Of topics that `topics` does not list."""
    assert inputs.vocabulary
    readings, spellings = [], inputs.vocabulary.spellings["spelling"].implode()
    for source, topics in unknown.items():
        if loosely(topics).is_in(spellings).any():
            readings.append(f"If they are topics' names, set `{config_key(source)}.match: name`.")
        if nulls := [topic for topic in NULLS if topic in topics]:
            readings.append(
                f'If {nulls[0]} means none, set `{config_key(source)}.no_topic: ["{nulls[0]}"]`.'
            )
    if not len(unknown[TRUTH]):
        readings.append("If a model made them up, set `unknown_topics: invented`.")
    return " ".join([*readings, "To leave them out, set `unknown_topics: ignore`."])
