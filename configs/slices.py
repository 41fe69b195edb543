"""An entry of `slices`: one column or a cross of several, each whole or cut into ranges."""

from contextlib import suppress
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    FiniteFloat,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from tagscore.configs.section import Name, Section


class SliceColumn(Section):
    column: Name
    by: Literal["day", "week", "month", "year"] | None = None
    bins: list[float] | list[date] | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_name(cls, given: Any) -> Any:
        return given if isinstance(given, dict | SliceColumn) else {"column": given}

    @field_validator("bins", mode="before")
    @classmethod
    def _be_rising_edges(cls, given: Any) -> Any:
        if given is None:
            return None
        for kind in (list[FiniteFloat], list[date]):
            with suppress(ValidationError):
                edges: Any = TypeAdapter(kind).validate_python(given)
                if 0 < len(edges) <= 100 and edges == sorted(set(edges)):
                    return edges
        raise ValueError("should be up to 100 rising numbers or dates, like [100, 400]")

    @model_validator(mode="after")
    def _be_cut_one_way(self) -> Self:
        if self.by and self.bins:
            raise ValueError("has both `by` and `bins`. Keep one")
        return self

    @property
    def name(self) -> str:
        return f"{self.column}:{self.by}" if self.by else self.column

    @property
    def key(self) -> str:
        """Unlike its name, this differs where two slices cut one column into different bins."""
        return " ".join([self.name, *map(str, self.bins or ())])

    @property
    def is_by_date(self) -> bool:
        return bool(self.by or (self.bins and isinstance(self.bins[0], date)))


Slice = Annotated[
    list[SliceColumn],
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
    Field(min_length=1),
]


def slice_name(columns: list[SliceColumn]) -> str:
    return "/".join(column.name for column in columns)
