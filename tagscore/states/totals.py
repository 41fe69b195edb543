"""What only the whole run knows: its number of articles, and its topics."""

from dataclasses import dataclass

import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.model import ALL, TRUTH, Config
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.metrics.metric import articles, fn, tp
from tagscore.shards.segments import UNDATED, require_few_values


@dataclass(frozen=True)
class Totals:
    articles: int  # N
    vocabulary: pl.DataFrame  # the L topics in text order: topic, topic_name
    topic_counts: dict[str, pl.DataFrame]  # by model, in the same order: topic, tp, fp, fn

    def with_names(self, rows: pl.LazyFrame, column: str = "topic") -> pl.LazyFrame:
        """The rows with the name of the topic in that column, as COLUMN_name."""
        names = self.vocabulary.drop_nulls().lazy()
        names = names.rename({"topic": column, "topic_name": f"{column}_name"})
        return rows.join(names, on=column, how="left", maintain_order="left")


def find_totals(
    config: Config,
    inputs: Inputs,
    tallies: pl.LazyFrame,
    shapes: pl.LazyFrame,
    topic_counts: pl.LazyFrame,
) -> Totals:
    """From the sums of those three states. Refuses what only shows once all shards are added up."""
    slices = shapes.filter(model=config.reference).group_by("slice")
    sizes = slices.agg(articles.sum(), values=pl.col("slice_value").n_unique()).collect()
    if sizes.is_empty():
        cause = _why_no_articles(config, inputs, tallies.collect())
        raise InputError(f"There are no articles to evaluate: {cause}.")
    for name, values in sizes.select("slice", "values").rows():
        require_few_values(name, values)

    whole = topic_counts.filter(slice=ALL).drop("slice", "slice_value").collect()
    vocabulary = _vocabulary(config, inputs, whole)
    by_model = {
        model: vocabulary.select("topic")
        .join(whole.filter(model=model), on="topic", how="left", maintain_order="left")
        .select("topic", pl.col("tp", "fp", "fn").fill_null(0))
        for model in config.predictions
    }
    return Totals(sizes.filter(slice=ALL)["articles"].item(), vocabulary, by_model)


def _why_no_articles(config: Config, inputs: Inputs, tallies: pl.DataFrame) -> str:
    has_other_days = not inputs.days.include(tallies[DAY]).all()
    if config.dates and (has_other_days or UNDATED in tallies["status"]):
        return (
            f'none has a "{config.dates.column}" from {config.dates.since or "the beginning"} to '
            f"{inputs.days.last}. Check `dates` and --as-of"
        )
    return f"{(config.articles or config.truth).path} has no rows. Check the path"


def _vocabulary(config: Config, inputs: Inputs, counts: pl.DataFrame) -> pl.DataFrame:
    """The config's `topics`, or else all that are mentioned or that name a wide table's column."""
    if inputs.listed_topics is None:
        columns = [topic for source in inputs.sources.values() for topic in source.topics]
        renamed = pl.Series("topic", [config.rename(topic) for topic in columns], pl.String)
        topics = pl.concat([counts["topic"], renamed]).unique().sort()
        return topics.to_frame().with_columns(topic_name=pl.lit(None, pl.String))

    unknown = counts.join(inputs.listed_topics, on="topic", how="anti")
    if unknown.height:
        owner = pl.when(tp + fn > 0).then(pl.lit(TRUTH)).otherwise("model")
        owners = unknown.select(owner.unique().sort()).to_series()
        raise InputError(
            f"There are topics in {' and '.join(owners)} that `topics` does not list: "
            f"{some(unknown['topic'].unique().sort())}.\nAdd them to `topics`, rename them with "
            "`aliases`, or set unknown_topics: ignore."
        )
    return inputs.listed_topics.select("topic", "topic_name")
