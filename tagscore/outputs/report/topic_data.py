"""What the page carries about topics. Its rows name a model and a topic by their numbers."""

import polars as pl

from tagscore.configs.model import ALL
from tagscore.outputs.published import Published
from tagscore.outputs.report.excerpts import Excerpt, excerpt
from tagscore.results.errors import EXAMPLES

_TOPIC_ROWS = 6000  # of all articles
_ROWS_AT_A_TIME = 250_000
_SLICED_ROWS = 20_000  # of all slice values together
_EXAMPLES = 3  # of each kind
_LONGEST_EXAMPLE = 240
_CONFUSIONS = 2000
_GROUPS = 600
_COUNTS = ["tp", "fp", "fn", "cost"]
_PLACE = ["model", "slice", "slice_value"]


def numbered(run: Published, rows: pl.DataFrame) -> pl.DataFrame:
    """With each model's place in the config for its name."""
    numbers = {model: number for number, model in enumerate(run.models)}
    return rows.with_columns(pl.col("model").replace_strict(numbers, return_dtype=pl.Int32))


def costliest_topics(run: Published) -> pl.DataFrame:
    """Those that the page has, in order: number, topic, topic_name."""
    rows = run.topics.filter(slice=ALL).group_by("topic")
    topics = rows.agg(pl.first("topic_name"), pl.max("cost", "support"))
    topics = topics.sort(-pl.col("cost"), -pl.col("support"), "topic")
    names = (
        topics.select("topic", "topic_name").head(_TOPIC_ROWS // max(1, len(run.models))).collect()
    )
    fitting = len(excerpt(names, 500_000)["columns"]["topic"])
    return names.head(fitting).with_row_index("number")


def by_number(run: Published, rows: pl.LazyFrame, topics: pl.DataFrame) -> pl.DataFrame:
    """The rows of those topics, in their order and with their numbers. A null topic comes first."""
    numbers = topics.lazy().select("topic", "number")
    kept = rows.join(numbers, on="topic", how="left", maintain_order="left")
    kept = kept.filter(pl.col("number").is_not_null() | pl.col("topic").is_null())
    kept = kept.with_columns(topic="number").drop("number").sort("topic", maintain_order=True)
    return numbered(run, kept.collect())


def describe(run: Published, topics: pl.DataFrame, slices: pl.DataFrame) -> dict[str, Excerpt]:
    whole = run.topics.filter(slice=ALL).select("model", "topic", *_COUNTS)
    return {
        "names": excerpt(
            topics.drop("number"), 500_000, of=run.about["topics"] if topics.height else 0
        ),
        "topics": excerpt(by_number(run, whole, topics), 300_000),
        "slicedTopics": _costliest_in_slices(run, slices),
        "confusions": _confusions(run),
        "groups": _groups(run),
    }


def _costliest_in_slices(run: Published, slices: pl.DataFrame) -> Excerpt:
    """For each row of `slices`, which they name as their `place`. The table may be vast."""
    places = slices.select(_PLACE).with_row_index("place")
    most, cost = max(3, _SLICED_ROWS // max(1, places.height)), pl.col("cost")
    rank = pl.int_range(pl.len()).over("place")

    def costliest(rows: pl.DataFrame) -> pl.DataFrame:
        rows = rows.filter(cost >= cost.top_k(most).min().over("place"))  # far fewer to sort
        return rows.sort(-cost, -pl.col("tp"), "topic").filter(rank < most)

    rows = run.topics.select(*_PLACE, "topic", "topic_name", *_COUNTS)
    kept, total = numbered(run, rows.head(0).collect()).join(places, on=_PLACE), 0
    height = rows.select(pl.len()).collect().item() if places.height else 0
    for start in range(0, height, _ROWS_AT_A_TIME):  # `collect_batches` would read far ahead
        batch = rows.slice(start, _ROWS_AT_A_TIME).filter(pl.col("slice") != ALL).collect()
        total += batch.height
        batch = numbered(run, batch).join(places, on=_PLACE)
        kept = costliest(pl.concat([kept, batch]))
    kept = kept.sort(rank, maintain_order=True)  # so that a cut takes from all places alike
    return excerpt(kept.select("place", "topic", "topic_name", *_COUNTS), 900_000, of=total)


def examples(run: Published, topics: pl.DataFrame, most_bytes: int) -> Excerpt:
    """A column of the user's may hold whole articles, so this is the one text that is cut."""
    worst = run.scan("examples").filter(pl.col("position") <= _EXAMPLES)
    shown = ["article_id", *EXAMPLES.users_columns(worst)]
    names = worst.collect_schema().names()
    texts = pl.selectors.by_index([names.index(name) for name in shown]).str.head(
        _LONGEST_EXAMPLE + 1
    )
    about = pl.concat_str(texts, separator=" · ", ignore_nulls=True)
    is_long = about.str.len_chars() > _LONGEST_EXAMPLE
    about = pl.when(is_long).then(about.str.head(_LONGEST_EXAMPLE) + "…").otherwise(about)
    rows = worst.select("model", "topic", "kind", "score", about=about)
    return excerpt(by_number(run, rows, topics), most_bytes)


def _confusions(run: Published) -> Excerpt:
    """Each model's commonest, in turn."""
    most = _CONFUSIONS // max(1, len(run.models))
    pairs = run.scan("confusions")
    rank = pl.int_range(pl.len()).over("model")
    rows = pairs.sort(-pl.col("articles"), "missed", "invented").filter(rank < most)
    rows = rows.sort(rank, maintain_order=True).drop("run_id", "name", "as_of")
    return excerpt(
        numbered(run, rows.collect()), 150_000, of=pairs.select(pl.len()).collect().item()
    )


def confusions_left_out(run: Published, held: Excerpt) -> list[int]:
    """For each model, the most articles that a pair which is not in the page may have."""
    in_page = pl.DataFrame(
        held["columns"], schema_overrides={"model": pl.Int32, "articles": pl.Int64}
    )
    published = dict(run.scan("confusions").group_by("model").len().collect().rows())
    bounds = []
    for number, model in enumerate(run.models):
        articles = in_page.filter(model=number)["articles"].to_list()
        has_all = len(articles) == published.get(model, 0)
        bounds.append(0 if has_all else min(articles, default=run.articles_of(model)))
    return bounds


def _groups(run: Published) -> Excerpt:
    """The largest of each grouping."""
    groups = numbered(run, run.scan("group_metrics").drop("run_id", "name", "as_of").collect())
    rank = pl.int_range(pl.len()).over("model", "grouped_by")
    rows = groups.sort(-pl.col("support"), "topic_group", "model").sort(rank, maintain_order=True)
    return excerpt(rows.head(_GROUPS), 60_000, of=groups.height)
