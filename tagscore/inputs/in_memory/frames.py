"""Inputs that are in memory become Parquet files, so that one pipeline serves them too."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tagscore.configs.errors import InputError
from tagscore.configs.model import ARTICLES, AUDITS, PROPENSITY, TRUTH, config_key, name_models
from tagscore.inputs.in_memory.sample_weight import weigh_rows
from tagscore.runtime.storage import telling_of_a_full_disk, write_batches

_BATCH_CELLS = 1_000_000
_SIDE_TABLES = ("articles", "audits", "topics", "thresholds", "aliases")


def frames_as_files(settings: dict[str, Any], sample_weight: Any, folder: Path) -> dict[str, Any]:
    """The settings with a path in place of everything in memory."""
    files, settings = _Files(folder, settings.get("topics")), dict(settings)
    settings[TRUTH] = files.place(TRUTH, settings.get(TRUTH))
    if settings.get("predictions") is not None:
        models = name_models(settings["predictions"])
        settings["predictions"] = {
            model: files.place(config_key(model), given) for model, given in models.items()
        }
    if files.rows and files.with_ids:
        raise InputError(
            f"{files.with_ids[0]} has article ids, but {next(iter(files.rows))} has only rows in "
            "an order. Give both as tables with ids, or both as matrices or label sets."
        )
    settings[ARTICLES] = files.place(ARTICLES, settings.get(ARTICLES))
    settings[AUDITS] = files.place(AUDITS, settings.get(AUDITS))
    if sample_weight is not None:
        settings[ARTICLES] = weigh_rows(sample_weight, files.rows, settings[ARTICLES], folder)
    if not isinstance(settings.get("aliases"), dict):
        settings["aliases"] = files.place("aliases", settings.get("aliases"))
    ranking = settings.get("ranking")
    if isinstance(ranking, dict) and isinstance(propensity := ranking.get("propensity"), dict):
        training = _Files(folder / "training", files.topics)  # it has other articles
        truth = training.place(TRUTH, propensity.get(TRUTH))
        settings["ranking"] = ranking | {"propensity": propensity | {TRUTH: truth}}
    settings["topics"] = files.topics if files.lists_topics else files.place("topics", files.topics)
    return settings


@contextmanager
def naming_arguments(folder: Path) -> Iterator[None]:
    """Errors speak of `truth`, not of the file that stood in for it."""
    try:
        yield
    except InputError as error:
        stand_in = re.escape(str(folder)) + r"/(training/)?\d+/(\w+)\.parquet"
        message = re.sub(stand_in, lambda found: PROPENSITY if found[1] else found[2], str(error))
        raise InputError(message) from None


class _Files:
    """Saves each input that is in memory, and checks that they agree on articles and topics."""

    def __init__(self, folder: Path, topics: Any) -> None:
        self.folder, self.written = folder, 0
        is_listing = isinstance(topics, tuple | range) or len(getattr(topics, "shape", ())) == 1
        self.topics = list(map(str, topics)) if is_listing else topics
        self.rows: dict[str, int] = {}  # of the inputs whose articles are their row numbers
        self.with_ids: list[str] = []  # the other inputs of pairs

    @property
    def lists_topics(self) -> bool:
        return isinstance(self.topics, list)

    def place(self, key: str, given: Any) -> Any:
        """The setting at that key of the config, with paths in place of what is in memory."""
        if isinstance(given, dict):
            section = dict(given)
            if given.get("unlisted") == "unknown" and _is_dense(given.get("path")):
                section |= {"path": self._save_with_blanks(key, given["path"]), "layout": "wide"}
            elif "path" in given:
                section["path"] = self.place(key, given["path"])
            elif "sql" in given or "catalog" in given:
                self.place(key, given.get("sql") or given["catalog"])  # it has ids, as a file does
            if "thresholds" in given:
                section["thresholds"] = self.place("thresholds", given["thresholds"])
            return section
        if not (given is None or isinstance(given, str | os.PathLike)):
            given = self._save(key, given)
        if given and key not in (*_SIDE_TABLES, *self.rows):
            self.with_ids.append(key)
        return given

    def _save_with_blanks(self, key: str, matrix: Any) -> Path:
        """As a wide table, in which NaN and -1 are unlisted."""
        table = pl.DataFrame(matrix, self._name_columns(key, matrix).to_list(), orient="row")
        return self._save(key, table.with_row_index("article_id"))

    def _save(self, key: str, given: Any) -> Path:
        self.written += 1
        file = self.folder / str(self.written) / f"{key.partition('.')[0]}.parquet"
        file.parent.mkdir(parents=True)
        try:
            with telling_of_a_full_disk(file):
                self._write(key, given, file)
        except InputError:
            raise
        except (pa.ArrowException, pl.exceptions.PolarsError, TypeError, ValueError) as error:
            raise InputError(f"{key} is no table, matrix or list of label sets: {error}") from None
        return file

    def _write(self, key: str, given: Any, file: Path) -> None:
        if isinstance(given, pl.LazyFrame | pl.DataFrame):
            given.lazy().sink_parquet(file)
        elif hasattr(given, "columns") and hasattr(given, "index"):  # pandas
            pq.write_table(pa.Table.from_pandas(given, preserve_index=any(given.index.names)), file)
        elif hasattr(given, "__arrow_c_stream__") and not hasattr(given, "dtype"):
            pl.DataFrame(given).write_parquet(file)
        elif key in _SIDE_TABLES or not hasattr(given, "__iter__"):
            raise InputError(f"{key} should be a path or a table, not a {type(given).__name__}.")
        elif getattr(given, "ndim", 0) == 2:
            self._write_matrix(key, given, file)
        else:
            self._write_lists(key, _label_sets(key, given), file)

    def _write_lists(self, key: str, rows: list[Collection[Any]], file: Path) -> None:
        if any(isinstance(item, dict) for row in rows for item in row):  # labels and scores
            topics = pl.Series(pa.array(rows))
        elif _is_matrix(key, rows):
            self._write_matrix(key, np.array(rows), file)
            return
        else:
            topics = pl.Series([list(map(str, row)) for row in rows], dtype=pl.List(pl.String))
        self._note_rows(key, len(rows))
        topics.to_frame("topic").with_row_index("article_id").write_parquet(file)

    def _name_columns(self, key: str, matrix: Any) -> pl.Series:
        articles, width = matrix.shape
        self._note_rows(key, articles)
        if self.topics is None:
            self.topics = list(range(width))
        if not self.lists_topics or not width == len(self.topics) == len(set(self.topics)):
            raise InputError(
                f"{key} has {width:,} columns. Give every matrix the same columns, and leave "
                "`topics` out or make it a list with a different name for each column."
            )
        return pl.Series(list(map(str, self.topics)))

    def _write_matrix(self, key: str, matrix: Any, file: Path) -> None:
        names = self._name_columns(key, matrix)
        matrix = matrix.tocsr() if hasattr(matrix, "tocsr") else np.asarray(matrix)
        if matrix.dtype.kind not in "biuf":
            raise InputError(f"{key} is a matrix of {matrix.dtype}. It should hold numbers.")
        scored = not all(np.isin(values, (0, 1)).all() for *_, values in _cells(matrix))
        if scored and key == TRUTH:
            raise InputError("truth is a matrix with values other than 0 and 1. Correct them.")
        write_batches(_pairs(matrix, names, scored), file)

    def _note_rows(self, key: str, rows: int) -> None:
        self.rows[key] = rows
        if len(set(self.rows.values())) > 1 or not rows:
            sizes = " and ".join(f"{name} has {count:,} rows" for name, count in self.rows.items())
            raise InputError(f"{sizes}. Give each one row per article, in the same order.")


def _is_dense(given: Any) -> bool:
    return isinstance(given, np.ndarray) and given.ndim == 2


def _label_sets(key: str, given: Any) -> list[Collection[Any]]:
    rows = [list(row) if isinstance(row, pl.Series | np.ndarray) else row for row in given]
    for number, row in enumerate(rows):
        if not isinstance(row, list | tuple | set | frozenset) or None in row:
            raise InputError(f"{key}: row {number} is {row!r:.80}. It should be a set of topics.")
    return rows


def _is_matrix(key: str, rows: list[Collection[Any]]) -> bool:
    """Whether nested lists are the rows of a matrix, rather than each article's topics."""
    kinds = {type(value) for row in rows for value in row}
    has_floats = any(issubclass(kind, Real) and not issubclass(kind, Integral) for kind in kinds)
    if len(set(map(len, rows))) != 1 or any(isinstance(row, set | frozenset) for row in rows):
        if has_floats:
            raise InputError(f"{key} has floating-point topics. Make them integers or text.")
        return False
    values = {value for row in rows for value in row}
    if not has_floats and not (values and values <= {0, 1}):
        return False
    if has_floats or any(len(set(row)) < len(row) for row in rows):
        return True
    raise InputError(
        f"{key} could be an indicator matrix or lists of the topics 0 and 1. "
        "Pass a NumPy array for the first, or sets for the second."
    )


