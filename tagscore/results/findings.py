"""The table `findings`: what would make a number mean something else than it seems to."""

from collections.abc import Iterable
from itertools import chain

import polars as pl

from tagscore.results.checks import coverage, files, models, output, readings, rows, scores, topics
from tagscore.results.checks.finding import LEVELS, Finding
from tagscore.results.columns import TEXT
from tagscore.results.shifts.table import shift_findings
from tagscore.results.table import Table


def _list_findings(*by_check: Iterable[Finding] | None) -> pl.DataFrame:
    """A check gives None if a state that it reads is off."""
    found = chain.from_iterable(findings or () for findings in by_check)
    ordered = sorted(found, key=lambda finding: list(LEVELS).index(finding.code))
    table = pl.DataFrame(ordered, dict.fromkeys(Finding._fields, TEXT), orient="row")
    return table.with_columns(level=pl.col("code").replace_strict(LEVELS, return_dtype=TEXT))


FINDINGS = Table(
    name="findings",
    key={
        "model": (TEXT, "Null if the finding is about the whole run."),
        "code": (TEXT, "The kind of finding."),
    },
    values={
        "level": (TEXT, "`warning` or `info`."),
        "message": (TEXT, "What was found, and what to do."),
    },
    nullable_keys=("model",),
    reads=(
        *files.CHECKS,
        *readings.CHECKS,
        *coverage.CHECKS,
        *rows.CHECKS,
        *topics.CHECKS,
        *models.CHECKS,
        *scores.CHECKS,
        shift_findings,
        *output.CHECKS,
    ),
    derive=_list_findings,
)
