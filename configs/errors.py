"""The failures that tagscore explains itself. Any other exception is a bug."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """The config or the data is at fault. The message gives the place, cause and remedy."""


class NotReadyError(InputError):
    """An input has not arrived yet, so a later attempt may succeed."""


class RunError(RuntimeError):
    """Storage or a service failed."""


class Faults:
    """Gathers input errors, so that the user learns of all of them at once."""

    def __init__(self, messages: Iterable[str] = ()) -> None:
        self._errors = [InputError(message) for message in messages]

    @contextmanager
    def noting(self) -> Iterator[None]:
        """An input error ends the block, and is kept."""
        try:
            yield
        except InputError as error:
            self._errors.append(error)

    def raise_any(self) -> None:
        if self._errors:
            may_pass = all(isinstance(error, NotReadyError) for error in self._errors)
            kind = NotReadyError if may_pass else InputError
            raise kind("\n".join(dict.fromkeys(map(str, self._errors))))


def nearest(given: str, allowed: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(given, list(allowed), n=1)), None)


def suggest(given: str, allowed: Iterable[str]) -> str:
    """A sentence that offers the nearest allowed name, or else lists them."""
    names = list(allowed)
    if name := nearest(given, names):
        return f'Did you mean "{name}"?'
    return f"Use one of: {some(names, 20)}."


def some(names: Iterable[str], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(map(as_name, names))
    rest = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest


def as_name(text: str) -> str:
    """In quotes, if a comma would else make two names of it in a list."""
    return f'"{text}"' if "," in text and '"' not in text else text
