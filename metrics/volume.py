"""Whether a slice value's articles have all but stopped. docs/shifts.md explains the method."""

from dataclasses import dataclass

import numpy as np

from tagscore.metrics.shifts import FEWEST_DAYS, ODD_DAYS, Counts, Flags, Values, ratio

LEAST_SHARE = 0.2  # of the usual number
WINDOWS = (1, 3, 7, 10, 14)  # in days; few articles, or irregular ones, need a longer one
_WEEK = 7


@dataclass(frozen=True)
class Drop:
    """In each slice value, over the window in which it is surest."""

    days: Values  # of that window
    deviance: Values  # 0 if there is no drop


def find_drops(articles: Counts, is_baseline: Flags, is_whole: Flags) -> Drop:
    """Up to the last of some whole weeks of days. `is_baseline` has the shape of `articles`."""
    has_begun = articles.cumsum(1) > 0
    is_new = ~has_begun[:, _WEEK - 1, None]
    is_baseline = is_baseline & (has_begun | ~is_new)
    drops = [_in_window(articles, is_baseline, is_whole, days) for days in WINDOWS]
    surest = np.argmax([drop.deviance for drop in drops], axis=0)
    return Drop(
        days=np.choose(surest, [drop.days for drop in drops]),
        deviance=np.choose(surest, [drop.deviance for drop in drops]),
    )


def _in_window(articles: Counts, is_baseline: Flags, is_whole: Flags, days: int) -> Drop:
    is_baseline = is_baseline & (np.arange(articles.shape[1]) < articles.shape[1] - days)
    usual = usual_by_day(articles, is_baseline)
    expected = usual * _quietness(articles, usual, is_whole)
    seen_sums, expected_sums = _window_sums(articles, days), _window_sums(expected, days)
    shares = ratio(seen_sums, expected_sums)

    is_comparable = (_window_sums(is_baseline.astype(float), days) == days) & (expected_sums > 0)
    in_order = np.sort(np.where(is_comparable, shares, 1), axis=1)
    lowest = np.where(is_whole & (days == 1), in_order[:, ODD_DAYS], in_order[:, 0])
    is_drop = (
        (is_baseline.sum(1) >= max(FEWEST_DAYS, days + _WEEK))
        & is_comparable.any(1)
        & (shares[:, -1] < np.minimum(LEAST_SHARE, lowest / 2))
        & (articles[:, -1] <= LEAST_SHARE * expected[:, -1])
    )
    seen, share = seen_sums[:, -1], shares[:, -1]
    deviance = 2 * (expected_sums[:, -1] - seen + seen * np.log(np.where(share > 0, share, 1)))
    return Drop(np.full(len(seen), days, float), np.where(is_drop, deviance, 0))


def _quietness(articles: Counts, usual: Counts, is_whole: Flags) -> Counts:
    """How far the other articles fell on each day too, as on a holiday. 1 if they did not."""
    others, usual_others = articles[is_whole] - articles, usual[is_whole] - usual
    return np.where(usual_others > 0, ratio(others, usual_others).clip(0, 1), 1)


def usual_by_day(articles: Counts, is_baseline: Flags) -> Counts:
    """On each day: the median of its weekday, or the mean of all days if few have articles."""
    mean = ratio((articles * is_baseline).sum(1), is_baseline.sum(1))[:, None]
    weeks = np.where(is_baseline, articles, np.nan).reshape(len(articles), -1, _WEEK)
    is_unknown = np.isnan(weeks).all(1, keepdims=True)
    medians = np.nanmedian(np.where(is_unknown, 0, weeks), axis=1)
    by_weekday = np.tile(medians, articles.shape[1] // _WEEK)
    is_sparse = 2 * ((articles > 0) & is_baseline).sum(1) < is_baseline.sum(1)
    return np.where(is_sparse[:, None], mean, by_weekday)


def _window_sums(counts: Counts, days: int) -> Counts:
    sums: Counts = np.lib.stride_tricks.sliding_window_view(counts, days, axis=1).sum(2)
    return sums
