"""Partitions that one input has and another lacks, or that still wait for their marker."""

import polars as pl

from tagscore.configs.errors import NotReadyError, some
from tagscore.configs.model import TRUTH
from tagscore.inputs.columns import as_date, find_column
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.listing import File, Partition, partition_name
from tagscore.inputs.rows import Part
from tagscore.runtime.run import Run
from tagscore.shards.groups import has_keys, name_by, shared_keys


def check_arrivals(run: Run, inputs: Inputs) -> dict[str, list[str]]:
    """The partitions that each source lacks, newest first, within the dates of the run."""
    sources = inputs.sources
    has = {name: _in_dates(run, source.parts) for name, source in sources.items()}
    lacks = {
        name: {partition_name(it) or "a file" for it in _in_dates(run, source.waiting)}
        for name, source in sources.items()
    }
    for name, source in sources.items():
        keys = shared_keys({TRUTH: sources[TRUTH], name: source})
        if name == TRUTH or not keys or not has_keys(source, keys):
            continue
        own, truths = (_names(has[it], keys) for it in (name, TRUTH))
        lacks[name] |= truths - own
        lacks[TRUTH] |= own - truths
    missing = {name: sorted(names, reverse=True) for name, names in lacks.items() if names}
    if missing and run.config.missing_partitions == "error":
        raise NotReadyError(
            "; ".join(f"{name} lacks {some(names)}" for name, names in missing.items())
            + ".\nWait for the data, or set missing_partitions: warn to evaluate without it."
        )
    return missing


def _names(partitions: list[Partition], keys: list[str]) -> set[str]:
    return {name_by(keys, it) for it in partitions if all(key in it for key in keys)}


def _in_dates(run: Run, files: list[Part] | list[File]) -> list[Partition]:
    partitions = [file.partition for file in files]
    dates = run.config.dates
    if dates is None:
        return partitions
    values = [it.get(find_column(dates.column, it, "a path") or "") for it in partitions]
    days = as_date(pl.Series(dates.column, values, pl.String), "A partition folder")
    return [
        partition
        for partition, day in zip(partitions, days, strict=True)
        if day is None or dates.covers(day, run.as_of)
    ]
