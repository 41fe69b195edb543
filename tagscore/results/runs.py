"""The table `runs`: one row that says what a run was and how it went."""

from datetime import UTC, datetime
from importlib.metadata import version

import polars as pl

from tagscore.configs.model import Config
from tagscore.results.columns import MOMENT, TEXT, WHOLE
from tagscore.results.table import Table
from tagscore.runtime.run import Run
from tagscore.states.stored import CountedShards
from tagscore.states.totals import Totals

FORMAT_VERSION = 1


def _describe_run(run: Run, config: Config, counted: CountedShards, totals: Totals) -> pl.DataFrame:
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
    }
    return pl.DataFrame([row])


RUNS = Table(
    name="runs",
    key={},
    values={
        "started_at": (MOMENT, "When the run started."),
        "finished_at": (MOMENT, "When its numbers were ready."),
        "articles": (WHOLE, "N, the size of the population."),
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
    },
    reads=(Run, Config, CountedShards, Totals),
    derive=_describe_run,
)
