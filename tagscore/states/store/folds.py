"""Old days fold into one, since no table tells them apart. That keeps the stored states small.

A cut is a day that must stay apart from the one before it. All days between two cuts are stored as
the last of them, so queries select folded days just as they do others.
"""

from datetime import date, timedelta

from tagscore.inputs.days import Calendar, Days
from tagscore.runtime.cache import Folds

_DAY = timedelta(days=1)


def plan_folds(calendar: Calendar, unfolded_days: int, before: Folds | None) -> Folds:
    """How to fold a shard tonight: as before, if that still serves, so that it is not recounted.

    Days stay apart for `unfolded_days` beyond the run's windows, which spares recent reruns too.
    """
    if calendar.judged.last == date.max:  # there are no dates
        return Folds()
    first_kept = calendar.first_recent - timedelta(days=unfolded_days)
    last_cut = max(calendar.judged.first, first_kept)
    era_starts = {start for start in calendar.era_starts if start < last_cut}
    cuts = sorted({*era_starts, last_cut} - {date.min})
    if before and serves(before, calendar) and not _has_aged(before, cuts, first_kept):
        return before
    starts = [date.min, *cuts]
    spans = [(start, cut - _DAY) for start, cut in zip(starts, cuts, strict=False)]
    return Folds(cuts=cuts, spans=[*spans, (date.max, date.max)], is_a_plan=True)


def serves(folds: Folds, calendar: Calendar) -> bool:
    """Whether all days that are stored as one are alike in this run, and none is monitored."""
    cuts, monitored = calendar.cuts, calendar.monitored
    if monitored and folds.cuts:
        folded = monitored & calendar.watched & Days(last=folds.cuts[-1] - _DAY)
        if any(not (Days(*span) & folded).is_empty for span in folds.spans):
            return False
    return not any(first < cut <= last for first, last in folds.spans for cut in cuts)


def settled_era(folds: Folds, calendar: Calendar) -> date | None:
    """The start of the era that all of a shard's days lie in, unless any of them is recent."""
    starts = calendar.era_starts
    if not folds.spans:
        return min(starts)
    first, last = folds.spans[0][0], folds.spans[-1][1]
    if last >= calendar.first_recent or any(first < start <= last for start in starts):
        return None
    return max((start for start in starts if start <= first), default=None)


def overlaps(folds: Folds, days: Days) -> bool:
    """Whether a shard may have articles on those days."""
    return not folds.spans or any(not (Days(*span) & days).is_empty for span in folds.spans)


def _has_aged(folds: Folds, cuts: list[date], first_kept: date) -> bool:
    """Whether all of a shard's days are old by now, and some that it keeps apart need not be."""
    if any(last >= first_kept for _, last in folds.spans):
        return False
    periods = {sum(cut <= last for cut in cuts) for _, last in folds.spans}
    return len(periods) < len(folds.spans)
