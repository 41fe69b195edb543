"""The small tables that are read whole: the vocabulary and per-topic thresholds."""

from graphlib import CycleError, TopologicalSorter

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.model import config_key
from tagscore.inputs.columns import as_name, as_number, find_column, require_column
from tagscore.inputs.formats import read_file
from tagscore.inputs.listing import find_files
from tagscore.runtime.run import Run


def _read(run: Run, key: str, path: str, needed: list[str], optional: list[str]) -> pl.DataFrame:
    """The named columns: "threshold" as numbers and the others as text."""
    names = [*needed, *optional]
    schema = {name: pl.Float64 if name == "threshold" else pl.String for name in names}
    batches = [pl.DataFrame(schema=schema)]
    for file in find_files(key, path)[0]:
        for batch in read_file(file, run.scratch):
            found = {name: require_column(name, batch.columns, file.path, key) for name in needed}
            found |= {n: it for n in optional if (it := find_column(n, batch.columns, file.path))}
            columns = {
                name: as_number(batch[column].cast(pl.String), file.path)
                if name == "threshold"
                else as_name(batch[column], file.path)
                for name, column in found.items()
            }
            batches.append(pl.DataFrame(columns))
    return pl.concat(batches, how="diagonal")


def _renamed(run: Run, column: str) -> pl.Expr:
    return pl.col(column).replace(run.config.aliases) if run.config.aliases else pl.col(column)


def _after_aliases(run: Run, path: str) -> str:
    return f"{path}, after `aliases`" if run.config.aliases else path


def read_vocabulary(run: Run) -> pl.DataFrame | None:
    """One row per topic, sorted: topic, topic_name, parent."""
    spec = run.config.topics
    if spec is None:
        return None
    if spec.path is None:
        nothing = pl.lit(None, pl.String)
        table = pl.DataFrame({"topic": spec.listed}).with_columns(name=nothing, parent=nothing)
    else:
        extras = [name for name in ("name", "parent") if name != spec.topic]
        table = _read(run, "topics.topic", spec.path, [spec.topic], extras)
        table = table.rename({spec.topic: "topic"})
        table = pl.concat([table, pl.DataFrame(schema={"name": pl.String})], how="diagonal")
        if table.is_empty() or table["topic"].has_nulls():
            raise InputError(f"{spec.path} is empty or has a row without a topic. Correct it.")
    # A renamed topic keeps its own row's name and parent only if the new topic has no row.
    table = table.with_columns(_renamed(run, "topic"), _renamed(run, "parent"), old="topic")
    if run.config.aliases:
        own = pl.col("topic") == pl.col("old")
        table = table.filter(own | ~own.any().over("topic"))
    if table["parent"].null_count() < table.height:
        _check_tree(table, _after_aliases(run, str(spec.path)))
    table = table.sort("topic", "name", nulls_last=True)
    table = table.filter(pl.col("topic").ne_missing(pl.col("topic").shift()))
    return table.select("topic", "parent", topic_name="name").select(
        "topic", "topic_name", "parent"
    )


def _check_tree(table: pl.DataFrame, path: str) -> None:
    parents: dict[str, str | None] = {}
    for topic, parent in table.select("topic", "parent").iter_rows():
        if parents.setdefault(topic, parent) != parent:
            raise InputError(f'{path}: the topic "{topic}" has two parents. Keep one.')
    for topic, parent in parents.items():
        if parent is not None and parent not in parents:
            raise InputError(
                f'{path}: the parent "{parent}" of "{topic}" is not a topic. Give it a row.'
            )
    try:
        TopologicalSorter({it: [parent] for it, parent in parents.items() if parent}).prepare()
    except CycleError as error:
        raise InputError(
            f"{path}: the parents go round: {' -> '.join(error.args[1])}. Remove one of them."
        ) from None


def read_thresholds(run: Run, model: str, path: str) -> pl.DataFrame:
    """One row per topic, sorted: topic, threshold. A null topic stands for all the others."""
    table = _read(run, f"{config_key(model)}.thresholds", path, ["topic", "threshold"], ["model"])
    models = table["model"].drop_nulls().unique().sort()
    if len(models) > 1:
        if model not in models:
            raise InputError(
                f'{path} has thresholds for {", ".join(models)}, but none for "{model}". '
                "Give the model one of these names, or keep only one model's rows."
            )
        table = table.filter(model=model)
    table = table.select(_renamed(run, "topic"), pl.col("threshold").fill_nan(None)).unique()
    faulty = table.filter(pl.col("topic").is_duplicated() | pl.col("threshold").is_null())
    for topic in faulty["topic"].sort()[:1]:
        place = _after_aliases(run, path)
        raise InputError(f'{place}: the topic "{topic}" needs exactly one threshold. Correct it.')
    return table.sort("topic")
