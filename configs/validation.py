"""Finds all faults of a config, though one may hide the next.

Each fault is noted and then put out of the way, until what is left is valid.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from tagscore.configs.model import Config
from tagscore.configs.references import broken_references
from tagscore.configs.section import UNKNOWN_KEY

Place = tuple[str | int, ...]  # the keys and positions that lead to a setting

_MOST_FAULTS = 50

# These take the place of a section that is beyond repair, since other keys may refer to it.
_STAND_INS = {
    **dict.fromkeys(["truth", "audits", "articles", "topics", "predictions"], "-"),
    "dates": {},
    "gates": {"finding": "missing_partition"},
}


class Validated(NamedTuple):
    config: Config | None  # with faults, it is only good for finding more of them
    faults: list[str]
    left_out: list[str]  # the places of the settings that it lacks, like "truth.layout"


def validate(settings: dict[str, Any], folder: Path | None) -> Validated:
    """Relative paths start at the folder."""
    faults: list[str] = []
    left_out: list[Place] = []
    for _ in range(_MOST_FAULTS):
        try:
            config = Config.model_validate(settings, context=folder)
        except ValidationError as error:
            fault = error.errors()[0]
        else:
            return Validated(
                config, [*faults, *broken_references(config)], [*map(_dotted, left_out)]
            )

        place = fault["loc"]
        is_our_doing = fault["type"] != UNKNOWN_KEY and any(
            other[: len(place)] == place for other in left_out
        )
        if not is_our_doing:
            faults.append(explain(fault))
        meant = None
        if fault["type"] == UNKNOWN_KEY:
            place, meant = (*place, fault["ctx"]["key"]), fault["ctx"]["meant"]
        if meant is None:
            left_out.append(place)
        if not (place and _has(settings, place[0])):
            break
        settings = _mend(settings, place, meant)
    return Validated(None, faults, [])


def _mend(section: Any, place: Place, meant: str | None, depth: int = 0) -> Any:
    """A copy in which the setting at that place has the key that was meant, or else is gone."""
    section = dict(section) if isinstance(section, dict) else list(section)
    step, inner = place[depth], place[depth + 1 : depth + 2]
    if inner and _has(section[step], inner[0]):
        section[step] = _mend(section[step], place, meant, depth + 1)
    elif meant:
        section.setdefault(meant, section.pop(step))
    elif step == "truth" and "audits" in section:
        del section[step]
    elif place[0] in _STAND_INS and depth == (1 if place[0] in ("predictions", "gates") else 0):
        section[step] = _STAND_INS[str(place[0])]
    else:
        del section[step]
    return section


def _has(section: Any, step: str | int) -> bool:
    if isinstance(section, dict):
        return step in section
    return isinstance(section, list | tuple) and isinstance(step, int)


def explain(fault: Any) -> str:
    """One of pydantic's faults in words."""
    place = _dotted(fault["loc"])
    if fault["type"] == "missing":
        return f"{place} is missing. Set it in the config."
    message: str = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    given = fault["input"]
    if (
        fault["type"] != "value_error"
        and isinstance(given, str | int | float)
        and not re.search("://|password", str(given))  # a secret, in the wrong key
    ):
        message += f', not "{given}"'
    return f"{place}: {message}" if place else message


def _dotted(place: Place) -> str:
    return ".".join(str(step + 1 if isinstance(step, int) else step) for step in place)
