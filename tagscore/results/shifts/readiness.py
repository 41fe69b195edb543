"""Whether a run could look for shifts at all. If not, no shift does not mean that all is well."""

from collections import defaultdict
from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import TRUTH, Config
from tagscore.inputs.days import BASELINE_GAP, Days, baseline_of
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.metrics.shifts import FEWEST_DAYS
from tagscore.results.shifts.search import signals_by_day
from tagscore.results.table import derived_from
from tagscore.results.words import listed
from tagscore.states.totals import Totals


class Readiness(NamedTuple):
    is_ready: dict[str, bool]  # whether any signal was tested, for each model within its period
    note: str | None  # on what was not


@derived_from(Config, Inputs, Totals)
def shift_readiness(config: Config, inputs: Inputs, totals: Totals) -> Readiness:
    if not config.has_shifts:
        return Readiness({}, None)
    is_ready = {}
    waiting: dict[tuple[str, str], list[str]] = defaultdict(list)  # models, by signals and reason
    for model in config.predictions:
        watched = totals.tallies.watched(inputs.calendar.watched_for(model))
        labelled = watched.rows.filter(pl.col("articles") > 0, source=TRUTH)
        reasons = {}
        for day, signals in signals_by_day(config, inputs, model).items():
            for signal in signals:
                reason = _why_not(watched.rows[DAY], day, "articles")
                if signal.needs_truth and not reason:
                    reason = _why_not(labelled[DAY], day, "articles with truth")
                reasons[signal.name] = reason
        if reasons:
            is_ready[model] = None in reasons.values()
        for reason in dict.fromkeys(filter(None, reasons.values())):
            names = [name for name in reasons if reasons[name] == reason]
            waiting["" if names == list(reasons) else f" in {listed(names)}", reason].append(model)

    sentences = []
    for (which, reason), models in waiting.items():
        whose = "" if models == list(config.predictions) else f" for {listed(models)}"
        sentences.append(f"Shifts{which}{whose} {reason}.")
    return Readiness(is_ready, " ".join(sentences) or None)


def _why_not(days_with_articles: pl.Series, day: date, articles: str) -> str | None:
    baseline = baseline_of(day)
    days = sorted(each for each in set(days_with_articles) if each in Days(baseline.first, day))
    if sum(each in baseline for each in days) < FEWEST_DAYS:
        days += [day + timedelta(days=ahead + 1) for ahead in range(FEWEST_DAYS)]
        return (
            f"begin with the articles of {days[FEWEST_DAYS - 1] + BASELINE_GAP} at the earliest: "
            f"they need {FEWEST_DAYS} days of {articles}, ending a week before"
        )
    return None if day in days else f"were not looked for: there are no {articles} of {day}"
