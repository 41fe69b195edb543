"""`tagscore suspects`: the cells of truth that a model's scores make likeliest to be wrong."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError, suggest
from tagscore.configs.model import Config
from tagscore.drilldown.one_pass import Exported, Inquiry
from tagscore.editors.worklist import (
    ARTICLE_ID,
    TOPIC,
    Chosen,
    Worklist,
    require_size,
    write_worklist,
)
from tagscore.inputs.inputs import find_inputs
from tagscore.metrics import wrong_truth
from tagscore.metrics.wrong_truth import UNSCORED
from tagscore.results.words import count, percent
from tagscore.runtime import scratch, storage
from tagscore.runtime.log import log
from tagscore.runtime.workspace import Workspace
from tagscore.states.merge.totals import Totals

_FEWEST_SINGLED_OUT = 0.15  # of the errors
_SAMPLED_SCORES = 500_000
_SUREST = 0.99  # no fit knows the far ends of a model's scores better

is_true, score, cells = pl.col("is_true"), pl.col("score"), pl.col("cells")


def write_suspects(inquiry: Inquiry, to: str, size: int, model: str | None) -> Worklist:
    """By that model, or else by the first one with scores."""
    require_size(size)
    inquiry.require_truth()
    model = _choose_model(inquiry, model)
    alone = Inquiry(_with_only(model, inquiry.config), inquiry.run)
    return write_worklist(alone, to, "scored", partial(_choose, model, size))


def _choose_model(inquiry: Inquiry, wanted: str | None) -> str:
    config = inquiry.for_counting
    if wanted is not None and wanted not in config.predictions:
        raise InputError(f'--model: there is no "{wanted}". {suggest(wanted, config.predictions)}')
    with scratch.temporary_scratch() as folder, inquiry.workspace(folder) as workspace:
        sampling = replace(workspace, only_samples=True)
        scored = find_inputs(sampling, config, inquiry.run.as_of).scored_models
    if wanted in scored or (scored and wanted is None):
        return wanted or scored[0]
    lack = "no model has any" if wanted is None else f"{wanted} has none"
    raise InputError(f"This goes by a model's scores, and {lack}. Export them with its topics.")


def _with_only(model: str, config: Config) -> Config:
    """Unless the config says otherwise, a model's silence speaks against no tag of an article."""
    alone = {"predictions": {model: config.predictions[model]}, "compare_to": None}
    return config.model_copy(
        update={**alone, "gates": [], "unanswered": config.unanswered or "skip"}
    )


def _choose(model: str, size: int, workspace: Workspace, exported: Exported) -> Chosen:
    files = exported.cells[model]
    bin_of = wrong_truth.bin_of(score, *_usual_range(files))
    bins = _count_bins(files, bin_of, model, exported.totals)
    fit = wrong_truth.fit(bins)
    rows = _likeliest(
        files, bin_of, bins.with_columns(spurious=fit.spurious, missing=fit.missing), size
    )

    likely = int((rows["chance"] >= 0.5).sum())
    notes = [
        f"Listed the {count(rows.height, 'likeliest error')} in truth, by the scores of {model}. "
        f"{likely:,} of them have an even chance or more. That takes the model to be seldom sure "
        "and wrong, so only an editor can tell which of the two erred.",
        "Truth is left as it is. If you mend only these, it will flatter that model: judge models "
        "on a fresh `tagscore audit`.",
    ]
    warnings = []
    if fit.singled_out < _FEWEST_SINGLED_OUT:
        warnings.append(
            f"{model} is too weak, or the judged articles too few, to find wrong truth: its scores "
            f"would single out {percent(fit.singled_out)} of the errors. Many rows may be its own."
        )
    kind = pl.when(is_true).then(pl.lit("spurious")).otherwise(pl.lit("missing"))
    columns = {"article_id": ARTICLE_ID, "topic": TOPIC, "kind": kind}
    return Chosen(
        rows, columns | {"chance": pl.col("chance").clip(0, _SUREST).round(4)}, {}, notes, warnings
    )


def _usual_range(files: list[Path]) -> tuple[float, float]:
    """Of the scores, without a stray one like -999. It goes by a sample that the ids choose."""
    rows = pl.concat(map(storage.scan_file, files)).filter(score.is_finite())
    step = 1 + rows.select(pl.len()).collect().item() // _SAMPLED_SCORES
    sample = rows.filter(pl.col("article_id").hash() % step == 0)
    ends = sample.select(lowest=score.quantile(0.001), highest=score.quantile(0.999))
    lowest, highest = ends.fill_null(0).collect().row()
    return lowest, highest


def _read(activity: str, files: list[Path], bin_of: pl.Expr) -> Iterator[pl.DataFrame]:
    for done, file in enumerate(files):
        log.info(activity, extra={"progress": (done, len(files))})
        yield from (rows.with_columns(bin=bin_of) for rows in storage.read_batches(file, "model"))


def _count_bins(files: list[Path], bin_of: pl.Expr, model: str, totals: Totals) -> pl.DataFrame:
    """One row per topic and bin: cells, true. The unscored cells are all that are left."""
    bins = pl.DataFrame(schema={"topic": pl.String, "bin": pl.Int32, "cells": int, "true": int})
    for rows in _read("Counting scores", files, bin_of):
        counted = rows.select(
            "topic", "bin", cells=pl.lit(1, pl.Int64), true=is_true.cast(pl.Int64)
        )
        bins = pl.concat([bins, counted]).group_by("topic", "bin").sum()

    topics = totals.vocabulary.select("topic", cells=pl.lit(totals.articles_of(model), pl.Int64))
    if model in totals.verified:
        topics = totals.verified[model].select("topic", "cells")
    bins = bins.join(topics, on="topic", how="semi")
    not_yet_counted = pl.concat([topics, bins.select("topic", -cells)]).group_by("topic").sum()
    rest = not_yet_counted.select("topic", bin=pl.lit(UNSCORED, pl.Int32), cells=cells, true=0)
    return (
        pl.concat([bins, rest], how="vertical_relaxed")
        .group_by("topic", "bin")
        .sum()
        .sort("topic", "bin")
    )


def _likeliest(files: list[Path], bin_of: pl.Expr, bins: pl.DataFrame, size: int) -> pl.DataFrame:
    """Of equal chances, the more extreme score comes first."""
    chance = pl.when(is_true).then("spurious").otherwise("missing").round(12)
    mildness = pl.when(is_true).then(score).otherwise(-score).fill_null(float("-inf"))
    order = [-pl.col("chance"), "mildness", "article_id", "topic"]
    best = pl.DataFrame(schema={"article_id": pl.String, "topic": pl.String, "is_true": pl.Boolean})
    best = best.with_columns(chance=0.0, mildness=0.0)
    for rows in _read("Weighing truth", files, bin_of):
        rows = rows.join(bins, on=["topic", "bin"]).with_columns(chance=chance, mildness=mildness)
        both = pl.concat([best, rows.select(best.columns)])
        best = pl.DataFrame(both.bottom_k(size, by=order).to_arrow())  # lets the batch's texts go
    return best.sort(order)
