"""Gates: bounds that a run's numbers must keep."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from statistics import median
from typing import Any

import polars as pl

from tagscore.configs.errors import InputError, suggest
from tagscore.configs.model import ALL, RECENT, Config, Gate
from tagscore.metrics import topics
from tagscore.metrics.catalog import catalog
from tagscore.metrics.ranking import AREAS
from tagscore.outputs.draft import Draft
from tagscore.outputs.store import StoredRun, history
from tagscore.results.table import TABLES
from tagscore.results.words import count

Values = dict[tuple[str, str], tuple[float | None, int]]  # model, slice value -> value, articles
_ROUNDING = 1e-12
_LONGEST_GAP = 30  # earlier dates without a usable value that a gate looks past


def _directions(gate: Gate, config: Config) -> dict[str, bool | None]:
    if gate.topic is None:
        return {metric.name: metric.higher_is_better for metric in catalog(config)}
    return {
        prefix + name: it for prefix in ("", "micro_") for name, it in topics.DIRECTIONS.items()
    }


def check_gates(config: Config) -> None:
    """Refuse a gate that could never be judged, before any work is done."""
    for position, gate in enumerate(config.gates, 1):
        directions = _directions(gate, config)
        if gate.metric not in directions:
            scope = "" if gate.topic is None else " of one topic"
            raise InputError(
                f'gates.{position}.metric: "{gate.metric}" is no metric{scope}. '
                + suggest(gate.metric, directions)
            )
        if gate.max_drop is not None and directions[gate.metric] is None:
            raise InputError(
                f"gates.{position}: {gate.metric} is neither better nor worse when it falls, so "
                "max_drop does not apply. Use min and max."
            )


def judge_gates(draft: Draft) -> pl.DataFrame | None:
    gates = draft.run.config.gates
    dates = max((it.earlier_runs for it in gates), default=0)
    earlier = list(islice(history(draft.run), dates + _LONGEST_GAP if dates else 0))
    rows = [
        {"gate": position, "metric": gate.metric, "slice": gate.slice, "topic": gate.topic} | row
        for position, gate in enumerate(gates, 1)
        for row in _judge(draft, gate, earlier)
    ]
    return pl.DataFrame(rows, TABLES["gates"].schema) if rows else None


def _values(run: Draft | StoredRun, gate: Gate, config: Config) -> Values:
    """For one topic, `articles` are those where it is true."""
    key = ["model", "slice_value"]
    metrics = run.scan("metrics").filter(slice=gate.slice)
    if gate.topic is None:
        rows = metrics.filter(metric=gate.metric).select(*key, "value", "articles")
    else:
        topic, column = config.rename(gate.topic), gate.metric.removeprefix("micro_")
        known = run.scan("topic_metrics").filter(topic=topic)
        own = known.filter(slice=gate.slice).select(*key, value=column, articles="support")
        if column in AREAS:  # only models with scores have these
            known = known.join(run.scan("metrics").filter(metric="lrap"), on="model", how="semi")
        rows = metrics.select(key).unique().join(known.select("model"), on="model", how="semi")
        rows = rows.join(own, on=key, how="left").with_columns(pl.col("articles").fill_null(0))
        if column in ("tp", "fp", "fn", "support", "cost"):
            rows = rows.fill_null(0)
    return {(model, part): (value, size) for model, part, value, size in rows.collect().rows()}


def _judge(draft: Draft, gate: Gate, earlier: list[StoredRun]) -> Iterator[dict[str, Any]]:
    run, config = draft.run, draft.run.config
    now, past = _values(draft, gate, config), cache(lambda it: _values(it, gate, config))
    rival = gate.against if gate.max_drop is not None and not gate.earlier_runs else None
    has_limits = gate.min is not None or gate.max is not None
    others = [model for model in config.predictions if model != rival or has_limits]
    models = (
        [gate.model] if gate.model else [it for it in others if it in dict(now.keys())] or others
    )
    parts: list[Any] = sorted({part for _, part in now}) or [ALL if gate.slice == ALL else None]
    if gate.slice_value is not None:
        parts = [gate.slice_value]
    elif gate.slice == RECENT and config.dates:
        parts = list(config.dates.windows(run.as_of))

    for model in models:
        for part in parts:
            value, size = now.get((model, part), (None, None))
            found = (
                [now.get((rival, part))]
                if rival
                else (past(it).get((model, part)) for it in earlier)
            )
            usable = (
                it[0] for it in found if it and it[0] is not None and it[1] >= gate.min_articles
            )
            known = list(islice(usable, 1 if rival else gate.earlier_runs))
            own = gate.model_copy(update={"max_drop": None}) if model == rival else gate
            reference = median(known) if known else None
            bound, passed, outcome = _verdict(own, config, value, size, reference)
            subject = gate.metric + (f' of the topic "{gate.topic}"' if gate.topic else "")
            place = "" if gate.slice == ALL else f" in {gate.slice} {part or ''}".rstrip()
            yield {
                "model": model,
                "slice_value": part,
                "value": value,
                "bound": bound,
                "passed": passed,
                "message": f"{subject} for {model}{place} {outcome}.",
            }


def _verdict(
    gate: Gate, config: Config, value: float | None, size: int | None, reference: float | None
) -> tuple[float | None, bool, str]:
    """The bound that matters most, whether the gate passes, and why."""
    # Each bound, with the side on which values pass, and its name.
    bounds = [
        (it, side, f"the {name} {it:g}")
        for it, side, name in ((gate.min, 1, "minimum"), (gate.max, -1, "maximum"))
        if it is not None
    ]
    if gate.max_drop is not None and reference is not None:
        side = 1 if _directions(gate, config)[gate.metric] else -1
        bound = reference - side * gate.max_drop
        name = f"the bound {bound:.6g} ({gate.against} {reference:.6g}, max_drop {gate.max_drop:g})"
        bounds.append((bound, side, name))
    first = bounds[0][0] if bounds else None
    if size is not None and size < gate.min_articles:
        return first, True, f"is not judged: it rests on {count(size, 'article')}"
    if value is None:
        return first, False, "has no value" + (f" to hold against {bounds[0][2]}" if bounds else "")
    if gate.max_drop is not None and reference is None and not gate.earlier_runs:
        return first, False, f"cannot be compared: {gate.against} has no value"
    remark = "; there is no history to compare with yet" * (
        gate.max_drop is not None and reference is None
    )
    if not bounds:
        return None, True, f"is {value:.6g}{remark}"
    bound, side, name = min(bounds, key=lambda it: (value - it[0]) * it[1])
    passed = (value - bound) * side >= -_ROUNDING * abs(bound)
    relation = "within" if passed else "below" if side == 1 else "above"
    return bound, passed, f"is {value:.6g}, {relation} {name}{remark}"
