"""Inputs as the command line names them."""

import glob
import os
import re
from pathlib import PurePosixPath

from tagscore.configs.errors import InputError
from tagscore.inputs.discover.files import SUFFIX


def only_path(flag: str, given: list[str] | None) -> str | None:
    """A flag that is repeated would else lose all paths but its last."""
    if len(set(given or ())) > 1:
        raise InputError(
            f"{flag} is given several paths. Name one folder or glob that has them all."
        )
    return given[0] if given else None


def models_of(given: list[str] | None) -> str | dict[str, str] | None:
    """The setting `predictions`, from each PATH or NAME=PATH. One bare path needs no name."""
    if not given:
        return None
    if len(given) == 1 and _split(given[0]) is None:
        return given[0]
    models: dict[str, str] = {}
    for text in given:
        name, path = _split(text) or (_last_part(text), text)
        if name in models:
            raise InputError(
                f'--predictions names two models "{name}". Give each its own name, as in '
                f"--predictions new={path}"
            )
        models[name] = path
    return models


def _split(text: str) -> tuple[str, str] | None:
    """A path that exists is never split, and neither is one with a partition in it."""
    name, _, path = text.partition("=")
    if not (name and path) or "/" in name or os.path.lexists(text) or glob.glob(text):
        return None
    return name, path


def _last_part(path: str) -> str:
    """Without a suffix such as .csv.gz, and passing over any pattern."""
    parts = [part for part in PurePosixPath(path).parts if not glob.has_magic(part)] or [path]
    return re.sub(SUFFIX, "", parts[-1])
