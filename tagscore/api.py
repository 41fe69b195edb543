"""tagscore in Python: the same steps as on the command line, without Prefect."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import polars as pl

from tagscore.configs.errors import InputError, RunError, suggest
from tagscore.configs.load import load_config
from tagscore.flows.pipeline import run_pipeline
from tagscore.inputs.frames import frames_as_files, naming_arguments
from tagscore.outputs.notify import notifying
from tagscore.results.table import TABLES
from tagscore.runtime.jobs import Runner

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Report:
    """One run's tables, as docs/tables.md describes them."""

    path: str | None  # the run's folder; None if there was no `output`
    passed: bool  # whether every gate passed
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

    def value(self, metric: str, model: str | None = None) -> float | None:
        """A metric on the whole population. With several models, name one."""
        rows = self.metrics.filter(slice="all")
        models = rows["model"].unique(maintain_order=True).to_list()
        if model not in models and (model is not None or len(models) > 1):
            raise InputError(f"Name a model of this run. {suggest(model or '', models)}")
        values: dict[str, float | None] = dict(
            rows.filter(model=model or models[0]).select("metric", "value").rows()
        )
        if metric not in values:
            raise InputError(f'This model has no metric "{metric}". {suggest(metric, values)}')
        return values[metric]


def evaluate(
    config: PathLike | None = None, *, as_of: date | str | None = None, **settings: Any
) -> Report:
    """Run one evaluation, and return its tables.

    `settings` are the config's keys, and override the file's. Where the config takes a path, they
    also take a table in memory, a list of label sets or an indicator matrix. With neither a config
    nor `output`, nothing is kept on disk. A failed gate raises nothing: see `Report.passed`.
    """
    with tempfile.TemporaryDirectory(prefix="tagscore-") as folder, naming_arguments(Path(folder)):
        is_kept = config is not None or settings.get("output") is not None
        if not is_kept:
            settings |= {"output": Path(folder, "output"), "report": False}
        checked = load_config(config, **frames_as_files(settings, Path(folder)))
        day = _date(as_of) if as_of else checked.date_at(datetime.now(UTC))
        outcome = notifying(checked, day, lambda: run_pipeline(checked, day, Runner(checked.dask)))
        if outcome.load_failure:
            raise RunError(outcome.load_failure)
        tables = {name: outcome.stored.scan(name).collect() for name in TABLES}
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
    """Train reference taggers and write their predictions. Returns each method's folder.

    `estimator` is any scikit-learn classifier. It replaces the default in every method but the
    tree, and sees numeric features as they are, unscaled. `sample` bounds the training articles.
    """
    from tagscore.flows.training import Request, run_baselines

    paths = {"train_features": train_features, "train_truth": train_truth, "features": features}
    request = Request.of(methods, sample, output=output, **paths)
    return run_baselines(request, Runner(None), estimator).folders
