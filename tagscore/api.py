"""tagscore in Python: the same steps as on the command line, without Prefect."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import polars as pl

from tagscore.configs.errors import InputError, RunError, suggest
from tagscore.flows.checking import load_checked
from tagscore.flows.pipeline import run_pipeline
from tagscore.inputs.frames import frames_as_files, naming_arguments
from tagscore.outputs.notify import notifying
from tagscore.runtime.jobs import Runner

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Report:
    """One run's tables, each a Polars DataFrame. docs/tables.md describes their columns.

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
        shifts: What broke on the last day, with the likeliest cause first.
        operating_points: The thresholds that reach a precision, on these articles and safely.
        calibration: How many of the tags with some score are true.
        group_metrics: How common and rare topics do, and each branch, level or group of them.
    """

    path: str | None
    passed: bool
    runs: pl.DataFrame = field(repr=False)
    metrics: pl.DataFrame = field(repr=False)
    topic_metrics: pl.DataFrame = field(repr=False)
    traits: pl.DataFrame = field(repr=False)
    topic_traits: pl.DataFrame = field(repr=False)
    metric_catalog: pl.DataFrame = field(repr=False)
    findings: pl.DataFrame = field(repr=False)
    inputs: pl.DataFrame = field(repr=False)
    gates: pl.DataFrame = field(repr=False)
    threshold_curve: pl.DataFrame = field(repr=False)
    thresholds: pl.DataFrame = field(repr=False)
    comparisons: pl.DataFrame = field(repr=False)
    confusions: pl.DataFrame = field(repr=False)
    examples: pl.DataFrame = field(repr=False)
    timeline: pl.DataFrame = field(repr=False, default_factory=pl.DataFrame)
    shifts: pl.DataFrame = field(repr=False, default_factory=pl.DataFrame)
    operating_points: pl.DataFrame = field(repr=False, default_factory=pl.DataFrame)
    calibration: pl.DataFrame = field(repr=False, default_factory=pl.DataFrame)
    group_metrics: pl.DataFrame = field(repr=False, default_factory=pl.DataFrame)

    def value(self, metric: str, model: str | None = None) -> float | None:
        """A metric on the whole population, such as `report.value("micro_f1")`.

        With several models, name one. Returns None where the metric is undefined, and raises
        InputError if the run has no such metric or model.
        """
        rows = self.metrics.filter(slice="all")
        models = rows["model"].unique(maintain_order=True).to_list()
        if not models:
            raise InputError("This run has no predictions, and so no metrics.")
        if model not in models and (model is not None or len(models) > 1):
            raise InputError(f"Name a model that this run judged. {suggest(model or '', models)}")
        values: dict[str, float | None] = dict(
            rows.filter(model=model or models[0]).select("metric", "value").rows()
        )
        if metric not in values:
            raise InputError(f'This model has no metric "{metric}". {suggest(metric, values)}')
        return values[metric]


def evaluate(
    config: PathLike | None = None,
    *,
    as_of: date | str | None = None,
    sample_weight: Any = None,
    **settings: Any,
) -> Report:
    """Run one evaluation, and return its tables.

        >>> report = evaluate(truth=[{"sport"}, {"tax"}], predictions=[{"sport"}, set()])
        >>> report.value("micro_recall")
        0.5

    Args:
        config: The path of a YAML config. docs/config.md describes its keys.
        as_of: The date that the run is for, by default today.
        sample_weight: A weight for each row, where the tags are lists or matrices. For tags with
            ids, name a column in `articles.weight`.
        **settings: Keys of the config, which override the file's. Where the config takes a path,
            they also take a table in memory, a list of label sets or an indicator matrix.

    With neither a config nor `output`, nothing is kept on disk. A failed gate raises nothing: see
    `Report.passed`.

    Raises:
        InputError: The settings or the data are at fault.
        RunError: A service failed, or a query ran out of memory.
        OSError: Storage failed.
    """
    with tempfile.TemporaryDirectory(prefix="tagscore-") as folder, naming_arguments(Path(folder)):
        is_kept = config is not None or settings.get("output") is not None
        if not is_kept:
            settings |= {"output": Path(folder, "output"), "report": False}
        checked = load_checked(config, frames_as_files(settings, sample_weight, Path(folder)))
        day = _date(as_of) if as_of else checked.date_at(datetime.now(UTC))
        outcome = notifying(checked, day, lambda: run_pipeline(checked, day, Runner(checked.dask)))
        if outcome.load_failure:
            raise RunError(outcome.load_failure)
        names = [table.name for table in fields(Report) if table.type is pl.DataFrame]
        tables = {name: outcome.stored.scan(name).collect() for name in names}
    path = outcome.stored.folder if is_kept else None
    return Report(path, not outcome.summary.failures, **tables)


def _date(given: date | str) -> date:
    try:
        return datetime.fromisoformat(str(given)).date()
    except ValueError:
        raise InputError(f'as_of: "{given}" is not a date like 2026-03-01.') from None


def train_baselines(
    *,
    train_features: PathLike,
    train_truth: PathLike,
    features: PathLike,
    output: PathLike,
    methods: Sequence[str] | None = None,
    estimator: Any = None,
    sample: int | None = None,
) -> dict[str, str]:
    """Train reference taggers, and write their predictions for `evaluate` to score.

    Args:
        train_features: A file or folder with article_id, and a `text` column or numeric columns.
        train_truth: The training articles' (article_id, topic) pairs.
        features: The articles to tag, with the same columns as `train_features`.
        output: Each method writes to a folder in here.
        methods: Some of binary_relevance, classifier_chain, label_powerset and multilabel_tree.
            By default all.
        estimator: Any scikit-learn classifier. It replaces the default in every method but the
            tree, and sees numeric features as they are, unscaled.
        sample: The most articles to train on, by default 20,000.

    Returns:
        Each method's folder, in the form that `predictions` takes.

    Raises:
        InputError: The arguments or the data are at fault.
    """
    from tagscore.baselines.request import Request
    from tagscore.flows.training import run_baselines

    paths = {"train_features": train_features, "train_truth": train_truth, "features": features}
    request = Request.of(methods, sample, output=output, **paths)
    return run_baselines(request, Runner(None), estimator).folders
