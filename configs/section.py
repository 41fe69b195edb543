"""The base of every part of the config, and the value types that they share."""

import os
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from tagscore.configs.errors import nearest, suggest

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
    """An absolute path or an s3:// URL. The validation context is the config file's folder."""
    if not isinstance(given, str | os.PathLike) or not str(given):
        raise ValueError("should be a path")
    path = str(given)
    if "://" not in path:
        return os.path.abspath(os.path.join(info.context or "", os.path.expanduser(path)))
    if not re.fullmatch(r"s3://[\w.-]+(/.*)?", path):
        raise ValueError(
            "should be a local path or s3://bucket/key; credentials go in the AWS environment"
        )
    if "//" in path.removeprefix("s3://").rstrip("/"):
        raise ValueError("has // in its key, which cannot be read. Use single slashes")
    return path.rstrip("/")


Location = Annotated[str, BeforeValidator(_locate)]
Name = Annotated[str, Field(min_length=1)]
Precision = Annotated[float, Field(gt=0, le=1)]
