"""Where an input is, and what its columns are called."""

from datetime import date
from textwrap import shorten
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, field_validator, model_validator

from tagscore.configs.section import Location, Name, Precision, Section, VariableName

# A sheet's own columns, and what stands between its topics.
SHEET_WEIGHT, SHEET_TOPICS, SHEET_DONE, SHEET_SEPARATOR = "weight", "topics", "done", "|"
UNDECIDED = "???"  # what `tagscore init` writes where it cannot tell
ORIGINS = ({"path"}, {"catalog", "table"}, {"sql", "url_env"})  # the keys that go together


def _as_texts(given: Any) -> Any:
    """One value or several, as a file's cells read. Nothing stands for an empty cell."""
    texts = []
    for value in given if isinstance(given, list | tuple) else [given]:
        if isinstance(value, bool | date):
            value = str(value).lower()
        texts.append("" if value is None else value)
    return texts


def _as_marks(given: Any) -> Any:
    """One text or several. YAML reads NULL as nothing, which so stands for its spellings."""
    given = given if isinstance(given, list | tuple) else [given]
    return [
        text for each in given for text in (["NULL", "Null", "null"] if each is None else [each])
    ]


def _as_character(given: Any) -> Any:
    """Without double quotes, YAML leaves \\t as it is."""
    return "\t" if given == "\\t" else given


# By column: the values that a row may have there.
Conditions = dict[Name, Annotated[list[str], BeforeValidator(_as_texts), Field(min_length=1)]]


class Origin(Section):
    """Where rows come from: files, a table of an Iceberg catalog, or a query of PostgreSQL."""

    path: Location | None = None
    catalog: Annotated[str, Field(pattern=r"^[\w .-]+$")] | None = None
    table: Name | None = None
    sql: Name | None = None
    url_env: VariableName | None = None

    @model_validator(mode="after")
    def _have_one_origin(self) -> Self:
        if self.needs_an_origin and self.origin.keys() not in ORIGINS:
            has = f"has {' and '.join(self.origin)}, but " if self.origin else ""
            raise ValueError(
                f"{has}needs either `path`, or `catalog` with `table`, or `sql` with `url_env`"
            )
        return self

    @property
    def needs_an_origin(self) -> bool:
        return True

    @property
    def place(self) -> str:
        """For messages."""
        if self.sql:
            return f'the query "{shorten(self.sql, 60, placeholder=" ...")}"'
        return self.path or f"the table {self.table}"

    @property
    def origin(self) -> dict[str, str]:
        """Those of the keys above that are set."""
        return {key: value for key in Origin.model_fields if (value := getattr(self, key))}


class Input(Origin):
    article: Name = "article_id"
    marker: Name | None = None
    where: Conditions = Field(default_factory=dict)
    header: Annotated[list[Name], Field(min_length=1)] | None = None
    quoted: bool = True
    delimiter: (
        Annotated[str, BeforeValidator(_as_character), Field(pattern=r'^[^"\r\n]$')] | None
    ) = None
    numbered_rows: bool = False

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_path(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Input) else {"path": given}

    @model_validator(mode="after")
    def _have_files_if_needed(self) -> Self:
        for key in ("marker", "numbered_rows"):
            if getattr(self, key) and not self.path:
                raise ValueError(f"{key} is for files, so it needs `path`. Remove it")
        return self

    @field_validator("*", mode="before")
    @classmethod
    def _be_decided(cls, given: Any) -> Any:
        if given == UNDECIDED:
            raise ValueError(
                f"is still {UNDECIDED}. The comment beside it says what to choose from"
            )
        return given

    @property
    def columns(self) -> dict[str, str]:
        """The columns that it is read by, each with the key that names it."""
        return dict.fromkeys(self.where, "where") | {self.article: "article"}


class Articles(Input):
    weight: Name | None = None
    cluster: Name | None = None


class Pairs(Input):
    topic: Name = "topic"
    separator: Name | None = None
    layout: Literal["long", "wide", "list_text"] = "long"
    score_separator: Name | None = None
    positive_if: Conditions = Field(default_factory=dict)
    ignore: list[Name] = Field(default_factory=list)
    match: Literal["code", "name"] = "code"
    no_topic: Annotated[list[Name], BeforeValidator(_as_marks)] = Field(default_factory=list)

    @model_validator(mode="after")
    def _fit_the_layout(self) -> Self:
        if self.ignore and self.layout != "wide":
            raise ValueError("ignore is for layout: wide. Other layouts read only what is named")
        if self.no_topic and self.layout == "wide":
            raise ValueError("no_topic does not go with layout: wide. List that column in ignore")
        if self.score_separator and self.layout == "wide":
            raise ValueError("score_separator does not go with layout: wide. Remove one")
        if self.score_separator and self.score_separator == self.separator:
            raise ValueError(
                "separator and score_separator are the same, so topics cannot be told from "
                'scores. Export them with two characters, as in "sport:0.9 tennis:0.4"'
            )
        return self

    @property
    def columns(self) -> dict[str, str]:
        topic = {} if self.layout == "wide" else {self.topic: "topic"}
        return dict.fromkeys(self.positive_if, "positive_if") | super().columns | topic


