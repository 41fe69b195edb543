"""Where an input is, and what its columns are called."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from tagscore.configs.section import Location, Name, Precision, Section


class Input(Section):
    path: Location
    article: Name = "article_id"
    marker: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_path(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Input) else {"path": given}


class Articles(Input):
    weight: Name | None = None


class Pairs(Input):
    topic: Name = "topic"
    separator: Name | None = None
    layout: Literal["long", "wide"] = "long"


class Predictions(Pairs):
    score: Name | None = None
    threshold: float | None = None
    thresholds: Location | None = None
    top_k: PositiveInt | None = None
    since: date | None = None
    until: date | None = None
    min_precision: Precision | None = None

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

    @property
    def has_period(self) -> bool:
        return bool(self.since or self.until)

    @property
    def needs_scores(self) -> bool:
        return self.threshold is not None or bool(self.thresholds or self.top_k)


class Topics(Section):
    """The vocabulary: a list in the config, or a table."""

    listed: Annotated[list[Name], Field(min_length=1)] | None = None
    path: Location | None = None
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
    def _have_one_origin(self) -> Self:
        if (self.listed is None) == (self.path is None):
            raise ValueError("should be a list of topics or the path of a table")
        if (self.has_lifespans or self.groups) and self.path is None:
            raise ValueError("since, until and groups name columns, so they need a table's path")
        return self

    @property
    def has_lifespans(self) -> bool:
        return bool(self.since or self.until)
