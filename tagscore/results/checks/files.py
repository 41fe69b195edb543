"""Checks of the inputs' files: what has not arrived, is empty, or may have been removed."""

from collections.abc import Iterator

from tagscore.configs.errors import some
from tagscore.configs.inputs import Pairs
from tagscore.configs.model import ARTICLES, Config
from tagscore.inputs.arrivals import empty_partitions, files_within
from tagscore.inputs.days import Days
from tagscore.inputs.discover.files import partition_name
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.sources import Source
from tagscore.matching.articles import SKIPPED
from tagscore.results.checks.finding import Finding, model_of
from tagscore.results.table import derived_from
from tagscore.results.words import count
from tagscore.runtime import budget
from tagscore.states.merge.totals import Totals
from tagscore.states.store.counted import CountedShards


@derived_from(Config, Inputs)
def missing_partitions(config: Config, inputs: Inputs) -> Iterator[Finding]:
    missing = inputs.missing_partitions
    if not missing:
        return
    lacks = "; ".join(f"{source} lacks {some(names, 3)}" for source, names in missing.items())
    effect = "Absent tags count as none"
    if config.unanswered == "skip" and missing.keys() <= config.predictions.keys():
        effect = "Their articles are skipped"
    if ARTICLES in missing:
        effect += ", and unlisted articles are left out"
    yield Finding(
        None,
        "missing_partition",
        f"{lacks}. {effect}. Rerun when it has arrived, or set missing_partitions: error to wait "
        "for it.",
    )


@derived_from(Inputs, Totals)
def _empty_windows(inputs: Inputs, totals: Totals) -> Iterator[Finding]:
    calendar = inputs.calendar
    windows = {name: calendar.judged & Days(first) for name, first in calendar.windows.items()}
    empty = [name for name, days in windows.items() if not totals.tallies.judged(days).articles]
    if not empty:
        return
    which, remedy = "articles", "Check that they arrived, or set dates.lag_days."
    if all(totals.tallies.watched(windows[name]).articles for name in empty):
        which, remedy = "articles with truth", "If it takes days, set dates.truth_lag_days."
    if all(totals.tallies.within(windows[name]).with_status(SKIPPED).articles for name in empty):
        which, remedy = "articles that every model answered", "Check that their rows arrived."
    yield Finding(
        None,
        "no_recent_articles",
        f"There are no {which} in {', '.join(empty)}, counted back from {calendar.judged.last}. "
        + remedy,
    )


@derived_from(Inputs)
def unread_logs(inputs: Inputs) -> Iterator[Finding]:
    logs = {
        name: source.unread_logs[0] for name, source in inputs.sources.items() if source.unread_logs
    }
    if not logs:
        return
    places = "; ".join(f"{name} lies in {log.kind}, {log.table}" for name, log in logs.items())
    words = f"{places}. Its log is not read, so files that it has removed would be counted."
    yield Finding(None, "unread_table_log", words)


@derived_from(Config, Inputs)
def empty_files(config: Config, inputs: Inputs) -> Iterator[Finding]:
    by_model: dict[str | None, list[Source]] = {}
    for source in inputs.sources.values():
        if source.empty_files:
            by_model.setdefault(model_of(config, source.name), []).append(source)
    for model, sources in by_model.items():
        paths = [file.path for source in sources for file in source.empty_files]
        yield Finding(
            model,
            "empty_file",
            f"There are no bytes in {some(sorted(paths, reverse=True), 3)}. If a job failed "
            "there, its tags count as none: set `missing_partitions: error` to wait for a "
            "partition that has only such files.",
            share=max(_share_left_untagged(config, inputs, source) for source in sources),
        )


def _share_left_untagged(config: Config, inputs: Inputs, source: Source) -> float:
    """Of its partitions, those with only empty files, unless their articles are left out too."""
    is_population = source.name in (ARTICLES, config.population)
    if is_population or (model_of(config, source.name) and config.unanswered == "skip"):
        return 0
    empty = empty_partitions(source, config.dates, inputs.calendar.judged_for(source.name))
    return len(empty) / len({partition_name(file.partition) for file in source.files})


@derived_from(Config, Inputs)
def added_columns(config: Config, inputs: Inputs) -> Iterator[Finding]:
    for name, spec in config.tag_sources.items():
        source = inputs.sources[name]
        lacking = [file for file in source.files if file.path in source.absent]
        older = [
            (file.path, column)
            for file in files_within(lacking, config.dates, inputs.calendar.judged_for(name))
            for column in source.absent[file.path]
            if _decides_tags(column, spec)
        ]
        if older:
            path, column = older[0]
            files = count(len({path for path, _ in older}), "file")
            yield Finding(
                model_of(config, name),
                "added_column",
                f'{name} has {files} from before its table had "{column}", such as {path}. That '
                "column is null there, so any of their articles that are judged may lack tags. "
                "Fill it in, or leave those articles out.",
            )


def _decides_tags(column: str, spec: Pairs) -> bool:
    """A condition that allows an empty cell has provided for the null."""
    if spec.layout == "wide" and column not in spec.ignore:
        return True
    conditions = spec.where | spec.positive_if
    in_use = [spec.topic, *(name for name, values in conditions.items() if "" not in values)]
    absent, *paths = (f"{name}.".casefold() for name in (column, *in_use))
    return any(path.startswith(absent) or absent.startswith(path) for path in paths)


@derived_from(Config, Inputs)
def _no_rows(config: Config, inputs: Inputs) -> Iterator[Finding]:
    for name, spec in config.tag_sources.items():
        source = inputs.sources[name]
        if not (source.filled_files or source.empty_files):
            which = " that meet `where`" if spec.where else ""
            words = f"{spec.place} has no rows{which}, so {name} has no tags. Check its export."
            yield Finding(model_of(config, name), "no_rows", words)


@derived_from(CountedShards)
def _regrouping(counted: CountedShards) -> Iterator[Finding]:
    is_large = sum(each.shard.dealt_rows for each in counted.shards) >= budget.SIZES.group_rows
    if counted.were_mostly_dealt and is_large:  # fewer rows take no time to speak of
        yield Finding(
            None,
            "regrouped",
            "Most rows that were counted had to be dealt out by article first. The numbers are "
            "right, but that takes time, and space in the output's `state`. To spare it, partition "
            "all inputs by the article's date, finely enough for a partition to fit in `memory`.",
        )


CHECKS = (
    missing_partitions,
    _empty_windows,
    unread_logs,
    empty_files,
    added_columns,
    _no_rows,
    _regrouping,
)
