"""Cohorts: the articles that share a day, a status and every slice value."""

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.model import ALL, ARTICLES, TRUTH
from tagscore.inputs.rows import DAY, FACT
from tagscore.runtime.series import row_numbers, spread
from tagscore.shards.numbering import Rows
from tagscore.shards.rules import Counting

COUNTED, OUTSIDE, UNDATED = "counted", "outside", "undated"
MOST_SLICE_VALUES = 10_000
NONE = "(none)"
_STATUS = pl.Enum([COUNTED, OUTSIDE, UNDATED])


def find_cohorts(
    sources: dict[str, Rows], ids: pl.Series, counting: Counting
) -> tuple[pl.Series, pl.DataFrame]:
    """Each article's cohort, and a row per cohort: cohort, day, status and facts."""
    inside = pl.lit(True)
    if counting.population != "union":
        inside = pl.lit(is_present(sources[counting.population], len(ids)))
    facts = sorted({fact for facts in counting.slices.values() for fact in facts})
    articles = pl.DataFrame(
        {fact: _fact(sources, ids, fact) for fact in [DAY, *facts]}
    ).with_columns(
        status=pl.when(~inside)
        .then(pl.lit(OUTSIDE, _STATUS))
        .when(pl.col(DAY).is_null() & counting.dated)
        .then(pl.lit(UNDATED, _STATUS))
        .otherwise(pl.lit(COUNTED, _STATUS))
    )
    cohorts = articles.unique().with_row_index("cohort")
    numbered = articles.join(
        cohorts, on=articles.columns, how="left", nulls_equal=True, maintain_order="left"
    )
    return numbered["cohort"].rechunk(), cohorts.cast({"status": pl.String})


def is_present(source: Rows, articles: int) -> pl.Series:
    article = source.heads["article"]
    return spread(article, article, articles).is_not_null()


def _fact(sources: dict[str, Rows], ids: pl.Series, fact: str) -> pl.Series:
    """The value in `articles`; else the partition key in truth; else the least in any model."""
    heads = {
        name: source.heads.select("article", fact)
        for name, source in sources.items()
        if fact in source.heads.columns
    }
    if ARTICLES in heads:
        return _only_value(ARTICLES, heads[ARTICLES], ids)
    values = pl.repeat(None, len(ids), dtype=pl.Date if fact == DAY else pl.String, eager=True)
    if TRUTH in heads:
        truth = heads.pop(TRUTH)
        values = _least_value(truth, ids) if fact == DAY else _only_value(TRUTH, truth, ids)
    if heads:
        unknown = ~is_present(sources[TRUTH], len(ids))
        others = pl.concat(it.filter(unknown.gather(it["article"])) for it in heads.values())
        values = values.fill_null(_least_value(others, ids))
    return values


def _by_article(heads: pl.DataFrame, ids: pl.Series) -> pl.Series:
    article, given = heads
    return given.gather(spread(article, row_numbers(len(article)), len(ids)))


def _least_value(heads: pl.DataFrame, ids: pl.Series) -> pl.Series:
    return _by_article(heads.group_by("article").min(), ids)


def _only_value(source: str, heads: pl.DataFrame, ids: pl.Series) -> pl.Series:
    (article, given), values = heads, _by_article(heads, ids)
    for row in given.ne_missing(values.gather(article)).arg_true()[:1]:
        both = sorted(str(it or NONE) for it in (given[row], values[article[row]]))
        raise InputError(
            f'{source} lists the article "{ids[article[row]]}" twice, with the '
            f'{given.name.removeprefix(FACT)} "{both[0]}" and "{both[1]}". Keep one.'
        )
    return values


def slices_of(cohorts: pl.DataFrame, counting: Counting) -> pl.DataFrame:
    """One row per counted cohort and slice: cohort, day, slice, slice_value, part."""
    counted = cohorts.filter(status=COUNTED)
    tables = [counted.select("cohort", DAY, slice=pl.lit(ALL), slice_value=pl.lit(ALL))]
    for name, facts in counting.slices.items():
        values = [pl.nth(counted.get_column_index(fact)).fill_null(NONE) for fact in facts]
        if len(values) > 1:
            values = [value.str.replace_many(["\\", "/"], ["\\\\", "\\/"]) for value in values]
        value = pl.concat_str(values, separator="/")
        tables.append(counted.select("cohort", DAY, slice=pl.lit(name), slice_value=value))
        require_few_values(name, tables[-1]["slice_value"].n_unique())
    part = pl.struct(DAY, "slice", "slice_value").rank("dense")
    return pl.concat(tables).with_columns(part=part)


def require_few_values(name: str, count: int) -> None:
    if count > MOST_SLICE_VALUES:
        raise InputError(
            f'slices: "{name}" has at least {count:,} values, and the limit is '
            f"{MOST_SLICE_VALUES:,}. Slice by a coarser column, or a date `by: month`."
        )
