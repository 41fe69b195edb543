"""Looks for a column that says which of truth's rows reject their topic, and that nothing reads."""

from collections import defaultdict

import polars as pl

from tagscore.configs.inputs import Pairs
from tagscore.configs.model import TRUTH
from tagscore.inputs.discover.files import File
from tagscore.inputs.formats.reading import read_file
from tagscore.inputs.sources import Source
from tagscore.inputs.suspicions import is_a_verdict, may_be_a_verdict
from tagscore.inputs.values import UserColumn, unnamed
from tagscore.runtime.workspace import Workspace

_MOST_VALUES = 10


def find_verdicts(truth: Source, spec: Pairs, workspace: Workspace) -> dict[str, list[str]]:
    """Each such column, with the values at the start of a file that show it.

    Nobody may have answered the newest rows yet, so the largest file and the first are tried too.
    """
    if spec.positive_if or spec.layout == "wide":
        return {}
    in_use = {name.casefold() for name in spec.columns}
    with_column = defaultdict(list)
    for file in truth.filled_files:
        for name in truth.columns[file.path]:
            if name.strip().casefold() not in in_use and may_be_a_verdict(name):
                with_column[name].append(file)
    verdicts = {}
    for name, files in with_column.items():
        largest = max(files, key=lambda file: file.rows)
        for path in dict.fromkeys(file.path for file in (files[-1], largest, files[0])):
            values = _first_values(truth.listed[path], name, spec, workspace)
            if is_a_verdict(name, values):
                verdicts[name] = values
                break
    return verdicts


def _first_values(file: File, name: str, spec: Pairs, workspace: Workspace) -> list[str]:
    """There are none for the field of an object that is a topic."""
    values: set[str] = set()
    reading = spec.model_copy(update={"positive_if": {name: []}})  # so that the column is read
    memory = workspace.budget.per_worker
    for batch in read_file(file, workspace.scratch, reading, TRUTH, memory, only_a_sample=True):
        if name in batch.columns:
            column = unnamed(batch.get_column(name))
            column = column.explode() if column.dtype == pl.List else column
            if not column.dtype.is_nested():
                values.update(UserColumn(column, file.path).as_condition())
    return sorted(values - {""})[:_MOST_VALUES]
