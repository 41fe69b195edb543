"""The cells of the N x L matrix that are true or that a model mentions. No other is made."""

import polars as pl

from tagscore.runtime.series import (
    high_half,
    low_half,
    pair_key,
    place_in_run,
    row_numbers,
    sort_keys,
    spread,
)
from tagscore.shards.rules import Decision

_WIDTHS = {16: pl.Float16, 32: pl.Float32, 64: pl.Float64}


def match(truth: pl.DataFrame, mentioned: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The model's pairs with `is_true`, and the true pairs that it does not mention."""
    places = truth["key"].set_sorted().search_sorted(mentioned["key"])
    is_true = truth["key"].extend_constant(None, 1).gather(places).eq_missing(mentioned["key"])
    found = places.filter(is_true)
    return (
        mentioned.drop("key").with_columns(is_true=is_true),
        truth.drop("key").filter(spread(found, found, truth.height).is_null()),
    )


def rank(mentioned: pl.DataFrame) -> pl.DataFrame:
    """Each article's pairs by falling score, then by topic, with their `position` from 1."""
    order = pl.arg_sort_by("score", descending=True, maintain_order=True)
    by_score = mentioned.select(order).to_series()
    keys = sort_keys(pair_key(mentioned["article"].gather(by_score), row_numbers(mentioned.height)))
    ranked = mentioned[by_score.gather(low_half(keys))]
    return ranked.with_columns(position=place_in_run(ranked["article"]))


def decide(mentioned: pl.DataFrame, decision: Decision, thresholds: pl.Series) -> pl.Series:
    """Which pairs are predicted. `thresholds` is by topic; with `top_k` the pairs are ranked."""
    if not decision.scored:
        return pl.repeat(True, mentioned.height, eager=True)
    passes = pl.repeat(False, mentioned.height, eager=True)
    for bits in mentioned["bits"].unique():
        bars = _narrowed(thresholds, bits).gather(mentioned["topic"])
        passes |= (mentioned["bits"] == bits) & (mentioned["score"] >= bars)
    if decision.top_k is None:
        return passes
    positions = place_in_run(mentioned["article"].filter(passes))
    return passes & (spread(passes.arg_true(), positions, len(passes), 0) <= decision.top_k)


def grid_steps(ranked: pl.DataFrame, grid: list[float], top_k: int | None) -> pl.Series:
    """At how many of the grid's thresholds each pair would be predicted."""
    steps = pl.zeros(ranked.height, pl.UInt32, eager=True)
    for bits in ranked["bits"].unique():
        passed = _narrowed(pl.Series(grid), bits).search_sorted(ranked["score"], side="right")
        steps = passed.zip_with(ranked["bits"] == bits, steps)
    if top_k is not None:
        steps = steps.set(ranked["position"] > top_k, 0)
    return steps.cast(pl.UInt16)


def _narrowed(thresholds: pl.Series, bits: int) -> pl.Series:
    """Thresholds as a file of that width would store them, so that float32 0.7 passes 0.7."""
    return thresholds.cast(_WIDTHS[bits]).cast(pl.Float64)


def true_ranks(ranked: pl.DataFrame) -> pl.DataFrame:
    """One row per scored true pair, with where it stands among its article's pairs.

    `position` is its place among all of them, and `hit` among the true ones. `depth` counts those
    that score at least as high, and `true_above` the true ones of these.
    """
    article, score, is_true, position = ranked.select("article", "score", "is_true", "position")
    ends_tie = article.ne_missing(article.shift(-1)) | score.ne_missing(score.shift(-1))
    tie = ends_tie.cum_sum() - ends_tie.cast(pl.UInt32)
    rows = is_true.arg_true()
    last_tied = ends_tie.arg_true().gather(tie.gather(rows))
    true_so_far = is_true.cum_sum()
    hit = place_in_run(article.gather(rows))
    return pl.DataFrame(
        {
            "article": article.gather(rows),
            "position": position.gather(rows),
            "hit": hit,
            "depth": position.gather(last_tied),
            "true_above": hit + true_so_far.gather(last_tied) - true_so_far.gather(rows),
        }
    )


def first_few(pairs: pl.DataFrame, most: int) -> pl.DataFrame:
    """Of each article's pairs, the `most` whose topics come first."""
    keys = sort_keys(pair_key(pairs["article"], pairs["topic"]))
    ordered = pl.DataFrame({"article": high_half(keys), "topic": low_half(keys)})
    return ordered.filter(place_in_run(ordered["article"]) <= most)
