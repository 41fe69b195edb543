"""The config's `topics`: each one's name, parent and lifespan."""

from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Topics
from tagscore.inputs.columns import as_date, as_name
from tagscore.inputs.side_tables import Wanted, place_of, read_side_table

_OPTIONAL = {"name": pl.String, "parent": pl.String, "since": pl.Date, "until": pl.Date}
since, until = pl.col("since"), pl.col("until")


def read_vocabulary(spec: Topics, aliases: dict[str, str], scratch: Path) -> pl.DataFrame:
    """One row per topic, sorted: topic, topic_name, parent, since, until."""
    if spec.path is None:
        table = pl.DataFrame({"topic": spec.listed})
    else:
        table = read_side_table("topics", spec.path, _wanted_columns(spec), scratch)
        if table.is_empty() or table["topic"].has_nulls():
            raise InputError(f"{spec.path} is empty or has a row without a topic. Correct it.")
    table = pl.concat([table, pl.DataFrame(schema=_OPTIONAL)], how="diagonal")

    if spec.has_lifespans:
        _check_lifespans(table, spec)
    if aliases:
        table = _rename(table, aliases)
    if table["parent"].is_not_null().any():
        _check_tree(table, place_of(str(spec.path), aliases))
    table = table.sort("topic", "name", nulls_last=True)
    table = table.filter(pl.col("topic").ne_missing(pl.col("topic").shift()))
    return table.select("topic", pl.col("name").alias("topic_name"), "parent", since, until)


def _wanted_columns(spec: Topics) -> dict[str, Wanted]:
    wanted = {"topic": Wanted(spec.topic, as_name, "topics.topic")}
    wanted |= {name: Wanted(name, as_name) for name in ("name", "parent") if name != spec.topic}
    for end, column in (("since", spec.since), ("until", spec.until)):
        if column:
            wanted[end] = Wanted(column, as_date, f"topics.{end}")
    return wanted


def _check_lifespans(table: pl.DataFrame, spec: Topics) -> None:
    lifespans = table.select("topic", since, until).unique().sort("topic")
    if (backwards := lifespans.filter(since > until)).height:
        topic, first, last = backwards.row(0)
        raise InputError(
            f'{spec.path}: the "{spec.since}" of the topic "{topic}", {first}, is after its '
            f'"{spec.until}", {last}. Correct one.'
        )
    if (repeated := lifespans.filter(pl.col("topic").is_duplicated())).height:
        raise InputError(
            f'{spec.path}: the topic "{repeated["topic"][0]}" has two lifespans. Keep one.'
        )


def _rename(table: pl.DataFrame, aliases: dict[str, str]) -> pl.DataFrame:
    """A renamed topic keeps its own row's name and parent only if the new topic has no row.

    The new topic lives from the first day of any of its names to the last.
    """
    table = table.with_columns(pl.col("topic", "parent").replace(aliases), old="topic")
    table = table.with_columns(
        since=pl.when(~since.has_nulls()).then(since.min()).over("topic"),
        until=pl.when(~until.has_nulls()).then(until.max()).over("topic"),
    )
    kept_its_name = pl.col("topic") == pl.col("old")
    return table.filter(kept_its_name | ~kept_its_name.any().over("topic"))


def _check_tree(table: pl.DataFrame, place: str) -> None:
    parents: dict[str, str | None] = {}
    for topic, parent in table.select("topic", "parent").iter_rows():
        if parents.setdefault(topic, parent) != parent:
            raise InputError(f'{place}: the topic "{topic}" has two parents. Keep one.')
    for topic, parent in parents.items():
        if parent is not None and parent not in parents:
            raise InputError(
                f'{place}: the parent "{parent}" of "{topic}" is not a topic. Give it a row.'
            )
    try:
        edges = {topic: [parent] for topic, parent in parents.items() if parent}
        TopologicalSorter(edges).prepare()
    except CycleError as error:
        raise InputError(
            f"{place}: the parents go round: {' -> '.join(error.args[1])}. Remove one of them."
        ) from None
