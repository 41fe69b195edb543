"""Numbers in sentences."""


def number(value: float | None) -> str:
    """Three digits that matter: 0.835, 0.00371, 12.4, 1,204."""
    if value is None:
        return "n/a"
    if abs(value) >= 1000 or value == int(value):
        return f"{value:,.0f}"
    return f"{value:.3f}" if 0.1 <= abs(value) <= 1 else f"{value:#.3g}".rstrip(".")


def signed(value: float) -> str:
    return ("+" if value > 0 else "") + number(value)


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
