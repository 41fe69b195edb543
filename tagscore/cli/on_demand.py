"""The commands that make one pass over the archive on demand, and publish no run."""

import json
import shlex
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tagscore.cli.options import AsOf, ConfigFile, Format, Paths, Since, Until, Verbose, path_option
from tagscore.cli.working import working

if TYPE_CHECKING:
    from tagscore.drilldown.one_pass import Inquiry
    from tagscore.editors.worklist import Worklist

NewFile = Annotated[str, path_option("A new CSV file. None is ever overwritten.", "FILE")]


def details(
    config: ConfigFile,
    to: Annotated[str, path_option("A new folder, or one with earlier details.", "FOLDER")],
    as_of: AsOf = None,
    since: Since = None,
    until: Until = None,
    verbose: Verbose = False,
) -> None:
    """Write every article and cell behind the numbers. `query` reads them."""
    from tagscore.drilldown.details import write_details
    from tagscore.outputs.terminal import say
    from tagscore.results.words import count

    with working(verbose):
        folder, articles = write_details(_inquiry(config, as_of, since, until), to)
    say(f"Wrote the details of {count(articles, 'judged article')} to {folder}.")
    say(f'Ask for articles, cells or flips: tagscore query {shlex.quote(to)} "from cells limit 10"')


def explain(
    config: ConfigFile,
    column: Annotated[
        Paths, path_option("A column of `articles` to search. Repeat it; by default all.", "NAME")
    ] = None,
    as_of: AsOf = None,
    since: Since = None,
    until: Until = None,
    format: Annotated[Format, Option(help="How to print what it finds.")] = "text",
    verbose: Verbose = False,
) -> None:
    """Find the kinds of article on which a model is weak, or loses."""
    from tagscore.drilldown.explain import explain_models
    from tagscore.drilldown.explanation import summary_of
    from tagscore.outputs.summary.formats import as_markdown
    from tagscore.outputs.terminal import Terminal, say, show_summary

    with working(verbose):
        found = explain_models(_inquiry(config, as_of, since, until), column or [])
    if format == "text":
        show_summary(summary_of(found), Terminal())
    elif format == "markdown":
        say(as_markdown(summary_of(found)))
    else:
        say(json.dumps(found.groups, default=str))
        for doubt in found.doubts:
            say(f"In doubt: {doubt}", "yellow", aside=True)


def audit(
    config: ConfigFile,
    to: NewFile,
    size: Annotated[
        int | None, Option(metavar="N", help="How many articles; by default 300.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Another one gives another draw.")] = 0,
    blank: Annotated[bool, Option("--blank", help="Leave the models' tags out.")] = False,
    unverified: Annotated[
        bool,
        Option(
            "--unverified", help="List the tags that truth has no answer on, in place of a sample."
        ),
    ] = False,
    as_of: AsOf = None,
    since: Since = None,
    until: Until = None,
    verbose: Verbose = False,
) -> None:
    """Draw a sample for editors to label. By default it is of the last seven days."""
    from tagscore.editors.audit import Draw, write_audit
    from tagscore.flows.checking import load_checked

    with working(verbose):
        draw = Draw(size, seed, blank, unverified)
        worklist = write_audit(load_checked(config, {}), to, draw, *_dates(as_of, since, until))
    _show(worklist)


def suspects(
    config: ConfigFile,
    to: NewFile,
    size: Annotated[int, Option(metavar="N", help="How many to list.")] = 200,
    model: Annotated[
        str | None, path_option("Whose scores to go by; by default the first with any.", "NAME")
    ] = None,
    as_of: AsOf = None,
    since: Since = None,
    until: Until = None,
    verbose: Verbose = False,
) -> None:
    """List the likeliest errors in the ground truth. It lacks those tags, or has them wrongly."""
    from tagscore.editors.suspects import write_suspects

    with working(verbose):
        worklist = write_suspects(_inquiry(config, as_of, since, until), to, size, model)
    _show(worklist)


def _show(worklist: "Worklist") -> None:
    from tagscore.outputs.terminal import say

    say(f"Wrote {worklist.path}.", "bold")
    for note in worklist.notes:
        say(note)
    for warning in worklist.warnings:
        say(warning, "yellow")


def _inquiry(file: Path, *days: datetime | None) -> "Inquiry":
    from tagscore.drilldown.one_pass import Inquiry
    from tagscore.flows.checking import load_checked

    return Inquiry.of(load_checked(file, {}), *_dates(*days))


def _dates(*days: datetime | None) -> list[date | None]:
    return [day and day.date() for day in days]
