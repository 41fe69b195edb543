"""How a column's cells hold their topics: as a list in text, joined, or with their scores."""

import polars as pl

from tagscore.configs.inputs import UNDECIDED
from tagscore.inputs import suspicions
from tagscore.starter.choices import Setting, shares
from tagscore.starter.samples import Column


def shape_settings(column: Column, ids: Column | None, known: set[str]) -> list[Setting]:
    """`known` has all that other inputs could mean by a topic."""
    settings = []
    if column.is_list_text:
        settings.append(Setting("layout", "list_text", "its cells are lists, written as text"))
    if nulls := [text for text in suspicions.NULLS if text in column.values]:
        settings.append(Setting("no_topic", nulls, "so programs print a missing value"))
    values = pl.Series(sorted(column.values), dtype=pl.String)
    repeats = any(len(set(row)) < len(row) for row in column.rows)
    if values.is_empty():
        return settings
    are_rows = values.str.contains(suspicions.ROW_OF_INDICATORS).all()
    if are_rows or (repeats and column.values <= {"0", "1"}):
        reason = "rows of 0 and 1 do not name their topics: save a column for each, and write wide"
        return [Setting("layout", UNDECIDED, reason)]
    bracketed = values.filter(values.str.contains(r"^[\[{].*[\]}]$"))
    if len(bracketed) > len(values) / 2 and not column.is_list:
        reason = (
            f"{bracketed[0][:40]} is no Python or JSON list: export it as one, and write list_text"
        )
        return [Setting("layout", UNDECIDED, reason)]
    scored = values.filter(values.str.contains(suspicions.WITH_ITS_SCORE))
    if len(scored) > len(values) / 2 and not shares(set(scored), known):
        return settings + _with_scores(scored)
    if not column.is_list and (separator := _separator(column, values, ids, known)):
        settings.append(separator)
    return settings


def _with_scores(values: pl.Series) -> list[Setting]:
    marks = values.str.extract(suspicions.WITH_ITS_SCORE).drop_nulls()
    mark = marks.mode().min()
    settings = [
        Setting("score_separator", mark, f'topics end with a score, as in "{values[0][:40]}"')
    ]
    between = values.str.extract(
        rf"{pl.escape_regex(str(mark))}\s*-?\d*\.\d+(?:[eE]-?\d+)?\s*?([|;,]|\s)\s*\S"
    )
    if between.count():
        separator = between.drop_nulls().mode().min()
        settings.append(
            Setting(
                "separator",
                UNDECIDED if separator == mark else separator,
                "it stands between one score and the next topic",
            )
        )
    return settings


def _separator(
    column: Column, values: pl.Series, ids: Column | None, known: set[str]
) -> Setting | None:
    def ask(mark: str, joined: str) -> Setting:
        reason = f'is "{joined[:40]}" one topic? Then remove this line; else write "{mark}"'
        return Setting("separator", UNDECIDED, reason)

    has_a_row_each = ids is not None and len(ids.values) == len(ids.rows)
    if found := suspicions.find_separator(values, known | column.values):
        mark, (example, *_) = found
        if has_a_row_each or mark in suspicions.RARE_IN_NAMES:
            return Setting("separator", mark, f'"{example[:40]}" splits into other topics')
        return ask(mark, example)
    for mark in "|;,":
        joined = values.filter(values.str.contains(mark, literal=True))
        if len(joined) and mark == "|":
            return Setting("separator", mark, f'as in "{joined[0][:40]}"')
        if len(joined) and has_a_row_each:
            return ask(mark, joined[0])
    return None
