"""The flags and arguments that several commands share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

Format = Literal["text", "markdown", "json"]
NoPrefect = Annotated[bool, Option("--no-prefect", help="Run the same steps without Prefect.")]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Show every step, and any log of Prefect's.")
]


def path_option(help: str, metavar: str = "PATH") -> Any:
    return Option(metavar=metavar, help=help, show_default=False)


def date_option(help: str) -> Any:
    return Option(formats=["%Y-%m-%d"], metavar="DATE", help=help)


ConfigFile = Annotated[Path, Argument(help="A YAML config.")]
AsOf = Annotated[datetime | None, date_option("The run's date; by default today.")]
Since = Annotated[datetime | None, date_option("The first day of articles to take.")]
Until = Annotated[datetime | None, date_option("The last day of articles to take.")]

# A list notices when a flag is repeated.
Paths = list[str] | None
Truth = Annotated[
    Paths, path_option("Ground truth, as (article_id, topic) pairs: a file, folder or glob.")
]
Predictions = Annotated[
    Paths,
    path_option("A model's pairs, with or without a score. Repeat it for more.", "[NAME=]PATH"),
]
Topics = Annotated[Paths, path_option("The vocabulary: every label.")]
Articles = Annotated[Paths, path_option("The articles, and columns to slice by.")]
