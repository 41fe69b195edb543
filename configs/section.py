"""The base of every part of the config, and the value types that they share."""

import os
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from tagscore.configs.errors import InputError, nearest, suggest
from tagscore.object_stores import checked_url, is_remote

UNKNOWN_KEY = "unknown_key"  # a type of fault, which carries the `key` and the one `meant`


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
        serialize_by_alias=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                hint, meant = suggest(str(key), known), nearest(str(key), known)
                facts = {"hint": hint, "key": key, "meant": meant}
                raise PydanticCustomError(UNKNOWN_KEY, 'unknown key "{key}". {hint}', facts)
        return given


def _locate(given: Any, info: ValidationInfo) -> str:
    """An absolute path or a store's URL. The validation context is the config file's folder."""
    if not isinstance(given, str | os.PathLike) or not str(given):
        raise ValueError("should be a path")
    return _absolute(str(given), info.context or "")


def locate(argument: str, path: str) -> str:
    """Like a `Location`, for the argument of a command that has that name."""
    try:
        return _absolute(path, "")
    except ValueError as error:
        raise InputError(f"{argument}: {error}.") from None


def _absolute(path: str, folder: str | os.PathLike[str]) -> str:
    if is_remote(path):
        return checked_url(path)
    return os.path.abspath(os.path.join(folder, os.path.expanduser(path)))


Location = Annotated[str, BeforeValidator(_locate)]
Name = Annotated[str, Field(min_length=1)]
Precision = Annotated[float, Field(gt=0, le=1)]
VariableName = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]  # in the environment
