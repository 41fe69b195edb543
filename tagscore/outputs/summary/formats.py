"""A summary as text and as Markdown, and a run's main results as JSON."""

import io
import json
import re

from rich.console import Console

from tagscore.configs.model import ALL
from tagscore.outputs.published import Published
from tagscore.outputs.summary.parts import Grid, Section, Summary
from tagscore.outputs.terminal import show_summary

_MARKS = {"failed": "**Failed.** ", "warning": "**Warning.** ", "passed": "Passed. ", "info": ""}


def as_text(summary: Summary) -> str:
    text = io.StringIO()
    show_summary(summary, Console(file=text, width=100, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def as_markdown(summary: Summary) -> str:
    blocks = [f"## {_literal(summary.title)}", f"**{_literal(summary.headline.text)}**"]
    blocks += [_literal(" ".join(summary.scope)), *map(_section, summary.sections)]
    blocks += map(_grid, summary.grids)
    if summary.remarks.notes:
        blocks.append(_section(summary.remarks))
    return "\n\n".join(blocks)


def _section(section: Section) -> str:
    notes = (f"- {_MARKS[note.level]}{_literal(note.text)}" for note in section.notes)
    return f"### {section.title}\n\n" + "\n".join(notes)


def _grid(grid: Grid) -> str:
    header, *rows = ([_literal(cell) for cell in row] for row in [grid.header, *grid.rows])
    rule = ["---" if place < grid.text_columns else "---:" for place in range(len(header))]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])


def _literal(text: str) -> str:
    """Users' text is no Markdown, formula, link or mention. A zero-width space breaks those."""
    escaped = re.sub(r"([\\`*_\[\]<>|&~#$])", r"\\\1", " ".join(text.split()))
    return re.sub(r"(@|:(?=//)|www(?=\.))", "\\1\u200b", escaped)


def as_json(run: Published) -> str:
    metrics: dict[str, dict[str, float | None]] = {model: {} for model in run.models}
    for model, metric, value in run.metrics.filter(slice=ALL)["model", "metric", "value"].rows():
        metrics[model][metric] = value
    tables = {
        "comparisons": run.stored.unsliced("comparisons").collect(),
        "gates": run.gates,
        "findings": run.findings,
    }
    results = {
        "run_id": run.stored.id,
        "path": run.stored.folder,
        "passed": run.gates["passed"].all(),
        "metrics": metrics,
    }
    rows = {name: table.to_dicts() for name, table in tables.items()}
    return json.dumps(results | rows, indent=2, default=str)
