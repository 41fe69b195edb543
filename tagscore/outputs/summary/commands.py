"""Sentences for a next step, which name the command that takes it, if that can run."""

import re
import shlex
from datetime import date
from pathlib import Path

from tagscore.outputs.published import Published

EXPLAIN = "tagscore explain"
NO_CONFIG = "CONFIG"  # stands for a file, if none has the run's settings
_NOT_ABOUT_TAGS = {"output", "memory", "notify", "report", "postgres", "dask", "gates"}


def config_file(run: Published) -> str | None:
    """Unless flags changed what it judges, so that a command would be about other data."""
    overridden = re.findall(r"\w+", run.about["overridden"] or "")
    return run.about["config_file"] if _NOT_ABOUT_TAGS.issuperset(overridden) else None


def as_typed(run: Published, command: str, flags: str = "") -> str:
    """So that it runs in the working folder, and judges the same days as that run."""
    config = NO_CONFIG
    if file := config_file(run):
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
    flag = f" --model {shlex.quote(model)}" if len(run.models) > 1 else ""
    command = as_typed(run, "tagscore suspects", f"{flag} --to suspects.csv")
    return f" Most are invented tags. If those look right, {command} lists what truth may lack."
