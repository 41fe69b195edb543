"""A run in one screen. The terminal, the Prefect artifact and the HTML report all show this."""

import re
from dataclasses import dataclass
from typing import Any

import polars as pl

from tagscore.configs.model import RECENT
from tagscore.outputs.draft import Draft
from tagscore.results.words import count, number, signed

HEADLINES = [
    *("micro_f1", "micro_precision", "micro_recall", "macro_f1"),
    *("subset_accuracy", "hamming_loss", "hierarchical_f1"),
]
DIRECTIONS = {True: "higher", False: "lower", None: ""}
TOPIC_LABEL = pl.coalesce("topic_name", "topic")
_WORST_TOPICS = 6
_MOST_GATES = 8
_HELD = (  # a gate that was judged, and passed
    pl.col("passed")
    & pl.col("bound").is_not_null()
    & ~pl.col("message").str.contains("is not judged", literal=True)
)


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the others hold numbers


@dataclass(frozen=True)
class Note:
    level: str  # failed, warning or info
    text: str


@dataclass(frozen=True)
class Summary:
    title: str
    facts: str
    scorecard: Grid
    worst_topics: Grid
    comparisons: list[Note]
    findings: list[Note]
    gates: list[Note]
    failures: list[str]  # of gates
    passes: int  # likewise

    @property
    def notes(self) -> dict[str, list[Note]]:
        sections = {"Comparison": self.comparisons, "Findings": self.findings, "Gates": self.gates}
        return {title: notes for title, notes in sections.items() if notes}

    def markdown(self) -> str:
        blocks = [f"# {_literal(self.title)}", _literal(self.facts)]
        for grid in (self.scorecard, self.worst_topics):
            header, *rows = (" | ".join(map(_literal, row)) for row in [grid.header, *grid.rows])
            lines = [header, " | ".join(["---"] * len(grid.header)), *rows] if rows else []
            blocks.append("\n".join(f"| {line} |" for line in lines))
        for title, notes in self.notes.items():
            blocks += [f"## {title}", "\n".join(f"- {_literal(note.text)}" for note in notes)]
        return "\n\n".join(blocks)


