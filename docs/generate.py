"""`make docs`: rewrites the end of two pages from the declarations of metrics and tables."""

from pathlib import Path

from tagscore.metrics import ranking, sets
from tagscore.outputs.summary import DIRECTIONS
from tagscore.results.table import TABLES

MARK = "<!-- `make docs` writes what follows. -->\n"
_TYPES = {"String": "text", "Int64": "integer", "Float64": "float", "Datetime": "timestamp"}


def _metrics() -> str:
    lines = ["| metric | better | meaning |", "| --- | --- | --- |"]
    for it in [*sets.METRICS, *ranking.at_k(3), *ranking.METRICS]:
        lines.append(f"| `{it.name}` | {DIRECTIONS[it.higher_is_better]} | {it.description} |")
    return "\n".join(lines)


def _tables() -> str:
    blocks = []
    for name, table in TABLES.items():
        per = ", ".join(f"`{it}`" for it in table.key)
        lines = [f"### `{name}`\n\nOne row per {per}.\n", "| column | type | meaning |"]
        lines.append("| --- | --- | --- |")
        for column, (kind, meaning) in (table.own_key | table.others).items():
            word = type(kind).__name__
            lines.append(f"| `{column}` | {_TYPES.get(word, word.lower())} | {meaning} |")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def pages() -> dict[Path, str]:
    folder = Path(__file__).parent
    ends = {folder / "metrics.md": _metrics(), folder / "tables.md": _tables()}
    return {it: f"{it.read_text().partition(MARK)[0]}{MARK}\n{end}\n" for it, end in ends.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text)
