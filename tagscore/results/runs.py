"""The table `runs`: one row that says what a run was and how it went."""

from datetime import UTC, datetime
from importlib.metadata import version

import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.results.checks.answers import skipped_articles
from tagscore.results.checks.dropped_rows import Unlisted, unlisted_truth
from tagscore.results.columns import DATE, FLAG, MOMENT, NUMBER, TEXT, WHOLE
from tagscore.results.incidents.incident import Status
from tagscore.results.incidents.tables import INCIDENTS
from tagscore.results.shifts.readiness import Readiness, shift_readiness
from tagscore.results.table import Table
from tagscore.runtime.run import Run
from tagscore.states.custom.weights import WEIGHTS, Weights
from tagscore.states.merge.totals import Tallies, Totals
from tagscore.states.store.counted import CountedShards

FORMAT_VERSION = 1


def _describe_run(
    run: Run,
    config: Config,
    inputs: Inputs,
    counted: CountedShards,
    totals: Totals,
    weights: dict[str, Weights],
    readiness: Readiness,
    unlisted: Unlisted,
    skipped: Tallies,
    incidents: pl.LazyFrame,
) -> pl.DataFrame:
    days = totals.tallies.judged(inputs.calendar.judged).articles_by_day[DAY]
    still_open = incidents.filter(status=Status.OPEN).collect().height
    row = {
        "started_at": run.started_at,
        "finished_at": datetime.now(UTC),
        "articles": totals.articles,
        "topics": totals.vocabulary.height,
        "plan": "hashed" if counted.were_mostly_dealt else "aligned",
        "shards": len(counted.shards),
        "shards_reused": counted.reused,
        "config": config.as_json(),
        "version": version("tagscore"),
        "format_version": FORMAT_VERSION,
        "watched_articles": totals.tallies.watched(inputs.calendar.watched).articles,
        "first_day": days.min(),
        "last_day": days.max(),
        "weighted": config.weight is not None,
        "estimated_articles": weights[config.weighted_source].judged
        if weights
        else totals.articles,
        "shifts_note": readiness.note,
        "config_file": config.file,
        "unlisted_articles": unlisted.articles,
        "skipped_articles": skipped.articles,
        "open_incidents": still_open if config.has_shifts else None,
        "overridden": ", ".join(config.overridden) or None,
    }
    return pl.DataFrame([row])


RUNS = Table(
    name="runs",
    key={},
    values={
        "started_at": (MOMENT, "When the run started."),
        "finished_at": (MOMENT, "When its numbers were ready."),
        "articles": (WHOLE, "N: the articles that were judged."),
        "topics": (WHOLE, "L, the number of topics."),
        "plan": (
            TEXT,
            "`hashed` if most rows that it counted had to be dealt out; else `aligned`.",
        ),
        "shards": (WHOLE, "How many shards were added up."),
        "shards_reused": (WHOLE, "How many of them an earlier run had counted."),
        "config": (TEXT, "The settings, as JSON."),
        "version": (TEXT, "The version of tagscore."),
        "format_version": (WHOLE, "The version of these tables."),
        "watched_articles": (WHOLE, "The judged ones, and those that lack truth or are skipped."),
        "first_day": (DATE, "Of the earliest judged article; null without `dates`."),
        "last_day": (DATE, "Of the latest judged article; null without `dates`."),
        "weighted": (FLAG, "Whether articles count by `articles.weight`, or by that of `audits`."),
        "estimated_articles": (NUMBER, "The judged articles' summed weight; without weights, N."),
        "shifts_note": (TEXT, "Why some shifts could not be looked for; null if all could."),
        "config_file": (TEXT, "The path of the config; null if there was none."),
        "unlisted_articles": (WHOLE, "Those that have truth, but are not in `articles`."),
        "skipped_articles": (WHOLE, "Those that `unanswered: skip` kept from being judged."),
        "open_incidents": (WHOLE, "How many are open; null if the run looks for none."),
        "overridden": (TEXT, "The keys of `config_file` that flags or arguments replaced."),
    },
    reads=(
        *(Run, Config, Inputs, CountedShards, Totals, WEIGHTS),
        *(shift_readiness, unlisted_truth, skipped_articles, INCIDENTS),
    ),
    derive=_describe_run,
)