def _literal(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~#])", r"\\\1", " ".join(text.split()))


def summarise(draft: Draft) -> Summary:
    run = draft.scan("runs").collect().row(0, named=True)
    findings = draft.scan("findings").collect()
    gates = draft.scan("gates").collect()
    failures = gates.filter(~pl.col("passed"))
    comparisons, beside = _comparisons(draft, findings)
    return Summary(
        f"{run['name']}, as of {run['as_of']}",
        f"{count(run['articles'], 'article')}, {count(run['topics'], 'topic')}, "
        f"{count(run['shards'], 'shard')} ({run['shards_reused']:,} reused)",
        _scorecard(draft),
        _worst_topics(draft),
        comparisons,
        [Note(*row) for row in findings.select("level", "message").rows() if row[1] not in beside],
        _gates(gates),
        [f"Gate {gate} failed: {text}" for gate, text in failures.select("gate", "message").rows()],
        gates.filter(_HELD).height,
    )


def _scorecard(draft: Draft) -> Grid:
    config = draft.run.config
    titles = dict(draft.scan("metric_catalog").select("metric", "title").collect().rows())
    names = HEADLINES + ["micro_fbeta"] * (config.beta != 1)
    names += ["cost_per_article"] * bool(config.costs)
    if draft.whole("topic_metrics").select(pl.col("f1").has_nulls()).collect().item():
        names.insert(names.index("macro_f1") + 1, "macro_seen_f1")  # unused topics move the other
    lines = {titles[name]: (name, "all") for name in names if name in titles}
    for window in config.dates.windows(draft.run.as_of) if config.dates else ():
        lines[f"Micro F1, {window}"] = "micro_f1", window
    metrics = draft.scan("metrics").filter(pl.col("slice").is_in(["all", RECENT])).collect()
    rows = []
    for title, (metric, part) in lines.items():
        found = metrics.filter(metric=metric, slice_value=part)
        values = dict(found.select("model", "value").rows())
        for empty, direction in found.select("empty_baseline", "higher_is_better").head(1).rows():
            cells = [number(values.get(model)) for model in config.predictions]
            rows.append([title, *cells, number(empty), DIRECTIONS[direction]])
    return Grid(["Metric", *config.predictions, "Predicting nothing", "Better"], rows)


def _worst_topics(draft: Draft) -> Grid:
    models, rows = list(draft.run.config.predictions), []
    several = len(models) > 1
    for model in models:
        topics = draft.whole("topic_metrics").filter(pl.col("cost") > 0, model=model)
        worst = topics.sort(-pl.col("cost"), "topic").head(max(2, _WORST_TOPICS // len(models)))
        for topic, *counts, f1 in (
            worst.select(TOPIC_LABEL, "support", "fn", "fp", "f1").collect().rows()
        ):
            rows.append([topic, *[model] * several, *(f"{it:,}" for it in counts), number(f1)])
    first = "Costliest topics" if draft.run.config.costs else "Topics with most errors"
    return Grid(
        [first, *["Model"] * several, "True", "Missed", "Invented", "F1"], rows, 1 + several
    )


def _comparisons(draft: Draft, findings: pl.DataFrame) -> tuple[list[Note], list[str]]:
    """Also returns the findings that stand beside them, since they may turn the verdict round."""
    config, notes = draft.run.config, []
    metric, title = (
        ("micro_f1", "micro F1") if config.beta == 1 else ("micro_fbeta", "micro F-beta")
    )
    rows = draft.whole("comparisons").collect()
    costs = dict(rows.filter(metric="cost_per_article").select("model", "difference").rows())
    for row in rows.filter(pl.col("difference").is_not_null(), metric=metric).to_dicts():
        words = _difference(row, title)
        if config.costs and (cost := costs[row["model"]]):
            side = "less" if cost < 0 else "more"
            words += f" By your costs, its errors cost {number(abs(cost))} {side} per article."
        notes.append(Note("info", words + _movers(draft, row["model"])))
    beside = findings.filter(code="better_threshold")["message"].to_list() if notes else []
    return notes + [Note("warning", message) for message in beside], beside


def _difference(row: dict[str, Any], title: str) -> str:
    model, other, lower, upper = (row[it] for it in ("model", "compared_to", "lower", "upper"))
    change = signed(row["difference"])
    if lower is None:
        return f"{model} against {other}: {title} {change}, but too few articles differ to judge."
    change += f" (95% interval {signed(lower)} to {signed(upper)})"
    if lower <= 0 <= upper:
        return f"{model} and {other} are within noise of each other in {title}: {change}."
    side = "higher" if lower > 0 else "lower"
    return f"{model} has a {side} {title} than {other}, beyond noise: {change}."


def topic_gains(draft: Draft, model: str) -> pl.LazyFrame:
    """What each topic's errors cost less than the reference's: label and gain, best first."""
    topics = draft.whole("topic_metrics")
    reference = topics.filter(model=draft.run.config.reference).select("topic", before="cost")
    both = topics.filter(model=model).join(reference, on="topic")
    gains = both.select(label=TOPIC_LABEL, gain=pl.col("before") - pl.col("cost"))
    return gains.filter(pl.col("gain") != 0).sort(-pl.col("gain"), "label")


def _movers(draft: Draft, model: str) -> str:
    gains = topic_gains(draft, model).collect()
    sides = {
        "gains": gains.filter(pl.col("gain") > 0)["label"][:3],
        "loses": gains.filter(pl.col("gain") < 0)["label"].reverse()[:3],
    }
    return "".join(f" It {verb} most on {', '.join(it)}." for verb, it in sides.items() if len(it))


def _gates(gates: pl.DataFrame) -> list[Note]:
    if gates.is_empty():
        return []
    failed = gates.filter(~pl.col("passed"))
    remarks = gates.filter("passed", pl.col("message").str.contains("is not judged|no history"))
    notes = [
        Note("info" if passed else "failed", f"Gate {gate}: {message}")
        for gate, passed, message in pl.concat([failed, remarks])[
            "gate", "passed", "message"
        ].rows()
    ]
    passes = gates.filter(_HELD).height
    total = f"{passes:,} of {count(gates.height, 'check')} passed."
    if unjudged := gates.height - failed.height - passes:
        total += f" {unjudged:,} could not be judged."
    rest = " The table `gates` lists them all." * (len(notes) > _MOST_GATES)
    return [*notes[:_MOST_GATES], Note("info", total + rest)]
