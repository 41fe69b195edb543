"""What a user asks of the reference taggers, and what they get back."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Self

import yaml
from pydantic import PositiveInt, ValidationError

from tagscore.configs.errors import InputError, suggest
from tagscore.configs.section import Location, Section
from tagscore.configs.validation import explain
from tagscore.outputs.summary.parts import Grid

_SAMPLE = 20_000


class Request(Section):
    train_features: Location
    train_truth: Location
    features: Location
    output: Location
    methods: list[str]
    sample: PositiveInt

    @classmethod
    def of(cls, methods: Sequence[str] | None, sample: int | None, **paths: Any) -> Self:
        """A checked request. Without `methods`, it is for all of them."""
        if not find_spec("sklearn"):
            raise InputError("baselines needs scikit-learn. Install tagscore's extra `baselines`.")
        from tagscore.baselines.methods import METHODS

        names = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods or METHODS))
        for name in names:
            if name not in METHODS:
                raise InputError(f'There is no method "{name}". {suggest(name, METHODS)}')
        try:
            return cls(methods=names, sample=_SAMPLE if sample is None else sample, **paths)
        except ValidationError as error:
            raise InputError("\n".join(map(explain, error.errors()))) from None


@dataclass(frozen=True)
class Trained:
    folders: dict[str, str]  # by method
    facts: str
    traits: Grid

    @property
    def config_lines(self) -> str:
        return yaml.safe_dump({"predictions": self.folders}, allow_unicode=True, width=10_000)
