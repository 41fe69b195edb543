"""report.html: one file that needs no network."""

from pathlib import Path
from typing import Any

import polars as pl

from tagscore.outputs.draft import Draft
from tagscore.outputs.store import REPORT
from tagscore.outputs.summary import DIRECTIONS, HEADLINES, Summary
from tagscore.results.words import number
from tagscore.runtime.run import log


def write_report(draft: Draft, summary: Summary) -> None:
    import jinja2  # only runs with a report pay for these

    from tagscore.outputs.report import sections
    from tagscore.outputs.report.topic_table import topic_rows

    log.info("Drawing the report")
    config = draft.run.config
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["number"] = number
    page = templates.get_template("page.html").render(
        run_id=draft.run.id,
        config=config,
        summary=summary,
        metrics=_metrics(draft),
        headlines=HEADLINES,
        directions=DIRECTIONS,
        trends=sections.trends(draft),
        comparisons=sections.comparisons(draft),
        precision_recall=sections.precision_recall(draft),
        confusions=sections.confusions(draft),
        topics=topic_rows(draft),
        all_topics=draft.whole("topic_metrics").select(pl.len()).collect().item(),
        slices=sections.slices(draft),
        curves=sections.threshold_curves(draft),
        imbalance=sections.imbalance(draft),
        traits=sections.traits(draft),
        most_models=sections.MOST_MODELS,
    )
    (draft.folder / REPORT).write_text(page, encoding="utf-8")


def _metrics(draft: Draft) -> dict[str, dict[str, Any]]:
    """The catalog's rows by metric, each with its rows of the whole population by model."""
    values = draft.whole("metrics").collect().rows_by_key("metric", named=True)
    return {
        row["metric"]: row | {"models": {it["model"]: it for it in values[row["metric"]]}}
        for row in draft.scan("metric_catalog").collect().to_dicts()
    }
