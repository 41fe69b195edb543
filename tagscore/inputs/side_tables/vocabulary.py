"""The config's `topics`: each one's name, parents, lifespan and groups."""

import tempfile
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Topics
from tagscore.configs.model import Config
from tagscore.inputs.discover.finder import Finder
from tagscore.inputs.discover.listing import find_files
from tagscore.inputs.rows import ATTRIBUTE
from tagscore.inputs.side_tables.whole_table import Wanted, place_of, read_side_table
from tagscore.inputs.values import UserColumn

_OPTIONAL = {"name": pl.String, "parent": pl.String, "since": pl.Date, "until": pl.Date}
_FOLDED = {letter: letter.casefold() for letter in "ßς"}
_AROUND = r"\s\p{Quotation_Mark}`"

since, until = pl.col("since"), pl.col("until")


@dataclass(frozen=True)
class Vocabulary:
    """Its tables are sorted."""

    topics: pl.DataFrame  # one row per topic: topic, topic_name
    parents: pl.DataFrame | None  # topic, parent; None if there is no hierarchy
    lifespans: pl.DataFrame | None  # topic, since, until, of those that have either; None if none
    groups: dict[str, pl.DataFrame]  # by column of `topics.groups`: topic, topic_group
    spellings: (
        pl.DataFrame
    )  # each topic's codes and names, as `loosely` gives them: spelling, topic


def loosely(texts: pl.Series) -> pl.Series:
    """Equal for texts that `match: name` takes for the same."""
    folded = texts.str.normalize("NFKC").str.to_lowercase().str.replace_many(_FOLDED)
    return folded.str.replace_all(f"^[{_AROUND}]+|[{_AROUND}.。]+$", "").str.replace_all(
        r"\s+", " "
    )


def read_aliases(path: str) -> dict[str, str]:
    wanted = {name: Wanted(name, UserColumn.as_name, "aliases") for name in ("old", "new")}
    with tempfile.TemporaryDirectory(prefix="tagscore-") as scratch:
        files = find_files("aliases", path).ready
        table = read_side_table(files, wanted, Path(scratch)).unique().sort("old")
    faulty = table.filter(pl.col("old").is_duplicated() | pl.any_horizontal(pl.all().is_null()))
    if faulty.height:
        old = faulty["old"][0] or ""
        raise InputError(f'{path}: the old topic "{old}" needs exactly one new one. Correct it.')
    return dict(table.rows())


def read_vocabulary(finder: Finder, spec: Topics, config: Config, scratch: Path) -> Vocabulary:
    """A topic may have several rows, each with another parent or group."""
    aliases = config.aliases
    if spec.listed:
        table = pl.DataFrame({"topic": spec.listed})
    else:
        files = finder.find("topics", spec).ready
        table = read_side_table(files, _wanted_columns(spec, config), scratch)
        if table.is_empty() or table["topic"].has_nulls():
            raise InputError(f"{spec.place} is empty or has a row without a topic. Correct it.")
    table = pl.concat([table, pl.DataFrame(schema=_OPTIONAL)], how="diagonal")
    if spec.has_lifespans:
        _check_lifespans(table, spec)
    spellings = _list_spellings(table, aliases)
    if aliases:
        table = _rename(table, aliases)

    topics = table.sort("topic", "name", nulls_last=True)
    topics = topics.filter(pl.col("topic").ne_missing(pl.col("topic").shift()))
    parents = _links(table, "parent")
    _check_parents(parents, topics, place_of(spec.place, aliases))
    lifespans = topics.filter(since.is_not_null() | until.is_not_null())
    return Vocabulary(
        topics=topics.select("topic", topic_name="name"),
        parents=parents if parents.height else None,
        lifespans=lifespans.select("topic", since, until) if lifespans.height else None,
        groups={
            name: _links(table.rename({ATTRIBUTE + name: "topic_group"}), "topic_group")
            for name in spec.groups
        },
        spellings=spellings,
    )


def _list_spellings(table: pl.DataFrame, aliases: dict[str, str]) -> pl.DataFrame:
    """A renamed topic's code and name are the new one's too."""
    rows = table.select(
        spelling=pl.concat_list("topic", "name"), topic=pl.col("topic").replace(aliases)
    )
    rows = rows.explode("spelling").drop_nulls()
    return rows.with_columns(loosely(rows["spelling"])).unique().sort(pl.all())


def _wanted_columns(spec: Topics, config: Config) -> dict[str, Wanted]:
    wanted = {"topic": Wanted(spec.topic, UserColumn.as_name, "topics.topic")}
    wanted |= {
        name: Wanted(name, UserColumn.as_name) for name in ("name", "parent") if name != spec.topic
    }
    for end, column in (("since", spec.since), ("until", spec.until)):
        if column:
            wanted[end] = Wanted(
                column, lambda days: days.as_date(config.date_format), f"topics.{end}"
            )
    for column in spec.groups:
        wanted[ATTRIBUTE + column] = Wanted(column, UserColumn.as_text, "topics.groups")
    return wanted


def _links(table: pl.DataFrame, column: str) -> pl.DataFrame:
    """Each topic with each value that its rows have in that column."""
    return table.select("topic", column).filter(pl.col(column) != "").unique().sort(pl.all())


def _check_lifespans(table: pl.DataFrame, spec: Topics) -> None:
    lifespans = table.select("topic", since, until).unique().sort("topic")
    if (backwards := lifespans.filter(since > until)).height:
        topic, first, last = backwards.row(0)
        raise InputError(
            f'{spec.place}: the "{spec.since}" of the topic "{topic}", {first}, is after its '
            f'"{spec.until}", {last}. Correct one.'
        )
    if (repeated := lifespans.filter(pl.col("topic").is_duplicated())).height:
        raise InputError(
            f'{spec.place}: the topic "{repeated["topic"][0]}" has two lifespans. Keep one.'
        )


def _rename(table: pl.DataFrame, aliases: dict[str, str]) -> pl.DataFrame:
    """A renamed topic keeps its own row only if the new topic has none.

    The new topic lives from the first day of any of its names to the last.
    """
    table = table.with_columns(pl.col("topic", "parent").replace(aliases), old="topic")
    table = table.with_columns(
        since=pl.when(~since.has_nulls()).then(since.min()).over("topic"),
        until=pl.when(~until.has_nulls()).then(until.max()).over("topic"),
    )
    kept_its_name = pl.col("topic") == pl.col("old")
    return table.filter(kept_its_name | ~kept_its_name.any().over("topic"))


def _check_parents(parents: pl.DataFrame, topics: pl.DataFrame, place: str) -> None:
    unlisted = parents.filter(~pl.col("parent").is_in(topics["topic"].implode()))
    if unlisted.height:
        topic, parent = unlisted.row(0)
        raise InputError(
            f'{place}: the parent "{parent}" of "{topic}" is not a topic. Give it a row.'
        )
    by_topic = parents.group_by("topic", maintain_order=True).all()
    try:
        TopologicalSorter(dict(by_topic.rows())).prepare()
    except CycleError as error:
        upwards = " -> ".join(reversed(error.args[1]))
        raise InputError(
            f"{place}: the parents go round: {upwards}. Take one of these topics' parents away."
        ) from None
