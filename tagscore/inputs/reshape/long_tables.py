"""Any layout of a cell of topics, brought to one row per (article, topic).

The steps always come in this order: lists become rows, objects give up their topic and score,
joined topics are split, and then scores are split off. A model's order becomes scores that fall.
"""

import numpy as np
import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.inputs import Pairs, Predictions, Truth
from tagscore.inputs.columns import did_you_mean, find_column, require_columns
from tagscore.inputs.discover.files import Partition
from tagscore.inputs.formats.nested_texts import (
    KEY,
    LABELS,
    VALUE,
)
from tagscore.inputs.reshape.conditions import Matches, meet
from tagscore.inputs.reshape.raters import ALL_RATERS, rater_column_of
from tagscore.inputs.rows import IS_REJECTED, RATER
from tagscore.inputs.values import UserColumn, first_match, unnamed
from tagscore.runtime.series import row_numbers, stack

INDICATORS = ["0", "1", "0.0", "1.0", "false", "true", "False", "True"]

# How maps, and the tuples of Spark, Polars, NumPy and others, name a pair's two fields.
_PAIR_FIELDS = [[KEY, VALUE], ["_1", "_2"], ["field_0", "field_1"], ["f0", "f1"], ["0", "1"]]

_JOINED = 1.2  # topics in a cell. With fewer, it may be a row per pair of which some are joined
_LIST_AS_TEXT = r"""^(```|\[\]$|[\[{(]\s*['"{]|\[\s*[\[(]['"])"""

topic, score = pl.col("topic"), pl.col("score")


def with_partition(batch: pl.DataFrame, partition: Partition) -> pl.DataFrame:
    """The batch with a column for each partition key that is not a column already."""
    keys = {key: value for key, value in partition.items() if key not in batch.columns}
    return batch.hstack(
        [pl.Series(key, [value] * batch.height, pl.String) for key, value in keys.items()]
    )


def object_fields(column: pl.Series) -> list[str]:
    """The keys of a column of objects, or of lists of objects."""
    kind = getattr(column.dtype, "inner", column.dtype)
    return [field.name for field in kind.fields] if isinstance(kind, pl.Struct) else []


def label_among(fields: list[str], file: str) -> str | None:
    """The field that makes an object one topic."""
    return next(filter(None, (find_column(label, fields, file) for label in LABELS)), None)


