"""The tables about thresholds."""

import polars as pl

from tagscore.metrics.thresholds import Advice, advise, curve
from tagscore.outputs.draft import Draft
from tagscore.results.evidence import Evidence


def write_advice(draft: Draft, evidence: Evidence) -> dict[str, Advice]:
    config, sums, counting = draft.run.config, evidence.sums, evidence.states.counting
    advice, curves, thresholds = {}, [], []
    for model, scores in sums.scores.items():
        if scores.lowest is None:
            continue
        points = curve(scores.steps, counting.grid)
        whole = points.group_by("threshold").agg(pl.col("tp", "fp", "fn").sum()).sort("threshold")
        topics = points.join(scores.curved.drop_nulls(), on="number", maintain_order="left")
        curves.append(pl.concat([whole, topics], how="diagonal").with_columns(model=pl.lit(model)))

        # Under top_k, one topic's threshold changes which others fit, which the steps do not show.
        present, tune = counting.models[model].threshold, counting.models[model].top_k is None
        it = advise(scores.steps, scores.curved, present, scores.held_out, config, tune)
        advice[model] = it
        overall = {
            "threshold": it.threshold,
            "held_out_present": it.present,
            "held_out_global": it.with_global,
            "held_out_tuned": it.with_tuned,
        }
        rows = [
            pl.DataFrame([overall], dict.fromkeys(overall, pl.Float64)),
            it.topics.sort("topic"),
        ]
        table = pl.concat(rows, how="diagonal")
        thresholds.append(table.with_columns(model=pl.lit(model), objective=pl.lit(it.objective)))
    for name, tables in (("threshold_curve", curves), ("thresholds", thresholds)):
        draft.write(name, sums.named(pl.concat(tables).lazy()) if tables else None)
    return advice
