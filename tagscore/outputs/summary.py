"""A run in one screen. The terminal, the Prefect artifact and the HTML report all show this."""

import re
from dataclasses import dataclass

import polars as pl

from tagscore.configs.model import ALL, RECENT, Config
from tagscore.metrics.metric import estimated, estimated_support
from tagscore.outputs.comparison import TOPIC_LABEL, compare_in_words
from tagscore.outputs.scope import describe_scope
from tagscore.outputs.store import StoredRun
from tagscore.results.gates.verdicts import Status
from tagscore.results.words import count, number

HEADLINES = [
    "micro_f1",
    "micro_precision",
    "micro_recall",
    "macro_f1",
    "subset_accuracy",
    "hamming_loss",
    "hierarchical_f1",
]
DIRECTIONS = {True: "higher", False: "lower", None: ""}
# A topic's counts as readers see them: weighted like its other numbers, and so not always whole.
ESTIMATED_COUNTS = [
    estimated_support.round_sig_figs(12).alias("support"),
    estimated("fn").round_sig_figs(12).alias("fn"),
    estimated("fp").round_sig_figs(12).alias("fp"),
]
_WORST_TOPICS = 6
_MOST_GATES = 8

_FAILED = pl.col("status") == Status.FAILED
_UNDECIDED = pl.col("status").is_in([Status.NO_HISTORY, Status.NOT_JUDGED])
# A gate without history has still kept its `min` or `max`, if it has one.
_HELD = (pl.col("status") == Status.PASSED) | (
    (pl.col("status") == Status.NO_HISTORY) & pl.col("bound").is_not_null()
)


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the others hold numbers

    def markdown(self) -> str:
        header, *rows = ([_literal(cell) for cell in row] for row in [self.header, *self.rows])
        lines = [header, ["---"] * len(header), *rows]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


@dataclass(frozen=True)
class Note:
    level: str  # failed, warning or info
    text: str


@dataclass(frozen=True)
class Summary:
    title: str
    facts: str
    scope: list[str]  # who was judged
    grids: list[Grid]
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
        blocks = [f"# {_literal(self.title)}", *map(_literal, [self.facts, *self.scope])]
        blocks += [grid.markdown() for grid in self.grids]
        for title, notes in self.notes.items():
            blocks += [f"## {title}", "\n".join(f"- {_literal(note.text)}" for note in notes)]
        return "\n\n".join(blocks)


def _literal(text: str) -> str:
    """Users' text is no Markdown."""
    return re.sub(r"([\\`*_\[\]<>|&~#])", r"\\\1", " ".join(text.split()))


def summarise(run: StoredRun, config: Config) -> Summary:
    about = run.scan("runs").collect().row(0, named=True)
    gates = run.scan("gates").collect()
    findings = run.scan("findings").collect()
    comparisons = [Note("info", words) for words in compare_in_words(run, config)]
    if comparisons:  # better thresholds may turn the verdict round, so they stand beside it
        comparisons += _notes(findings.filter(code="better_threshold"))
        findings = findings.remove(pl.col("code").is_in(["better_threshold", "thresholds_decide"]))
    failed = gates.filter(_FAILED).select("gate", "message").rows()
    grids = [_scorecard(run, config), _worst_topics(run, config)]
    if not (config.truth and config.predictions):
        grids.append(describe_tags(run))
    return Summary(
        title=f"{about['name']}, as of {about['as_of']}",
        facts=f"{count(about['articles'], 'article')}, {count(about['topics'], 'topic')}, "
        f"{count(about['shards'], 'shard')} ({about['shards_reused']:,} reused)",
        scope=describe_scope(run, config),
        grids=[grid for grid in grids if grid.rows],
        comparisons=comparisons,
        findings=_notes(findings),
        gates=_gates(gates),
        failures=[f"Gate {gate} failed: {message}" for gate, message in failed],
        passes=gates.filter(_HELD).height,
    )


def _notes(findings: pl.DataFrame) -> list[Note]:
    return [Note(level, message) for level, message in findings.select("level", "message").rows()]


