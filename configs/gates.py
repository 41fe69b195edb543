"""One entry of `gates`, and the checks that need nothing else of the config."""

from datetime import date
from typing import Self

from pydantic import NonNegativeFloat, NonNegativeInt, model_validator

from tagscore.configs.section import Name, Section

_BOUNDS = ("min", "max", "max_drop", "min_gain")
_BESIDE_A_FINDING = ("finding", "model", "require_history", "skip_failed")


class Gate(Section):
    metric: Name | None = None
    min: float | None = None
    max: float | None = None
    max_drop: NonNegativeFloat | None = None
    against: Name = "previous"
    model: Name | None = None
    topic: Name | None = None
    slice: Name = "all"
    slice_value: str | None = None
    min_articles: NonNegativeInt = 0
    min_gain: float | None = None
    skip_failed: bool = True
    history_since: date | None = None
    require_history: bool = False
    finding: Name | None = None

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        given = self.model_dump(exclude_defaults=True)
        if self.finding:
            if others := [key for key in given if key not in _BESIDE_A_FINDING]:
                raise ValueError(f"{others[0]} does not go with finding. Give it its own gate")
            return self
        if self.metric is None:
            raise ValueError("needs a metric or a finding")
        if not any(key in given for key in _BOUNDS):
            raise ValueError("needs a bound: min, max, max_drop or min_gain")
        if "against" in given and not self.is_relative:
            raise ValueError("against needs max_drop or min_gain")
        return self

    @property
    def is_relative(self) -> bool:
        """Whether it has a bound that goes by `against`."""
        return self.max_drop is not None or self.min_gain is not None

    @property
    def is_absolute(self) -> bool:
        """Whether it has a bound that does not. A gate may have both kinds."""
        return self.min is not None or self.max is not None

    @property
    def earlier_runs(self) -> int:
        """How many earlier dates `against` stands for. See `Config.rival` for a model's name."""
        if self.max_drop is None:
            return 0
        kind, _, count = self.against.rpartition("_")
        if kind == "median_of" and count.isdecimal():
            return int(count)
        return int(self.against == "previous")
