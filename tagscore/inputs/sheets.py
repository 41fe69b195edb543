"""All sheets of `audits`, and the faults that editors and spreadsheets leave in them."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError, NotReadyError
from tagscore.configs.inputs import SHEET_SEPARATOR, Sheets
from tagscore.configs.model import AUDITS, TRUTH, Config
from tagscore.inputs.discover.listing import find_files
from tagscore.inputs.formats.spreadsheet_cells import is_at_risk
from tagscore.inputs.reshape.sheet_rows import done_pairs, read_sheet
from tagscore.inputs.rows import read_rows
from tagscore.inputs.side_tables.vocabulary import Vocabulary, loosely
from tagscore.inputs.sources import Source

_MOST_TOLD = 10
_NEAR = 0.7  # how alike a mistyped topic is to the one that was meant
_REMARKS = {"none", "null", "n/a", "na", "-", "?", "ok", "same", "no topic", "no topics"}
_KEPT_DIGITS = 15  # of a number, in a spreadsheet


def read_sheets(path: str, scratch: Path) -> pl.DataFrame:
    """Their rows, each with its `file`."""
    spec = Sheets(path=path)
    return pl.concat(
        read_sheet(file, spec, scratch).with_columns(file=pl.lit(file.path))
        for file in find_files(AUDITS, path).ready
    )


def place_of(row: dict[str, object]) -> str:
    return f"{row['file']}, row {row['row']}"


def check_sheets(sheets: pl.DataFrame, config: Config, vocabulary: Vocabulary | None) -> None:
    twice = sheets.filter(pl.col("article_id").is_duplicated())
    if twice.height:
        first, second, *_ = twice.filter(article_id=twice["article_id"][0]).to_dicts()
        _refuse_if_rounded(first)
        raise InputError(
            f'The article "{first["article_id"]}" is in {place_of(first)} and in '
            f"{place_of(second)}. A sheet stands for all articles of its days, so keep one sheet "
            "for them, with each article once."
        )
    if not sheets["is_done"].any():
        raise NotReadyError(
            f"{config.audits} has no row with `done` filled. Put an x there for each article that "
            "was checked."
        )
    if vocabulary and config.unknown_topics != "ignore":
        _require_listed_topics(sheets, config, vocabulary)


def _refuse_if_rounded(row: dict[str, object]) -> None:
    if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+|\d{15,}0", str(row["article_id"])):
        raise _rewritten(row, "which it rounded")


def _rewritten(row: dict[str, object], what: str) -> InputError:
    return InputError(
        f'{place_of(row)}: a spreadsheet seems to have changed the id to "{row["article_id"]}", '
        f"{what}. Restore the ids from the sheet as it was drawn, with their apostrophes."
    )


def outside_topics(sheets: pl.DataFrame, config: Config, vocabulary: Vocabulary) -> pl.DataFrame:
    """The done pairs whose topic is neither a code nor a name in `topics`."""
    pairs = done_pairs(sheets).drop_nulls("topic")
    spelt = loosely(pairs["topic"].replace(config.aliases))
    return pairs.filter(~spelt.is_in(vocabulary.spellings["spelling"].implode()))


def _require_listed_topics(sheets: pl.DataFrame, config: Config, vocabulary: Vocabulary) -> None:
    unknown = outside_topics(sheets, config, vocabulary)
    if unknown.is_empty():
        return
    names = [name for column in vocabulary.topics for name in column.drop_nulls()]
    lines = [
        f'{place_of(row)}: "{row["topic"]}" is not in `topics`. '
        + (hint_for(row["topic"], names) or "Correct it, or add it there.")
        for row in unknown.head(_MOST_TOLD).to_dicts()
    ]
    if untold := unknown.height - len(lines):
        lines.append(f"{untold:,} more are not in it either.")
    raise InputError("\n".join(lines))


def hint_for(topic: str, known: Collection[str]) -> str | None:
    """If it is near a known topic, joins several otherwise than a sheet does, or is a remark."""
    if topic.casefold() in _REMARKS:
        return "That cell takes only topics, and is empty for none."
    by_spelling = {name.casefold(): name for name in known}
    for joint in (r"[,;/\n]", r"\s"):
        parts = [part.strip() for part in re.split(joint, topic.casefold()) if part.strip()]
        if parts and all(part in by_spelling for part in parts):
            return f'Did you mean "{SHEET_SEPARATOR.join(by_spelling[part] for part in parts)}"?'
    near = get_close_matches(topic.casefold(), by_spelling, 1, _NEAR)
    return f'Did you mean "{by_spelling[near[0]]}"?' if near else None


def refuse_rewritten_ids(
    sheets: pl.DataFrame, strays: pl.Series, sources: dict[str, Source]
) -> None:
    """`strays` are the ids of done rows that no other source has."""
    others = [file for name, each in sources.items() if name != TRUTH for file in each.filled_files]
    if not others:
        return
    rows = sheets.filter(pl.col("article_id").is_in(strays.implode()))
    is_integer = pl.col("article_id").str.contains(r"^[0-9]+$")
    if (changed := rows.filter(is_at_risk(pl.col("article_id")), ~is_integer)).height:
        raise _rewritten(changed.row(0, named=True), "which no other input has")
    integers = rows.filter(is_integer).with_columns(saved=_as_saved(pl.col("article_id")))
    for file in others if integers.height else ():
        for batch in read_rows(file.only_ids()):
            ids = pl.DataFrame(batch).filter(is_integer).select(original="article_id")
            twins = integers.join(ids.with_columns(saved=_as_saved(pl.col("original"))), on="saved")
            if twins.height:
                row = twins.sort("file", "row", "original").row(0, named=True)
                raise _rewritten(row, f'from one like "{row["original"]}"')


def _as_saved(integers: pl.Expr) -> pl.Expr:
    """Without zeros in front, and nearly all of the digits that a spreadsheet keeps."""
    digits = integers.str.strip_chars_start("0")
    is_long = digits.str.len_bytes() > _KEPT_DIGITS
    start = digits.str.head(_KEPT_DIGITS - 2)  # the last may be rounded up
    return pl.when(is_long).then(start.str.pad_end(digits.str.len_bytes(), "0")).otherwise(digits)
