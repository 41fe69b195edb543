"""Checks of each model's scores: whether another threshold is better, and whether that shows."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from tagscore.configs.inputs import Predictions
from tagscore.configs.model import Config, config_key
from tagscore.inputs.inputs import Inputs
from tagscore.metrics.catalog import catalog
from tagscore.metrics.metric import estimated_support
from tagscore.metrics.thresholds import FEWEST_POSITIVES, Advice, Change, objective
from tagscore.results.advice import advice_by_model
from tagscore.results.checks.finding import Finding
from tagscore.results.metric_tables import COMPARISONS, overturned
from tagscore.results.table import derived_from
from tagscore.results.words import count, in_a_sentence, listed, number, percent
from tagscore.states.custom.scores import SCORES, ScoreRange, score_range
from tagscore.states.merge.totals import Totals


@derived_from(Config, SCORES)
def _outside_grid(config: Config, scores: dict[str, pl.LazyFrame]) -> Iterator[Finding]:
    if config.ranking is None or config.ranking.grid is not None:
        return
    for model, merged in scores.items():
        found = score_range(merged)
        if found and (found.lowest < 0 or found.highest > 1):
            yield Finding(
                model,
                "scores_outside_grid",
                f"The scores of {model} run from {found.lowest:.3g} to {found.highest:.3g}, but "
                "curves and advice cover 0.01 to 0.99. Set ranking.grid to thresholds in that "
                f"range, and check {config_key(model)}.threshold.",
            )


@derived_from(Config, SCORES, advice_by_model)
def _better_threshold(
    config: Config, scores: dict[str, pl.LazyFrame], advice: dict[str, Advice]
) -> Iterator[Finding]:
    titles = {metric.name: metric.title for metric in catalog(config)}
    for model, advised in advice.items():
        if config.predictions[model].min_precision:
            continue
        found = score_range(scores[model])
        assert config.ranking and found
        remark = ""
        if _is_cut_off(advised.threshold, found, config.ranking.thresholds):
            remark = (
                f"The rows of {model} are cut off at a score of {found.lowest:.3g}, and a lower "
                "threshold may be better still: export lower scores to find out."
            )
        if advised.is_better:
            words = _advise(model, config.predictions[model], advised, titles[advised.objective])
            yield Finding(model, "better_threshold", f"{words} {remark}".strip())
        elif remark:
            yield Finding(model, "scores_cut_off", remark)


def _advise(model: str, spec: Predictions, advice: Advice, objective: str) -> str:
    key, threshold = config_key(model), f"{advice.threshold:.15g}"
    if advice.per_topic:
        rule, value = f"with a threshold per topic ({threshold} for rare ones)", advice.with_tuned
        remedy = f"{key}.thresholds to a copy of this run's thresholds.parquet"
        if spec.threshold is not None:
            remedy += " and remove its `threshold`"
    else:
        rule, value = f"at {threshold}", advice.with_global
        remedy = f"{key}.threshold: {threshold}"
        if spec.thresholds:
            remedy += " and remove its `thresholds`"
    return (
        f"{model} does better {rule}: {objective} goes from {number(advice.present)} to "
        f"{number(value)} on articles that took no part in the choice. Precision "
        f"{_moves(advice.precision)}, and recall {_moves(advice.recall)}. Set {remedy}."
    )


def _moves(change: Change) -> str:
    before, after = change
    if number(before) == number(after):
        return f"stays {number(after)}"
    verb = "goes" if before is None or after is None else "rises" if after > before else "falls"
    return f"{verb} from {number(before)} to {number(after)}"


def _is_cut_off(advised: float, scores: ScoreRange, grid: list[float]) -> bool:
    """Whether the best threshold already takes every row, while many true tags have none."""
    below = [threshold for threshold in grid if threshold < scores.lowest - 1e-6]
    if not below or scores.unscored_true < FEWEST_POSITIVES:
        return False
    first_within = grid[min(len(below), len(grid) - 1)]
    return advised <= first_within


@derived_from(Config, COMPARISONS, advice_by_model)
def _thresholds_decide(
    config: Config, comparisons: pl.LazyFrame, advice: dict[str, Advice]
) -> Iterator[Finding]:
    """The model that is behind must really gain by its advice, or chance would turn near ties."""
    rows = overturned(comparisons).select("behind", "ahead", "lead").collect().rows()
    leads = defaultdict(list)
    for behind, ahead, lead in rows:
        is_free = not config.predictions[behind].min_precision
        if is_free and behind in advice and advice[behind].is_better:
            leads[behind].append(f"{ahead} by {number(lead)}")
    titles = {metric.name: metric.title for metric in catalog(config)}
    for model, words in leads.items():
        yield Finding(
            model,
            "thresholds_decide",
            f"{model} is behind in {in_a_sentence(titles[objective(config)])} at its present "
            f"threshold. Once each scored model has its advised one, it leads {listed(words)} on "
            "articles that took no part in the choice. Set the thresholds before you choose.",
        )


@derived_from(Config, Inputs, Totals)
def _no_safe_threshold(config: Config, inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    for model, spec in config.predictions.items():
        safe, counts = inputs.thresholds[model].only_topics, totals.topic_counts[model]
        if safe is None:
            continue
        unsafe = counts.join(safe, on="topic", how="anti")
        if unsafe.is_empty():
            continue
        part, whole = (rows.select(estimated_support.sum()).item() for rows in (unsafe, counts))
        share = f" They have {percent(part / whole)} of the true tags." if whole else ""
        yield Finding(
            model,
            "no_safe_threshold",
            f"{model} never predicts {unsafe.height:,} of {count(counts.height, 'topic')}, since "
            f"they have no safe threshold for a precision of {spec.min_precision:.15g}.{share} "
            "More judged articles or a lower min_precision would let in more.",
        )


CHECKS = (_outside_grid, _thresholds_decide, _better_threshold, _no_safe_threshold)
