"""tagscore in Python: the same steps as on the command line, without Prefect."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, Literal

import polars as pl

from tagscore.configs.errors import InputError, RunError, suggest
from tagscore.configs.model import Config
from tagscore.drilldown.details import write_details
from tagscore.drilldown.explain import explain_models
from tagscore.drilldown.explanation import Explanation
from tagscore.drilldown.one_pass import Inquiry
from tagscore.flows.checking import load_checked
from tagscore.flows.pipeline import run_pipeline
from tagscore.inputs.in_memory.arguments import refuse_misplaced
from tagscore.inputs.in_memory.frames import frames_as_files, naming_arguments
from tagscore.outputs.details import Details, read_details
from tagscore.outputs.notify import notifying
from tagscore.outputs.published import with_shown_counts
from tagscore.outputs.summary.formats import as_markdown, as_text
from tagscore.outputs.summary.parts import Summary
from tagscore.runtime.jobs import Runner

PathLike = str | os.PathLike[str]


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


def evaluate(
    config: PathLike | None = None,
    *,
    truth: Any = None,
    predictions: Any = None,
    articles: Any = None,
    topics: Any = None,
    output: PathLike | None = None,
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
        truth: The true tags: a path, a table with article_id and topic, a list of label sets, or an
            indicator matrix. `{"path": ..., "topic": "label"}` adds options.
        predictions: A model's tags or scores, in the same forms, or a dict of several models. A
            threshold is such an option: `{"path": scores, "threshold": 0.3}`.
        articles: A path or table that lists the articles, with the columns for `slices`.
        topics: The vocabulary, as a list, path or table. It also names a matrix's columns.
        output: The folder in which to publish the run.
        as_of: The date that the run is for, by default today.
        sample_weight: A weight for each row, where the tags are lists or matrices. For tags with
            ids, name a column in `articles.weight`.
        **settings: Other keys of the config, such as `slices`, `costs` and `gates`. All arguments
            override the file's.

    With neither a config nor `output`, nothing is kept on disk. A failed gate raises nothing: see
    `Report.passed`.

    Raises:
        InputError: The settings or the data are at fault.
        RunError: A service failed, or a query ran out of memory.
        OSError: Storage failed.
    """
    settings |= {"truth": truth, "predictions": predictions, "articles": articles, "topics": topics}
    settings |= {"output": output, "sample_weight": sample_weight}
    is_kept = config is not None or output is not None
    with _loaded(config, settings) as checked:
        day = _date("as_of", as_of) if as_of else checked.date_at(datetime.now(UTC))
        outcome = notifying(checked, day, lambda: run_pipeline(checked, day, Runner(checked.dask)))
        if outcome.load_failure:
            raise RunError(outcome.load_failure)
        names = [table.name for table in fields(Report) if table.type is pl.DataFrame]
        tables = {name: outcome.stored.scan(name).collect() for name in names}
    path = outcome.stored.folder if is_kept else None
    return Report(path, not outcome.summary.failures, **tables, _summary=outcome.summary)


def details(
    config: PathLike | None = None,
    *,
    to: PathLike,
    as_of: date | str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    **settings: Any,
) -> Details:
    """Write every judged article and cell behind a run's numbers, and return them as lazy frames.

    Args:
        config: The path of a YAML config.
        to: A new folder, or one that has earlier details, which are replaced.
        as_of: The date of the run that is meant, by default today.
        since: The first day of articles to take.
        until: The last one.
        **settings: Any other argument of `evaluate`, such as `truth`.

    Raises what `evaluate` does. A doubt is logged as a warning.
    """
    with _loaded(config, settings) as checked:
        inquiry = Inquiry.of(checked, **_dates(as_of=as_of, since=since, until=until))
        return read_details(write_details(inquiry, os.fspath(to)).folder)


def explain(
    config: PathLike | None = None,
    *,
    columns: Sequence[str] = (),
    as_of: date | str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    **settings: Any,
) -> Explanation:
    """Find the kinds of article on which a model is weak, or loses to the reference model.

    Args:
        config: The path of a YAML config.
        columns: The columns of `articles` to search, by default all.
        as_of: The date of the run that is meant, by default today.
        since: The first day of articles to take.
        until: The last one.
        **settings: Any other argument of `evaluate`, such as `truth`.

    Raises what `evaluate` does.
    """
    with _loaded(config, settings) as checked:
        inquiry = Inquiry.of(checked, **_dates(as_of=as_of, since=since, until=until))
        return explain_models(inquiry, [columns] if isinstance(columns, str) else columns)


@contextmanager
def _loaded(file: PathLike | None, settings: dict[str, Any]) -> Iterator[Config]:
    """Within the block, files stand in for data in memory, and for an output that is not kept."""
    sample_weight = settings.pop("sample_weight", None)
    refuse_misplaced(file, settings)
    with tempfile.TemporaryDirectory(prefix="tagscore-") as folder, naming_arguments(Path(folder)):
        if file is None and settings.get("output") is None:
            settings |= {"output": Path(folder, "output"), "report": False}
        yield load_checked(file, frames_as_files(settings, sample_weight, Path(folder)))


def _dates(**given: date | str | None) -> dict[str, date | None]:
    return {name: _date(name, day) if day else None for name, day in given.items()}


def _date(name: str, given: date | str) -> date:
    try:
        return datetime.fromisoformat(str(given)).date()
    except ValueError:
        raise InputError(f'{name}: "{given}" is not a date like 2026-03-01.') from None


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