def _cells(matrix: Any) -> Iterator[tuple[range, Any, Any, Any]]:
    """Batches of articles, with the row, column and value of each of their stored cells."""
    articles, width = matrix.shape
    is_dense = isinstance(matrix, np.ndarray)
    step = max(1, _BATCH_CELLS // max(1, width if is_dense else matrix.nnz // articles))
    for start in range(0, articles, step):
        span, block = range(start, min(start + step, articles)), matrix[start : start + step]
        if is_dense:
            rows, columns = np.divmod(np.arange(block.size), width)
            yield span, rows + start, columns, block.ravel()
        else:
            block = block.tocoo(copy=True)
            block.sum_duplicates()
            yield span, block.row.astype(np.int64) + start, block.col, block.data


def _pairs(matrix: Any, names: pl.Series, scored: bool) -> Iterator[pl.DataFrame]:
    """Every article gets a row without a topic, so that it stays in the population."""
    for span, rows, columns, values in _cells(matrix):
        kept = slice(None) if scored else values != 0
        pairs = {"article_id": rows[kept], "topic": names.gather(columns[kept])}
        table = pl.DataFrame(pairs | ({"score": values} if scored else {}))
        everyone = pl.DataFrame({"article_id": span})
        yield pl.concat([table, everyone], how="diagonal").sort("article_id")
