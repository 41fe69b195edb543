"""`make docs`: rewrites the end of three pages from the declarations in the code."""

from pathlib import Path

from tagscore.configs.load import load_config
from tagscore.metrics.catalog import catalog
from tagscore.outputs.summary.grids import DIRECTIONS
from tagscore.results.catalog import TABLES
from tagscore.results.checks.kinds import KINDS, About, Kind

MARK = "<!-- `make docs` writes what follows. -->\n"
_TYPES = {"String": "text", "Int64": "integer", "Float64": "float", "Datetime": "timestamp"}


def _metrics() -> str:
    lines = ["| metric | better | meaning |", "| --- | --- | --- |"]
    config = load_config(truth="-", ranking={"k": [3], "propensity": {"truth": "-"}})
    for metric in catalog(config):
        better = DIRECTIONS[metric.higher_is_better]
        lines.append(f"| `{metric.name}` | {better} | {metric.description} |")
    return "\n".join(lines)


def _findings() -> str:
    lines = ["| code | is | means |", "| --- | --- | --- |"]
    for kind in KINDS.values():
        meaning = kind.meaning.replace("|", "\\|")
        lines.append(f"| `{kind.code}` | {_what_it_is(kind)} | {meaning} |")
    return "\n".join(lines)


def _what_it_is(kind: Kind) -> str:
    if kind.doubt:
        return f"{kind.level}, or a doubt" + (" that understates" * kind.doubt.only_understates)
    return f"{kind.level}, and advice" if kind.about == About.ADVICE else kind.level


def _tables() -> str:
    blocks = []
    for name, table in TABLES.items():
        per = ", ".join(f"`{column}`" for column in ["run_id", *table.key])
        lines = [f"### `{name}`\n\nOne row per {per}.\n", "| column | type | meaning |"]
        lines.append("| --- | --- | --- |")
        for column, (kind, meaning) in (table.key | table.values).items():
            word = type(kind).__name__
            lines.append(f"| `{column}` | {_TYPES.get(word, word.lower())} | {meaning} |")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def pages() -> dict[Path, str]:
    folder = Path(__file__).parent
    ends = {
        folder / "metrics.md": _metrics(),
        folder / "findings.md": _findings(),
        folder / "tables.md": _tables(),
    }
    return {
        page: f"{page.read_text().partition(MARK)[0]}{MARK}\n{end}\n" for page, end in ends.items()
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text)
