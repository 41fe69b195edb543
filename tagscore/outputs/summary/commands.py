"""Sentences for a next step, which name the command that takes it, if that can run."""

import shlex
from datetime import date
from pathlib import Path

from tagscore.outputs.published import Published

EXPLAIN = "tagscore explain"
NO_CONFIG = "CONFIG"  # stands for the file, if the run had none


def as_typed(run: Published, command: str, flags: str = "") -> str:
    """So that it runs in the working folder, and judges the same days as that run."""
    config = NO_CONFIG
    if file := run.about["config_file"]:
        config = shlex.quote(file.removeprefix(f"{Path.cwd()}/"))
    if run.config.dates and run.stored.as_of != run.config.date_at(run.about["started_at"]):
        flags += f" --as-of {run.stored.as_of}"
    return f"`{command} {config}{flags}`"


def explaining(run: Published, clause: str, since: date | None = None) -> str:
    if not run.config.articles:
        return ""
    flags = f" --since {since}" if since else ""
    return f" {as_typed(run, EXPLAIN, flags)} looks for the kinds of article on which {clause}."


def suspecting(run: Published, model: str) -> str:
    """For a topic whose errors are mostly invented tags."""
    has_scores = not run.scan("thresholds").filter(model=model).head(1).collect().is_empty()
    if run.config.is_masked or not has_scores:
        return ""
    command = as_typed(run, "tagscore suspects", " --to suspects.csv")
    return f" Most are invented tags. If those look right, {command} lists what truth may lack."
