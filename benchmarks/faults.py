"""Faults to plant in a day of the synthetic newsroom, each with its true scope."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from benchmarks.newsroom import SLICES
from tagscore.results.incidents.incident import Incident

Tables = dict[str, pl.DataFrame]
Random = np.random.Generator

MODEL = "live"
COMMON = 20  # true tags a day, in the slice value that loses the topic
_IS_PREDICTED = pl.col("score") >= 0.5


@dataclass(frozen=True)
class Fault:
    spoil: Callable[[pl.DataFrame], pl.DataFrame]  # a model's rows, beside their articles' columns
    slice: str = "all"
    slice_value: str = "all"
    topics: tuple[str | None, ...] = (None,)  # any of them is the true cause

    def plant(self, tables: Tables) -> Tables:
        rows = tables[MODEL].join(tables["articles"], on="article_id", maintain_order="left")
        return tables | {MODEL: self.spoil(rows).select(tables[MODEL].columns)}

    def tags_lost(self, tables: Tables) -> int:
        before, after = (each[MODEL].filter(_IS_PREDICTED) for each in (tables, self.plant(tables)))
        return before.height - after.height

    def is_named_by(self, incident: Incident) -> bool:
        scopes = [(self.slice, self.slice_value, topic) for topic in self.topics]
        return incident.model == MODEL and incident.scope in scopes


def _some_scope(
    tables: Tables, name: str, random: Random, tags: tuple[int, int]
) -> tuple[str, str]:
    """A value of that slice and a topic, whose number of true tags lies in that range."""
    articles = tables["articles"].with_columns(all=pl.lit("all"))
    scopes = tables["truth"].join(articles, on="article_id").group_by(name, "topic").len()
    scopes = scopes.filter(pl.col("len").is_between(*tags)).sort(name, "topic")
    value, topic, _ = scopes.row(random.integers(scopes.height))
    return value, topic


def _some_value(name: str, random: Random) -> str:
    return f"{name} {random.integers(len(SLICES[name]))}"


def topic_lost_in_a_slice(
    tables: Tables, random: Random, tags: tuple[int, int] = (COMMON, 10**9)
) -> Fault:
    name = str(random.choice(list(SLICES)))
    value, topic = _some_scope(tables, name, random, tags)
    return Fault(lambda rows: rows.remove(topic=topic, **{name: value}), name, value, (topic,))


def topic_lost_everywhere(tables: Tables, random: Random) -> Fault:
    _, topic = _some_scope(tables, "all", random, (COMMON, 10**9))
    return Fault(lambda rows: rows.remove(topic=topic), topics=(topic,))


def topic_renumbered(tables: Tables, random: Random) -> Fault:
    _, old = _some_scope(tables, "all", random, (COMMON, 10**9))
    new = f"t{random.integers(200, 1400):04}"
    return Fault(
        lambda rows: rows.with_columns(pl.col("topic").replace(old, new)), topics=(old, new)
    )


def slice_left_untagged(tables: Tables, random: Random) -> Fault:
    name = str(random.choice(list(SLICES)))
    value = _some_value(name, random)
    return Fault(lambda rows: rows.remove(**{name: value}), name, value)


def scores_sink_for_a_source(tables: Tables, random: Random) -> Fault:
    """To between 60% and 80% of what they were."""
    value, factor = _some_value("source", random), random.uniform(0.6, 0.8)
    sunk = pl.when(source=value).then(pl.col("score") * factor).otherwise("score")
    return Fault(lambda rows: rows.with_columns(score=sunk), "source", value)


def flood_of_a_topic(tables: Tables, random: Random) -> Fault:
    """Any of the 200 commonest topics is given to between 10% and 50% of the articles."""
    topic, percent = f"t{random.integers(200):04}", random.integers(10, 51)

    def spoil(rows: pl.DataFrame) -> pl.DataFrame:
        flooded = rows.unique("article_id").filter(pl.col("article_id").hash() % 100 < percent)
        return rows.vstack(flooded.with_columns(topic=pl.lit(topic), score=pl.lit(0.9, pl.Float32)))

    return Fault(spoil, topics=(topic,))


KINDS: list[Callable[[Tables, Random], Fault]] = [
    topic_lost_in_a_slice,
    topic_lost_everywhere,
    topic_renumbered,
    slice_left_untagged,
    scores_sink_for_a_source,
    flood_of_a_topic,
]


def _true_and_given(tables: Tables) -> tuple[int, int, float]:
    """The numbers of those tags, and the model's F1."""
    truth, given = tables["truth"], tables[MODEL].filter(_IS_PREDICTED)
    right = given.join(truth, on=["article_id", "topic"]).height
    return truth.height, given.height, 2 * right / (truth.height + given.height)


def tags_go_missing(tables: Tables, loss: float, random: Random) -> Tables:
    """As many as cost that much F1."""
    true, given, f1 = _true_and_given(tables)
    kept = (f1 - loss) * true / (f1 * (true + given) - (f1 - loss) * given)
    return tables | {MODEL: tables[MODEL].filter(random.random(tables[MODEL].height) < kept)}


def tags_go_wrong(tables: Tables, loss: float, random: Random) -> Tables:
    """Likewise. Each becomes one of the rarer topics."""
    rows, (_, _, f1) = tables[MODEL], _true_and_given(tables)
    is_wrong = pl.Series(random.random(rows.height) < loss / f1)
    others = pl.Series([f"t{number:04}" for number in random.integers(200, 1400, rows.height)])
    return tables | {MODEL: rows.with_columns(topic=others.zip_with(is_wrong, rows["topic"]))}


SLIDES = [tags_go_missing, tags_go_wrong]
