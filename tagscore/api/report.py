"""What `evaluate` returns: one run's tables in memory."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from tagscore.configs.errors import InputError, suggest
from tagscore.outputs.published import with_shown_counts
from tagscore.outputs.summary.formats import as_markdown, as_text
from tagscore.outputs.summary.parts import Summary


@dataclass(frozen=True, repr=False)
class Report:
    """One run's tables, each a Polars DataFrame. docs/tables.md describes their columns.

    Printed, or in a notebook, it shows the run's summary and warnings.

    Attributes:
        path: The run's folder, or None if nothing was kept on disk.
        passed: Whether no gate failed.
        runs: One row about the run itself: its size, its settings and when it ran.
        metrics: Every metric for each model and slice value, with its interval.
        topic_metrics: Counts, precision, recall and F1 of each topic.
        traits: What each source's tags are like: how many, how varied, how imbalanced.
        topic_traits: How rare each topic is in each source.
        metric_catalog: What each metric measures, and whether higher is better.
        findings: What may make the numbers mislead, and what to do about it.
        inputs: The partitions that were read, and which of them changed.
        gates: How each gate came out.
        threshold_curve: The counts that each threshold would give.
        thresholds: The advised thresholds.
        comparisons: Each model's difference from the reference model.
        confusions: Pairs of a missed and an invented topic.
        examples: The worst errors of each topic.
        timeline: A few metrics for each day, week and month of the articles' dates.
        shifts: What broke on the last three days, with the likeliest cause first.
        operating_points: The thresholds that reach a precision, on these articles and safely.
        calibration: How many of the tags with some score are true.
        group_metrics: How common and rare topics do, and each branch, level or group of them.
        incidents: The faults that are open, and those that ended since the run before.
        incident_days: Their values day by day.
        earlier_incidents: Those that ended before that, and still bear on a baseline.
    """

    path: str | None
    passed: bool
    runs: pl.DataFrame
    metrics: pl.DataFrame
    topic_metrics: pl.DataFrame
    traits: pl.DataFrame
    topic_traits: pl.DataFrame
    metric_catalog: pl.DataFrame
    findings: pl.DataFrame
    inputs: pl.DataFrame
    gates: pl.DataFrame
    threshold_curve: pl.DataFrame
    thresholds: pl.DataFrame
    comparisons: pl.DataFrame
    confusions: pl.DataFrame
    examples: pl.DataFrame
    timeline: pl.DataFrame = field(default_factory=pl.DataFrame)
    shifts: pl.DataFrame = field(default_factory=pl.DataFrame)
    operating_points: pl.DataFrame = field(default_factory=pl.DataFrame)
    calibration: pl.DataFrame = field(default_factory=pl.DataFrame)
    group_metrics: pl.DataFrame = field(default_factory=pl.DataFrame)
    incidents: pl.DataFrame = field(default_factory=pl.DataFrame)
    incident_days: pl.DataFrame = field(default_factory=pl.DataFrame)
    earlier_incidents: pl.DataFrame = field(default_factory=pl.DataFrame)
    _summary: Summary | None = field(default=None, compare=False)

    def summary(self, format: Literal["text", "markdown"] = "text") -> str:
        """What the command line prints: what failed, the warnings, and the main numbers."""
        writers = {"text": as_text, "markdown": as_markdown}
        if format not in writers:
            raise InputError(f'There is no format "{format}". {suggest(format, writers)}')
        if self._summary is None:  # it was not made by `evaluate`
            return f"Report(path={self.path!r}, passed={self.passed})"
        return writers[format](self._summary)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_markdown_(self) -> str:
        return self.summary("markdown")

    def value(
        self, metric: str, model: str | None = None, topic: str | None = None
    ) -> float | None:
        """A metric on all articles: `value("micro_f1")`, or `value("recall", topic="sport")`.

        With several models, name one. A topic's counts follow the weights, if there are any.
        Returns None where the metric is undefined, and raises InputError if the run has no such
        metric, model or topic.
        """
        rows = self.metrics.filter(slice="all")
        models = rows["model"].unique(maintain_order=True).to_list()
        if not models:
            raise InputError("This run has no predictions, and so no metrics.")
        if model not in models and (model is not None or len(models) > 1):
            raise InputError(f"Name a model that this run judged. {suggest(model or '', models)}")
        model = model or models[0]
        values: dict[str, float | None]
        if topic is None:
            values = dict(rows.filter(model=model).select("metric", "value").rows())
        else:
            metric, values = metric.removeprefix("micro_"), self._values_of(model, str(topic))
        if metric not in values:
            owner = "This model" if topic is None else "A topic"
            raise InputError(f'{owner} has no metric "{metric}". {suggest(metric, values)}')
        return values[metric]

    def _values_of(self, model: str | None, topic: str) -> dict[str, float | None]:
        rows = self.topic_metrics.filter(slice="all", model=model)
        if topic not in rows["topic"]:
            raise InputError(f'This run has no topic "{topic}". {suggest(topic, rows["topic"])}')
        numbers = with_shown_counts(rows.lazy().filter(topic=topic)).select(pl.selectors.numeric())
        return numbers.collect().row(0, named=True)
