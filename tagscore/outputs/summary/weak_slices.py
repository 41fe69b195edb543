"""In words: the slice values on which a model does far worse than on all articles."""

from statistics import NormalDist

import polars as pl

from tagscore.configs.errors import as_name
from tagscore.outputs.published import Published
from tagscore.outputs.summary.parts import Note
from tagscore.results.words import count, listed, number

_FAR = 0.1  # in micro F1
_MOST_NAMED = 3
_FEWEST_MISSED = 30  # tags, by which a value in which nothing is found needs no interval
_NORMAL = NormalDist()


def describe_weak_slices(run: Published) -> list[Note]:
    if not (run.judges and run.plain_slices):
        return []
    is_plain = pl.col("slice").is_in(run.plain_slices)
    f1, true = (
        run.scan("metrics").filter(is_plain, metric=name)
        for name in ("micro_f1", "true_cardinality")
    )
    place = ["model", "slice", "slice_value"]
    values = f1.join(
        true.select(*place, true_tags=pl.col("value") * pl.col("articles")), on=place
    ).collect()
    notes = []
    for model in run.models_in_use:
        overall = run.value(model, "micro_f1")
        if overall is None or run.is_in_doubt(model):
            continue
        weak = _far_below(overall, values.filter(model=model))
        if weak.height:
            view = {"at": "slices", "by": weak["slice"][0]}
            notes.append(Note("info", _tell(model, overall, weak), view))
    return notes


def _far_below(overall: float, values: pl.DataFrame) -> pl.DataFrame:
    """The weakest first. Among more values a gap must be surer, by Bonferroni's rule at 5%."""
    value, gap = pl.col("value"), overall - pl.col("value")
    error = (pl.col("upper") - value) / _NORMAL.inv_cdf(0.975)
    is_sure = gap > error * _NORMAL.inv_cdf(1 - 0.05 / max(2, values.height))
    finds_nothing = (value == 0) & (pl.min_horizontal("articles", "true_tags") >= _FEWEST_MISSED)
    weak = values.filter(gap >= _FAR, is_sure.fill_null(finds_nothing))
    return weak.sort("value", "slice", "slice_value")


def _tell(model: str, overall: float, weak: pl.DataFrame) -> str:
    named = weak.head(_MOST_NAMED)["slice", "slice_value", "value", "articles"].rows()
    spots = [
        f"{name} {as_name(value)} ({number(f1)} on {count(articles, 'article')})"
        for name, value, f1, articles in named
    ]
    if weak.height > _MOST_NAMED:
        spots.append(f"{weak.height - _MOST_NAMED:,} more")
    return f"{model} falls far short of its micro F1 of {number(overall)} for {listed(spots)}."
