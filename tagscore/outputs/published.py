"""A run as its summary and page read it: from its tables alone, whichever release wrote them."""

from datetime import date
from functools import cached_property
from typing import Any

import polars as pl

from tagscore.configs.model import ALL, RECENT, Config
from tagscore.metrics.clusters import Draws
from tagscore.metrics.intervals import with_beyond_noise
from tagscore.metrics.metric import estimated
from tagscore.outputs.store import StoredRun
from tagscore.results.gates.bounds import Status

TOPIC_LABEL = pl.coalesce("topic_name", "topic")

# Counts as readers see them: weighted like the other numbers, and so not always whole.
SHOWN_COUNTS = {
    name: pl.coalesce(estimated(name), name).round_sig_figs(12) for name in ("tp", "fp", "fn")
}


def with_shown_counts(topic_metrics: pl.LazyFrame) -> pl.LazyFrame:
    rows = topic_metrics.with_columns(**SHOWN_COUNTS)
    return rows.with_columns(support=(pl.col("tp") + pl.col("fn")).round_sig_figs(12))


class Published:
    """Its small tables are read once. What an older release lacked is filled in."""

    def __init__(self, stored: StoredRun) -> None:
        self.stored = stored
        self.scan = stored.scan

    @cached_property
    def about(self) -> dict[str, Any]:
        """Its row of `runs`."""
        return self.scan("runs").collect().row(0, named=True)

    @cached_property
    def config(self) -> Config:
        return Config.model_validate_json(self.about["config"])

    @property
    def models(self) -> list[str]:
        return list(self.config.predictions)

    @property
    def models_in_use(self) -> list[str]:
        """Those whose period has the last day."""
        day = self.last_watched_day or self.stored.as_of
        specs = self.config.predictions.items()
        return [name for name, spec in specs if (spec.since or day) <= day <= (spec.until or day)]

    @property
    def judges(self) -> bool:
        """Else it only says what the tags are like."""
        return bool(self.config.truth and self.models)

    @cached_property
    def metrics(self) -> pl.DataFrame:
        """Of all articles, and of the `recent` windows."""
        return self.scan("metrics").filter(pl.col("slice").is_in([ALL, RECENT])).collect()

    def value(self, model: str, metric: str, column: str = "value") -> Any:
        """On all of the model's articles. None if it has no such row."""
        rows = self.metrics.filter(slice=ALL, model=model, metric=metric)
        return rows[column].first()

    @property
    def skipped_share(self) -> float:
        skipped: int = self.about["skipped_articles"] or 0
        return skipped / (skipped + int(self.about["articles"]))

    def articles_of(self, model: str) -> int:
        return int(self.value(model, "tagged_share", "articles") or 0)

    @cached_property
    def titles(self) -> dict[str, str]:
        """Of its metrics, in their order."""
        return dict(self.scan("metric_catalog").select("metric", "title").collect().rows())

    @cached_property
    def findings(self) -> pl.DataFrame:
        return self.scan("findings").with_columns(pl.col("is_doubt").fill_null(False)).collect()

    @property
    def open_findings(self) -> pl.DataFrame:
        """Those that the config does not accept. The summary tells only of these."""
        return self.findings.remove(pl.col("code").is_in(self.config.accept_findings))

    @cached_property
    def incidents(self) -> pl.DataFrame:
        """Those that the summary tells of, the open ones first. Each has its `number` in that."""
        rows = self.scan("incidents").collect()
        rows = rows.sort(pl.col("status") != "open", maintain_order=True).with_row_index("number")
        return rows.clear() if "shift" in self.config.accept_findings else rows

    @property
    def doubts(self) -> pl.DataFrame:
        return self.findings.filter("is_doubt")

    def is_in_doubt(self, model: str) -> bool:
        return model in self.doubts["model"].fill_null(model)

    def comparisons(self, *conditions: pl.Expr) -> pl.DataFrame:
        """The rows for some models, slices or metrics."""
        rows = self.scan("comparisons").filter(*conditions).collect()
        if rows["beyond_noise"].has_nulls():
            rows = with_beyond_noise(rows).with_columns(draws=pl.lit(Draws.ARTICLES.value))
        return rows

    @cached_property
    def gates(self) -> pl.DataFrame:
        in_older_runs = (
            pl.when(~pl.col("passed"))
            .then(pl.lit(Status.FAILED.value))
            .when(pl.col("bound").is_null())
            .then(pl.lit(Status.NO_HISTORY.value))
            .otherwise(pl.lit(Status.PASSED.value))
        )
        return self.scan("gates").with_columns(pl.coalesce("status", in_older_runs)).collect()

    @property
    def topics(self) -> pl.LazyFrame:
        """`topic_metrics`, with the counts that readers see."""
        return with_shown_counts(self.scan("topic_metrics"))

    @property
    def last_judged_day(self) -> date | None:
        return self.config.dates.last_judged_day(self.stored.as_of) if self.config.dates else None

    @property
    def last_watched_day(self) -> date | None:
        return self.config.dates.last_watched_day(self.stored.as_of) if self.config.dates else None

    @property
    def plain_slices(self) -> list[str]:
        """Those that are no windows of days."""
        crosses = self.config.crosses.items()
        return [name for name, columns in crosses if RECENT not in (each.name for each in columns)]
