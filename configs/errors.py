"""The failures that tagscore explains itself. Any other exception is a bug."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The config or the data is at fault. The message gives the place, cause and remedy."""


class NotReadyError(InputError):
    """An input has not arrived yet, so a later attempt may succeed."""


class RunError(RuntimeError):
    """Storage or a service failed."""


def suggest(given: str, allowed: Iterable[str]) -> str:
    """A sentence that offers the nearest allowed name, or else lists them."""
    names = list(allowed)
    if nearest := get_close_matches(given, names, n=1):
        return f'Did you mean "{nearest[0]}"?'
    return f"Use one of: {some(names, 20)}."


def some(names: Iterable[str], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    rest = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest
