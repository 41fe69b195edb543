"""What is known of each article of a shard: its status, day, weight, cluster and columns."""

import polars as pl
import pyarrow.compute as pc

from tagscore.configs.errors import InputError, some
from tagscore.configs.model import ARTICLES, TRUTH
from tagscore.inputs.rows import ATTRIBUTE, CLUSTER, DAY, WEIGHT
from tagscore.inputs.sources import Source
from tagscore.matching.numbering import Rows
from tagscore.matching.rules import Rules
from tagscore.runtime.series import row_numbers, spread
from tagscore.shards.shard import read_ids

# An article's status: in the population; only watched, as it has no truth, or as a model has no row
# for it under `unanswered: skip`; not in `articles`; or left out for want of a date.
JUDGED, UNJUDGED, SKIPPED = "judged", "unjudged", "skipped"
UNLISTED, UNDATED = "unlisted", "undated"
ONLY_WATCHED = (UNJUDGED, SKIPPED)
IS_WATCHED = pl.col("status").is_in([JUDGED, *ONLY_WATCHED]) & pl.col(DAY).is_not_null()
NO_VALUE = "(none)"
_TYPES = {DAY: pl.Date, WEIGHT: pl.Float64, CLUSTER: pl.String}  # any other is categorical text
_STATUS = pl.Enum([JUDGED, UNJUDGED, SKIPPED, UNLISTED, UNDATED])


class TwoValuesError(InputError):
    """An article has two values for an attribute. Its arguments are source, article and words.

    A shard does not know from which files its rows came, so `with_files` adds those.
    """

    def with_files(self, sources: dict[str, Source]) -> InputError:
        source, article, words = self.args
        paths = [
            file.path
            for file in sources[source].filled_files
            if any(pc.any(pc.equal(ids, article)).as_py() for ids in read_ids(file))
        ]
        return InputError(
            f'{source} lists the article "{article}" twice, with {words}, in {some(paths)}. '
            "Keep one."
        )


def find_attributes(sources: dict[str, Rows], ids: pl.Series, rules: Rules) -> pl.DataFrame:
    """One row per article: its day, its status, any weight, and its other attributes."""
    is_listed = sources[ARTICLES].has_each(len(ids)) if rules.only_listed else True
    is_labelled = sources[TRUTH].has_each(len(ids)) if rules.only_labelled else True
    status = (
        pl.when(~pl.lit(is_listed))
        .then(pl.lit(UNLISTED, _STATUS))
        .when(~pl.lit(is_labelled))
        .then(pl.lit(UNJUDGED, _STATUS))
        .when(pl.col(DAY).is_null() & rules.dated)
        .then(pl.lit(UNDATED, _STATUS))
        .when(_lacks_an_answer(sources, len(ids), rules))
        .then(pl.lit(SKIPPED, _STATUS))
        .otherwise(pl.lit(JUDGED, _STATUS))
    )
    names = [DAY, *rules.attributes]
    if rules.weighted:
        names.append(WEIGHT)
    articles = pl.DataFrame({name: _attribute(sources, ids, name) for name in names})
    return articles.with_columns(status=status)


def _lacks_an_answer(sources: dict[str, Rows], articles: int, rules: Rules) -> pl.Expr:
    """Whether any model that has to answer an article has no row for it."""
    lacks = pl.lit(False)
    for model, days in rules.must_answer.items():
        is_due = pl.col(DAY).is_between(days.first, days.last).fill_null(True)
        lacks |= is_due & ~sources[model].has_each(articles)
    return lacks


def find_clusters(articles: Rows, ids: pl.Series) -> pl.Series:
    """Each article's cluster, or null."""
    return _attribute({ARTICLES: articles}, ids, CLUSTER)


def _attribute(sources: dict[str, Rows], ids: pl.Series, name: str) -> pl.Series:
    """The value in `articles`; else the partition key in truth; else the least in any model."""
    heads = {
        source: rows.attributes.select("article", name)
        for source, rows in sources.items()
        if name in rows.attributes.columns
    }
    if ARTICLES in heads:
        return _only_value(ARTICLES, heads[ARTICLES], ids)
    values = pl.repeat(None, len(ids), dtype=_TYPES.get(name, pl.Categorical), eager=True)
    lacks_truth = pl.repeat(True, len(ids), eager=True)
    if TRUTH in heads:
        lacks_truth = ~sources[TRUTH].has_each(len(ids))
        truth = heads.pop(TRUTH)
        values = _least_value(truth, ids) if name == DAY else _only_value(TRUTH, truth, ids)
    if heads:
        models = pl.concat(
            model.filter(lacks_truth.gather(model["article"])) for model in heads.values()
        )
        values = values.fill_null(_least_value(models, ids))
    return values


def _by_article(heads: pl.DataFrame, ids: pl.Series) -> pl.Series:
    article, given = heads.get_columns()
    return given.gather(spread(article, row_numbers(len(article)), len(ids)))


def _least_value(heads: pl.DataFrame, ids: pl.Series) -> pl.Series:
    return _by_article(heads.group_by("article").min(), ids)


def _only_value(source: str, heads: pl.DataFrame, ids: pl.Series) -> pl.Series:
    article, given = heads.get_columns()
    values = _by_article(heads, ids)
    conflicts = heads.filter(given.ne_missing(values.gather(article)))
    if conflicts.height:
        number, value = conflicts.row(0)
        first, second = sorted(
            NO_VALUE if each is None else str(each) for each in (value, values[number])
        )
        words = f'the {given.name.removeprefix(ATTRIBUTE)} "{first}" and "{second}"'
        raise TwoValuesError(source, ids[number], words)
    return values
