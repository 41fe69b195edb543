"""The commands. Each imports what it needs, so that --help answers at once."""

import atexit
import gc
import io
import sys
from datetime import date, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from tagscore.cli import on_demand
from tagscore.cli.evaluation import evaluate_and_show
from tagscore.cli.options import (
    Articles,
    AsOf,
    ConfigFile,
    Format,
    NoPrefect,
    Paths,
    Predictions,
    Topics,
    Truth,
    Verbose,
    date_option,
    path_option,
)
from tagscore.cli.working import explaining, working
from tagscore.runtime.allocators import reuse_freed_memory

app = typer.Typer(
    help="Evaluate multilabel classifiers (taggers) against ground truth, on archives of any size: "
    "precision, recall and F1, with confidence intervals and significance tests. An article is any "
    "item, such as a product or an image, and a topic is any label.",
    rich_markup_mode=None,  # whose panels would give every flag the type <bool>
    epilog="Exit codes: 0 done, 1 the run failed, 2 bad config or input, 3 a gate failed.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(version("tagscore"))
        raise typer.Exit


@app.callback()
def _start(
    _: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a topic that the locale lacks
    reuse_freed_memory()
    # Imports make objects by the 100,000, and hardly any garbage. Searching them for cycles again
    # and again, and once more at the end, would take a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


@app.command()
def init(
    config: Annotated[Path, Argument(help="The file to write.")] = Path("tagscore.yaml"),
    truth: Truth = None,
    predictions: Predictions = None,
    articles: Articles = None,
    topics: Topics = None,
) -> None:
    """Write a config that reads your files. It looks at their start."""
    from tagscore.outputs.terminal import say
    from tagscore.starter.writing import write_config

    with working(verbose=False):
        inputs = _inputs(predictions, truth=truth, articles=articles, topics=topics)
        written = write_config(config, inputs)
    say(written.text)
    for warning in written.warnings:
        say(warning, "yellow")
    say(written.next_step, "bold")


@app.command()
def check(config: ConfigFile) -> None:
    """List every fault of a config and of its inputs' columns. Counts nothing."""
    from tagscore.flows.checking import check_config
    from tagscore.outputs.terminal import say

    with working(verbose=False):
        warnings = check_config(config)
    for warning in warnings:
        say(warning, "yellow")
    say(f"{config} has no faults, and neither do its inputs' columns.")


@app.command()
def evaluate(
    config: Annotated[Path | None, Argument(help="A YAML config; flags override it.")] = None,
    truth: Truth = None,
    predictions: Predictions = None,
    articles: Articles = None,
    topics: Topics = None,
    output: Annotated[
        str | None, path_option("Where runs are published; by default ./reports.")
    ] = None,
    memory: Annotated[
        str | None, Option(metavar="SIZE", help="For the whole process, like 2GB.")
    ] = None,
    as_of: AsOf = None,
    wait: Annotated[
        float, Option(min=0, max=1440, metavar="MINUTES", help="How long to wait for late input.")
    ] = 0,
    format: Annotated[Format, Option(help="How to print the summary.")] = "text",
    no_notify: Annotated[bool, Option("--no-notify", help="Send no notification.")] = False,
    no_prefect: NoPrefect = False,
    verbose: Verbose = False,
) -> None:
    """Score predictions against ground truth, and publish a run.

    It counts true positives (right tags), false positives (invented) and false negatives (missed).
    """
    inputs = _inputs(predictions, truth=truth, articles=articles, topics=topics)
    flags = inputs | {"output": output, "memory": memory, "notify": "false" if no_notify else None}
    overrides = {key: value for key, value in flags.items() if value is not None}
    day = as_of.date() if as_of else None
    evaluate_and_show(config, overrides, day, format, no_prefect, verbose, wait)


def _inputs(predictions: Paths, **others: Paths) -> dict[str, Any]:
    from tagscore.inputs.discover.command_line import models_of, only_path

    with explaining():
        paths = {key: only_path(f"--{key}", given) for key, given in others.items()}
        return paths | {"predictions": models_of(predictions)}


for _command in (on_demand.explain, on_demand.details, on_demand.audit, on_demand.suspects):
    app.command()(_command)


@app.command()
def report(
    output: Annotated[str, Argument(help="The `output` of a config, or one run's folder.")],
    to: Annotated[Path, Option(metavar="FILE", help="Where to write the page.")],
    as_of: Annotated[datetime | None, date_option("The run's date; by default the latest.")] = None,
) -> None:
    """Draw the page of a published run from its tables. The run stays as it is."""
    from tagscore.configs.section import locate
    from tagscore.outputs.report.page import redraw_report
    from tagscore.outputs.terminal import say

    with explaining():
        title = redraw_report(locate("OUTPUT", output), as_of.date() if as_of else None, to)
    say(f"Wrote {to}: {title}.")


@app.command()
def demo(
    folder: Annotated[Path, Argument(help="Where to make it.")] = Path("tagscore-demo"),
    no_prefect: NoPrefect = False,
    verbose: Verbose = False,
) -> None:
    """Evaluate two taggers on a synthetic archive, night by night."""
    from tagscore.demo import bad_nights_report, make_demo
    from tagscore.outputs.terminal import say

    with working(verbose):
        config = make_demo(folder, date.today())
    evaluate_and_show(config, {}, date.today(), "text", no_prefect, verbose)
    if page := bad_nights_report(config, date.today()):
        say(f"The report of the candidate's bad night is {page.removeprefix(f'{Path.cwd()}/')}")
    say(f"\nThis archive is synthetic. Edit {config}, then run: tagscore evaluate {config}")


@app.command()
def schedule(config: Annotated[Path, Argument(help="A config with `schedule`.")]) -> None:
    """Serve the nightly deployment until stopped. Needs a Prefect server at PREFECT_API_URL."""
    with explaining():
        from tagscore.flows.evaluate import serve_nightly

        serve_nightly(config)


@app.command()
def query(
    output: Annotated[str, Argument(help="The `output` of a config, or a folder of `details`.")],
    sql: Annotated[str, Argument(help='Such as "select * from latest_topics".')],
    format: Annotated[Literal["table", "csv", "json"], Option(help="How to print it.")] = "table",
) -> None:
    """Run SQL over all published runs, or over details."""
    from tagscore.configs.section import locate
    from tagscore.outputs import terminal
    from tagscore.outputs.query import query_folder

    shows = {"table": terminal.show_table, "csv": terminal.show_csv, "json": terminal.show_json}
    with explaining():
        shows[format](query_folder(locate("OUTPUT", output), sql))


@app.command()
def baselines(
    train_features: Annotated[
        str, path_option("article_id, with a `text` column or numeric columns.")
    ],
    train_truth: Annotated[str, path_option("The training articles' (article_id, topic) pairs.")],
    features: Annotated[str, path_option("The articles to tag, with the same columns.")],
    output: Annotated[str, path_option("Each method writes to a folder in here.")],
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="binary_relevance, classifier_chain, label_powerset or multilabel_tree. "
            "Repeat it for several; by default all.",
        ),
    ] = None,
    sample: Annotated[
        int | None, Option(min=1, help="The most articles to train on; by default 20,000.")
    ] = None,
    no_prefect: NoPrefect = False,
    verbose: Verbose = False,
) -> None:
    """Train the textbook taggers. `evaluate` can score their predictions."""
    from tagscore.outputs.terminal import say, show_grid
    from tagscore.runtime.jobs import Runner

    with working(verbose):
        from tagscore.baselines.request import Request
        from tagscore.flows.training import run_baselines

        paths = {"train_features": train_features, "train_truth": train_truth, "features": features}
        request = Request.of(method, sample, output=output, **paths)
        if no_prefect:
            trained = run_baselines(request, Runner(None))
        else:
            from tagscore.flows.baselines import baselines
            from tagscore.flows.tasks import reach_server

            reach_server()
            trained = baselines(request)
    say(f"{trained.facts}\n")
    show_grid(trained.traits)
    say(f"\nAdd to your config:\n\n{trained.config_lines}")