class Reshaping:
    """Of one batch. Each step takes the rows so far, with article_id, topic and perhaps score."""

    def __init__(self, batch: pl.DataFrame, spec: Pairs, file: str, key: str) -> None:
        self._batch, self._spec, self._file, self._key = batch, spec, file, key
        self._found = require_columns(spec.columns, batch.columns, file, key)
        self._topic_name = self._found[spec.topic]
        self._score_name = self._find_score(batch.columns)
        self._rater_name = rater_column_of(batch, spec, file)
        self.ids = UserColumn(batch.get_column(self._found[spec.article]), file).as_name()
        self._is_ranked = isinstance(spec, Predictions) and spec.ranked
        self.fields: list[str] = []  # of the objects that were each one topic
        self.filled_lists = 0  # of topics, each of which is a whole answer

    def pairs(self, matches: Matches) -> pl.DataFrame:
        """With article_id and topic, and perhaps score, is_rejected and rater.

        An empty list or cell is a null topic.
        """
        cells = self._cells()
        rows = self._explode(cells)
        conditions = {
            name: rows[f"condition {place}"].alias(self._found[name])
            for place, name in enumerate(self._spec.positive_if)
        }
        is_positive = meet(conditions, self._spec.positive_if, self._file, "positive_if", matches)
        rows = self._open_objects(rows.select(pl.exclude("^condition .*$")))
        rows = rows.with_columns(topic=self._column(rows, "topic").as_name())
        if rows.height > self._batch.height:
            self._refuse_indicators(rows)
        if self._spec.positive_if:
            rows = self._reject(rows, is_positive, list(conditions.values()))
        rows = self._without_no_topic(self._split_topics(self._without_no_topic(rows)))
        if self._spec.layout != "list_text":
            self._refuse_lists_as_text(rows)
        rows = self._without_no_topic(self._split_scores(rows))
        has_lists = cells.schema["topic"] == pl.List or rows.height > _JOINED * cells.height
        if has_lists or self._is_ranked:
            self.filled_lists = rows.drop_nulls("topic")["cell"].n_unique()
        if self._is_ranked:
            return self._score_by_place(rows)
        return self._with_all_raters(self._read_scores(rows.drop("cell")))

    def _cells(self) -> pl.DataFrame:
        """The batch's columns in use, under our names."""
        topics = unnamed(self._batch.get_column(self._topic_name))
        columns = {"article_id": self.ids, "topic": self._as_list_of_pairs(topics, self.ids)}
        columns["cell"] = row_numbers(self._batch.height)
        if self._score_name:
            columns["score"] = self._batch.get_column(self._score_name)
        if self._rater_name:
            columns[RATER] = self._batch.get_column(self._rater_name)
        for place, name in enumerate(self._spec.positive_if):
            columns[f"condition {place}"] = self._batch.get_column(self._found[name])
        return pl.DataFrame(columns)

    def _as_list_of_pairs(self, topics: pl.Series, ids: pl.Series) -> pl.Series:
        """For an object with a score per topic, and for lists of two-item lists."""
        fields = object_fields(topics)
        if topics.dtype == pl.Struct and not label_among(fields, self._file):
            scores = [
                UserColumn(column.alias(f"{self._topic_name}.{column.name}"), self._file, ids)
                for column in topics.struct.unnest()
            ]
            return _entries(fields, [column.as_number() for column in scores])
        if topics.dtype == pl.List and getattr(topics.dtype, "inner", None) == pl.List:
            UserColumn(topics.alias(self._topic_name), self._file, ids).refuse(
                topics.list.eval(pl.element().list.len() != 2).list.any(),
                "which has an inner list that is no (topic, score) pair.",
            )
            return topics.list.eval(pl.element().list.to_struct(fields=[KEY, VALUE]))
        return topics

    def _explode(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Lists beside that of the topics go along with it, item by item."""
        if not any(kind == pl.List for kind in rows.dtypes):
            return rows
        if rows.schema["topic"] != pl.List:
            rows = rows.with_columns(
                pl.when(topic.is_not_null()).then(pl.concat_list(topic)).alias("topic")
            )
        lengths = rows["topic"].list.len().fill_null(0)
        lists = [name for name, kind in rows.schema.items() if kind == pl.List]
        for name in lists:
            self._column(rows, "topic").refuse(
                rows[name].list.len().fill_null(0) != lengths,
                "but the list of its scores or verdicts is not as long.",
            )
        if "." in self._topic_name or object_fields(rows["topic"]):
            self._refuse_unnamed_items(rows)
        return rows.explode(lists, empty_as_null=True, keep_nulls=True)

    def _refuse_unnamed_items(self, rows: pl.DataFrame) -> None:
        """An object without its topic would else be passed over."""
        item, lacking = pl.element(), self._topic_name.rpartition(".")[2]
        if fields := object_fields(rows["topic"]):
            lacking = self._topic_field(fields)
            item = item.struct[fields.index(lacking)]
        faulty = rows.filter(topic.list.eval(item.is_null()).list.any())
        if faulty.height:
            others = set(self._batch.columns) - {self._topic_name}
            raise InputError(
                f'{self._file}: an item in "{self._topic_name}" of the article '
                f'"{faulty["article_id"][0]}" has no "{lacking}". '
                f"{did_you_mean(self._topic_name, others)}Add it, or correct {self._key}.topic."
            )

    def _open_objects(self, rows: pl.DataFrame) -> pl.DataFrame:
        fields = object_fields(rows["topic"])
        if not fields:
            return rows
        if self._is_ranked and fields in _PAIR_FIELDS:
            raise InputError(
                f'{self._file}: the topics in "{self._topic_name}" come with scores or flags, '
                f"which {self._key}.ranked would ignore. Remove it."
            )
        self.fields = [] if fields in _PAIR_FIELDS else fields
        parts = dict(zip(fields, rows["topic"].struct.unnest(), strict=True))
        inner_score = fields[1] if fields in _PAIR_FIELDS else self._find_score(fields)
        if inner_score:
            self._score_name = self._topic_name
            rows = rows.with_columns(score=unnamed(parts[inner_score]))
        return rows.with_columns(topic=unnamed(parts[self._topic_field(fields)]))

    def _topic_field(self, fields: list[str]) -> str:
        if fields in _PAIR_FIELDS:
            return fields[0]
        if label := label_among(fields, self._file):
            return label
        raise InputError(
            f'{self._file}: the objects in "{self._topic_name}" have no "label" or "topic" (they '
            f"have {some(fields, 12)}). Name the right one, as in {self._key}.topic: "
            f"{self._topic_name}.{fields[0]}"
        )

    def _reject(
        self, rows: pl.DataFrame, is_positive: pl.Expr, answers: list[pl.Series]
    ) -> pl.DataFrame:
        """Only truth keeps the topic of a row that says no. An empty answer says nothing."""
        if not isinstance(self._spec, Truth):
            return rows.with_columns(pl.when(is_positive).then(pl.exclude("article_id")))
        is_answered = pl.any_horizontal(
            UserColumn(answer, self._file).as_condition() != "" for answer in answers
        )
        is_open = ~is_positive & ~is_answered & topic.is_not_null()
        return rows.with_columns(
            pl.when(~is_open).then(pl.selectors.by_name("topic", RATER, require_all=False)),
            (~is_positive).alias(IS_REJECTED),
        )

    def _with_all_raters(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Each rater of a list gets a row, since one who gave no topic is a vote against all."""
        if RATER in rows.columns:
            raters = UserColumn(rows[RATER].alias(str(self._rater_name)), self._file)
            rows = rows.with_columns(raters.as_rater().alias(RATER))
        if ALL_RATERS not in self._batch.columns:
            return rows
        listed = pl.DataFrame({"article_id": self.ids, RATER: self._batch.get_column(ALL_RATERS)})
        return pl.concat([rows, listed.explode(RATER)], how="diagonal")

    def _without_no_topic(self, rows: pl.DataFrame) -> pl.DataFrame:
        if not self._spec.no_topic:
            return rows
        return rows.with_columns(
            pl.when(~topic.str.strip_chars().is_in(self._spec.no_topic)).then(topic)
        )

    def _score_by_place(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A topic that a list repeats keeps its first place."""
        has_lists = self._spec.separator or self._batch.schema[self._topic_name].is_nested()
        if not has_lists and rows.drop_nulls("topic")["article_id"].is_duplicated().any():
            raise InputError(
                f"{self._file} has a row for each pair, and {self._key}.ranked is for lists. Name "
                f"the column with each pair's place, as {self._key}.rank."
            )
        rows = rows.unique(["cell", "article_id", "topic"], keep="first", maintain_order=True)
        place = topic.cum_count().over("cell").cast(pl.Float64)
        return rows.select("article_id", "topic", score=-place)

    def _split_topics(self, rows: pl.DataFrame) -> pl.DataFrame:
        if not self._spec.separator:
            return rows
        rows = rows.with_columns(topic.str.split(self._spec.separator))
        rows = rows.explode("topic", empty_as_null=True, keep_nulls=True)
        return rows.with_columns(topic.str.strip_chars().replace("", None))

    def _split_scores(self, rows: pl.DataFrame) -> pl.DataFrame:
        separator = self._spec.score_separator
        if not separator:
            return rows
        pattern = rf"(?s)^(?<topic>.*){pl.escape_regex(separator)}(?<score>.*)$"
        parts = rows["topic"].str.extract_groups(pattern).struct.unnest()
        parts = parts.select(pl.all().str.strip_chars().replace("", None))
        self._column(rows, "topic").refuse(
            _has_a_tag(rows) & (parts["topic"].is_null() | parts["score"].is_null()),
            f'which is no topic with its score after "{separator}". Correct it, or '
            f"{self._key}.score_separator.",
        )
        self._score_name = self._topic_name
        return rows.with_columns(parts)

    def _read_scores(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Where truth comes with numbers, 1 says that a topic is true, and 0 that it is not."""
        if not self._score_name:
            return rows
        if IS_REJECTED in rows.columns:
            rows = rows.with_columns(pl.when(~pl.col(IS_REJECTED)).then(score))
        scores = self._column(rows, "score")
        rows = rows.with_columns(score=scores.as_number())
        if isinstance(self._spec, Predictions) and self._spec.rank:
            has_no_place = rows["topic"].is_not_null() & rows["score"].is_null()
            self._column(rows, "topic").refuse(
                has_no_place, f'but no "{self._score_name}". Add it.'
            )
            return rows.with_columns(-score)
        if isinstance(self._spec, Predictions):
            return rows
        if IS_REJECTED not in rows.columns:
            rows = rows.with_columns(pl.lit(False).alias(IS_REJECTED))
        scores.refuse(
            _has_a_tag(rows) & ~rows["score"].cast(pl.Float64).is_in([0.0, 1.0]).fill_null(False),
            "but in truth a topic comes with 1 or 0. Remove the scores, or make them those.",
        )
        if isinstance(self._spec, Truth):
            return rows.with_columns(pl.col(IS_REJECTED) | (score == 0)).drop("score")
        return rows.select("article_id", pl.when(score == 1).then(topic))

    def _refuse_indicators(self, rows: pl.DataFrame) -> None:
        pairs = rows.select("article_id", "topic").drop_nulls()
        if pairs["topic"].is_in(INDICATORS).all() and pairs.is_duplicated().any():
            raise InputError(
                f'{self._file}: the lists in "{self._topic_name}" hold only 0 and 1, like rows of '
                "an indicator matrix. List the topics themselves, or give each a column and set "
                "`layout: wide`."
            )

    def _refuse_lists_as_text(self, rows: pl.DataFrame) -> None:
        if first_match(rows["topic"], _LIST_AS_TEXT):
            self._column(rows, "topic").refuse(
                _has_a_tag(rows) & rows["topic"].str.contains(_LIST_AS_TEXT),
                f"which is a list or object written as text. Set {self._key}.layout: list_text",
            )

    def _find_score(self, names: list[str]) -> str | None:
        if (
            not isinstance(self._spec, Predictions)
            or self._spec.score_separator
            or self._spec.ranked
        ):
            return None
        return find_column(self._spec.score_column, names, self._file)

    def _column(self, rows: pl.DataFrame, ours: str) -> UserColumn:
        """With the user's name again, since errors quote it."""
        name = self._topic_name if ours == "topic" else str(self._score_name)
        return UserColumn(rows[ours].alias(name), self._file, rows["article_id"])


def _has_a_tag(rows: pl.DataFrame) -> pl.Series:
    """A row that says no may hold anything, such as a place where `positive_if` picks topics."""
    has_topic = rows["topic"].is_not_null()
    return has_topic & ~rows[IS_REJECTED] if IS_REJECTED in rows.columns else has_topic


def _entries(keys: list[str], columns: list[pl.Series]) -> pl.Series:
    """For each row, a list of each key with its value in that column, unless that is null."""
    height = len(columns[0])
    if len({column.dtype for column in columns}) > 1:
        columns = [column.cast(pl.Float64) for column in columns]
    row, place = np.divmod(np.arange(height * len(keys)), len(keys))
    entries = {
        KEY: pl.Series(keys).gather(place),
        VALUE: stack(columns).gather(place * height + row),
    }
    lists = pl.DataFrame(entries).to_struct().reshape((height, len(keys))).arr.to_list()
    return lists.list.filter(pl.element().struct.field(VALUE).is_not_null())
