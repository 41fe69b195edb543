"""Numbers, days and lists in sentences."""

from collections.abc import Sequence
from datetime import date

from tagscore.configs.errors import as_name


def number(value: float | None) -> str:
    """Three digits that matter: 0.835, 0.00371, 12.4, 1,204."""
    if value is None:
        return "n/a"
    if abs(value) >= 1000 or value == int(value):
        return f"{value:,.0f}"
    return f"{value:.3f}" if 0.1 <= abs(value) <= 1 else f"{value:#.3g}".rstrip(".")


def distinct_numbers(*values: float) -> list[str]:
    """Like `number`, with as many more digits as it takes for different values to look so."""
    wanted = len({f"{value:.12g}" for value in values})
    words = [number(value) for value in values]
    for digits in range(4, 13):
        if len(set(words)) == wanted:
            break
        words = [f"{value:,.{digits}g}" for value in values]
    return words


def signed(value: float) -> str:
    return ("+" if value > 0 else "") + number(value)


def percent(share: float) -> str:
    """86%, 4.2%, 0.031%."""
    return f"{share:.0%}" if share >= 0.1 else f"{share * 100:.2g}%"


def day_in_words(day: date) -> str:
    return f"{day.day} {day:%B}"


def in_a_sentence(title: str) -> str:
    """Without its capital, unless that belongs to a name or an abbreviation."""
    keeps_capital = title.startswith("Hamming") or not title[1].islower()
    return title if keeps_capital else title[0].lower() + title[1:]


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def listed_names(names: Sequence[str]) -> str:
    """Like `listed`, for users' names."""
    return listed([as_name(name) for name in names])


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
