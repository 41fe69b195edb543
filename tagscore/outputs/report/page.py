"""report.html: one file that needs no network."""

from pathlib import Path
from typing import Any

import polars as pl

from tagscore.configs.model import Config
from tagscore.outputs.store import REPORT, StoredRun
from tagscore.outputs.summary import DIRECTIONS, Summary, describe_tags, headlines
from tagscore.results.history import History
from tagscore.results.words import number
from tagscore.runtime.log import log


def write_report(run: StoredRun, config: Config, summary: Summary, history: History) -> None:
    """Add the page to a draft's folder."""
    import jinja2  # only runs with a report pay for these

    from tagscore.outputs.report import sections
    from tagscore.outputs.report.topic_table import topic_rows

    log.info("Drawing the report")
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["number"] = number
    page = templates.get_template("page.html").render(
        run_id=run.id,
        config=config,
        summary=summary,
        metrics=_metrics(run),
        headlines=headlines(config),
        directions=DIRECTIONS,
        trends=sections.trends(run, config, history),
        comparisons=sections.comparisons(run, config),
        precision_recall=sections.precision_recall(run, config),
        confusions=sections.confusions(run),
        topics=topic_rows(run),
        all_topics=run.unsliced("topic_metrics").select(pl.len()).collect().item(),
        slices=sections.slices(run, config),
        curves=sections.threshold_curves(run),
        imbalance=sections.imbalance(run),
        traits=describe_tags(run),
        most_models=sections.MOST_MODELS,
    )
    Path(run.folder, REPORT).write_text(page, encoding="utf-8")


def _metrics(run: StoredRun) -> dict[str, dict[str, Any]]:
    """The catalog's rows by metric, each with its rows of the whole population by model.

    The model that covers most articles comes first, since the page shows its empty baseline.
    """
    rows = run.unsliced("metrics").sort("articles", descending=True, maintain_order=True)
    values = rows.collect().rows_by_key("metric", named=True)
    metrics = {}
    for metric in run.scan("metric_catalog").collect().to_dicts():
        models = {row["model"]: row for row in values[metric["metric"]]}
        metrics[metric["metric"]] = metric | {"models": models}
    return metrics
