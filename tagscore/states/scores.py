"""What the states say about one model's scores: areas, steps and range."""

from dataclasses import dataclass

import polars as pl

from tagscore.configs.model import ALL, TRUTH
from tagscore.metrics.areas import sum_areas
from tagscore.metrics.metric import fn, tp
from tagscore.states.stored import Adder

MOST_CURVE_POINTS = 1_000_000  # per model; the topics with most true tags get a curve
_BATCH_ROWS = 400_000


@dataclass(frozen=True)
class Scores:
    areas: pl.DataFrame  # by topic, which is null for all cells at once
    steps: pl.DataFrame
    curved: pl.DataFrame  # the topic of each number in `steps`; null stands for the rest
    held_out: int  # articles
    lowest: float | None
    highest: float | None


def merge_scores(adder: Adder, model: str, counts: pl.DataFrame, population: int) -> Scores:
    """`counts` has the model's tp and fn for every topic."""
    config, database = adder.run.config, adder.database
    topics = counts.select("topic", positives=tp + fn, negatives=population - tp - fn)

    adder.use("scores", model)
    lowest, highest = adder.read("score_range").row(0)
    database.add_frames(numbers=topics.select("topic").with_row_index("number"))
    sums = sum_areas(database.stream("merge/scores", _BATCH_ROWS, **adder.days), topics.height)
    whole = topics.select(pl.lit(None, pl.String).alias("topic"), pl.exclude("topic").sum())
    areas = pl.concat([topics, whole]).hstack(sums)
    areas = areas.with_columns(model=pl.lit(model), slice=pl.lit(ALL), slice_value=pl.lit(ALL))

    costed = [config.rename(topic) for topic in config.costs.topics] if config.costs else []
    first = topics.sort(~pl.col("topic").is_in(costed), -pl.col("positives"), "topic")
    first = first.head(MOST_CURVE_POINTS // len(adder.states.counting.grid)).sort("topic")
    curved = pl.concat([whole, first]).select("topic").with_row_index("number")
    database.add_frames(curved=curved)
    adder.use("score_steps", model)
    steps = adder.read("score_steps")
    adder.use("halves", TRUTH)
    return Scores(areas, steps, curved, adder.read("halves").item(), lowest, highest)
