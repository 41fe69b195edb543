"""tagscore in Python: the same steps as on the command line, without Prefect."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import polars as pl

from tagscore.api.report import Report
from tagscore.configs.errors import InputError, RunError
from tagscore.configs.model import Config
from tagscore.drilldown.details import write_details
from tagscore.drilldown.explain import explain_models
from tagscore.drilldown.explanation import Explanation
from tagscore.drilldown.one_pass import Inquiry
from tagscore.editors.audit import Draw, write_audit
from tagscore.editors.suspects import write_suspects
from tagscore.editors.worklist import Worklist
from tagscore.flows.checking import load_checked
from tagscore.flows.pipeline import run_pipeline
from tagscore.inputs.in_memory.arguments import refuse_misplaced
from tagscore.inputs.in_memory.frames import frames_as_files, naming_arguments
from tagscore.outputs.details import Details, read_details
from tagscore.outputs.notifications.notify import notifying
from tagscore.runtime.jobs import Runner

PathLike = str | os.PathLike[str]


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


def audit(
    config: PathLike | None = None,
    *,
    to: PathLike,
    size: int | None = None,
    seed: int = 0,
    blank: bool = False,
    unverified: bool = False,
    as_of: date | str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    **settings: Any,
) -> Worklist:
    """Draw the articles that editors should check, and write them as a sheet. It needs no truth.

    Args:
        config: The path of a YAML config.
        to: A new CSV file.
        size: How many articles, by default 300.
        seed: Another one gives another draw.
        blank: Whether to leave the models' tags out.
        unverified: In place of a sample, write the tags that truth has no answer on.
        as_of: The date that it is drawn on, by default today.
        since: The first day of articles to take. By default it takes seven days.
        until: The last one.
        **settings: Any other argument of `evaluate`, such as `predictions`.

    Raises what `evaluate` does.
    """
    days = _dates(as_of=as_of, since=since, until=until)
    with _loaded(config, settings) as checked:
        return write_audit(checked, os.fspath(to), Draw(size, seed, blank, unverified), **days)


def suspects(
    config: PathLike | None = None,
    *,
    to: PathLike,
    size: int = 200,
    model: str | None = None,
    as_of: date | str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    **settings: Any,
) -> Worklist:
    """Write the tags that truth likeliest lacks, or has by mistake. It changes no truth.

    Args:
        config: The path of a YAML config.
        to: A new CSV file.
        size: How many to list.
        model: Whose scores to go by. By default the first model that has any.
        as_of: The date of the run that is meant, by default today.
        since: The first day of articles to take.
        until: The last one.
        **settings: Any other argument of `evaluate`, such as `truth`.

    Raises what `evaluate` does.
    """
    with _loaded(config, settings) as checked:
        inquiry = Inquiry.of(checked, **_dates(as_of=as_of, since=since, until=until))
        return write_suspects(inquiry, os.fspath(to), size, model)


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