class Truth(Pairs):
    unlisted: Literal["negative", "unknown"] | None = None
    rater: Name | None = None

    @property
    def columns(self) -> dict[str, str]:
        return ({self.rater: "rater"} if self.rater else {}) | super().columns


class Sheets(Truth):
    """The truth of a config with `audits`, in the columns that `tagscore audit` writes."""

    topic: Name = SHEET_TOPICS
    separator: Name | None = SHEET_SEPARATOR

    @property
    def columns(self) -> dict[str, str]:
        return super().columns | {name: name for name in (SHEET_WEIGHT, SHEET_DONE)}


class Predictions(Pairs):
    score: Name | None = None
    threshold: float | None = None
    thresholds: Location | None = None
    top_k: PositiveInt | None = None
    since: date | None = None
    until: date | None = None
    min_precision: Precision | None = None
    ranked: bool = False
    rank: Name | None = None
    skip_unusable: bool = False

    @model_validator(mode="after")
    def _have_texts_to_skip(self) -> Self:
        if self.skip_unusable and self.layout != "list_text":
            raise ValueError("skip_unusable is for layout: list_text. Set that, or remove it")
        return self

    @model_validator(mode="after")
    def _have_an_order_or_scores(self) -> Self:
        if not self.has_only_an_order:
            return self
        key = "rank" if self.rank else "ranked"
        if self.layout == "wide":
            raise ValueError(f"{key} does not go with layout: wide. Remove one")
        for other in ("score", "score_separator", "threshold", "thresholds"):
            if getattr(self, other) is not None:
                raise ValueError(f"{key} is for a model without scores. Remove it, or {other}")
        if self.rank and self.ranked:
            raise ValueError("rank and ranked both say what the order is. Keep one")
        return self

    @model_validator(mode="after")
    def _have_operating_points(self) -> Self:
        if self.min_precision and not self.thresholds:
            raise ValueError("min_precision needs `thresholds`: a run's operating_points.parquet")
        if self.min_precision and self.threshold is not None:
            raise ValueError(
                "with min_precision, a topic without a safe threshold is never predicted. "
                "Remove `threshold`"
            )
        return self

    @model_validator(mode="after")
    def _start_before_the_end(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"since, {self.since}, is after until, {self.until}. Correct one")
        return self

    @model_validator(mode="after")
    def _have_scores_in_one_place(self) -> Self:
        if self.score and self.score_separator:
            raise ValueError("score and score_separator both say where scores are. Keep one")
        return self

    @property
    def score_column(self) -> str:
        """Unless a key names it, it may be absent. Places are read as scores, and turned round."""
        return self.rank or self.score or "score"

    @property
    def has_only_an_order(self) -> bool:
        return self.ranked or self.rank is not None

    @property
    def has_period(self) -> bool:
        return bool(self.since or self.until)

    @property
    def needs_scores(self) -> bool:
        return self.threshold is not None or bool(self.thresholds or self.top_k)


class Topics(Origin):
    """The vocabulary: a list in the config, or a table."""

    listed: Annotated[list[Name], Field(min_length=1)] | None = None
    topic: Name = "topic"
    since: Name | None = None  # the columns with each topic's first and last day
    until: Name | None = None
    groups: list[Name] = Field(default_factory=list)  # columns

    @model_validator(mode="before")
    @classmethod
    def _accept_a_list_or_path(cls, given: Any) -> Any:
        if isinstance(given, list | tuple | range):
            return {"listed": list(given)}
        return given if isinstance(given, dict | Topics) else {"path": given}

    @model_validator(mode="after")
    def _be_a_list_or_a_table(self) -> Self:
        if self.listed and self.origin:
            raise ValueError("should be a list of topics or the path of a table")
        if (self.has_lifespans or self.groups) and self.listed:
            raise ValueError("since, until and groups name columns, so they need a table's path")
        return self

    @property
    def needs_an_origin(self) -> bool:
        return not self.listed

    @property
    def has_lifespans(self) -> bool:
        return bool(self.since or self.until)