def _scorecard(run: StoredRun, config: Config) -> Grid:
    titles = dict(run.scan("metric_catalog").select("metric", "title").collect().rows())
    lines = {
        titles[name]: (name, ALL) for name in _summarised_metrics(run, config) if name in titles
    }
    if config.dates and lines:
        title, (metric, _) = next(iter(lines.items()))
        for window in config.dates.windows(run.as_of):
            lines[f"{title}, {window}"] = metric, window
    metrics = run.scan("metrics").filter(pl.col("slice").is_in([ALL, RECENT])).collect()
    rows = []
    for title, (metric, slice_value) in lines.items():
        found = metrics.filter(metric=metric, slice_value=slice_value)
        if found.is_empty():
            continue
        values = dict(found.select("model", "value").rows())
        # Each period has a baseline of its own, and that of the longest is shown.
        widest = found.sort("articles", descending=True, maintain_order=True)
        empty, direction = widest.select("empty_baseline", "higher_is_better").row(0)
        cells = [number(values.get(model)) for model in config.predictions]
        rows.append([title, *cells, number(empty), DIRECTIONS[direction]])
    return Grid(["Metric", *config.predictions, "Predicting nothing", "Better"], rows)


def headlines(config: Config) -> list[str]:
    """The metrics to show first."""
    return HEADLINES if config.truth else ["tagged_share", "predicted_cardinality"]


def _summarised_metrics(run: StoredRun, config: Config) -> list[str]:
    names = list(headlines(config))
    if config.truth is None:
        return names
    has_unused_topics = run.unsliced("topic_metrics").select(pl.col("f1").has_nulls()).collect()
    if has_unused_topics.item():  # they move macro F1
        names.insert(names.index("macro_f1") + 1, "macro_seen_f1")
    if config.beta != 1:
        names.append("micro_fbeta")
    if config.costs:
        names.append("cost_per_article")
    return names


def _worst_topics(run: StoredRun, config: Config) -> Grid:
    models = list(config.predictions)
    texts = {"Costliest topics" if config.costs else "Topics with most errors": TOPIC_LABEL}
    if len(models) > 1:
        texts["Model"] = pl.col("model")
    rows = []
    for model in models:
        topics = run.unsliced("topic_metrics").filter(pl.col("cost") > 0, model=model)
        worst = topics.sort(-pl.col("cost"), "topic").head(max(2, _WORST_TOPICS // len(models)))
        shown = worst.select(*texts.values(), *ESTIMATED_COUNTS, "f1").collect()
        for *words, true, missed, invented, f1 in shown.rows():
            rows.append([*words, *map(number, (true, missed, invented, f1))])
    return Grid([*texts, "True", "Missed", "Invented", "F1"], rows, text_columns=len(texts))


def describe_tags(run: StoredRun) -> Grid:
    titles = {
        "cardinality": "Topics per article",
        "empty_articles": "Articles without a topic",
        "labelsets": "Different sets of topics",
        "mean_ir": "Mean imbalance (MeanIR)",
        "max_ir": "Commonest topic over rarest",
        "scumble": "Rare with common topics (SCUMBLE)",
    }
    table = run.scan("traits").collect()
    rows = [
        [title, *map(number, table.filter(trait=name)["value"])] for name, title in titles.items()
    ]
    return Grid(["", *table["source"].unique(maintain_order=True)], rows if table.height else [])


def _gates(gates: pl.DataFrame) -> list[Note]:
    """The first few that failed or could not decide, and then a count of all."""
    if gates.is_empty():
        return []
    failed, held = gates.filter(_FAILED), gates.filter(_HELD)
    notes = [
        Note(level, f"Gate {gate}: {message}")
        for level, rows in (("failed", failed), ("info", gates.filter(_UNDECIDED)))
        for gate, message in rows.select("gate", "message").rows()
    ]
    total = f"{held.height:,} of {count(gates.height, 'check')} passed."
    if unjudged := gates.height - failed.height - held.height:
        total += f" {unjudged:,} could not be judged."
    if len(notes) > _MOST_GATES:
        total += " The table `gates` lists them all."
    return [*notes[:_MOST_GATES], Note("info", total)]
