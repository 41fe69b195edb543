"""report.html: one file that needs no network. Its script draws from the data that it carries."""

from datetime import date
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlencode

from tagscore.configs.errors import InputError, RunError
from tagscore.outputs.published import Published
from tagscore.outputs.report import scorecard
from tagscore.outputs.report.data import page_data
from tagscore.outputs.store import StoredRun, find_run, list_runs
from tagscore.outputs.summary import grids
from tagscore.outputs.summary.parts import Summary
from tagscore.outputs.summary.summary import summarise
from tagscore.results.history import History
from tagscore.results.words import listed_names, number, signed
from tagscore.runtime.log import log
from tagscore.runtime.run import Run

_HERE = Path(__file__).parent
_LINKS = {  # to each section, from a note of the summary
    "incidents": "See its days",
    "time": "See the trend",
    "slices": "See the slice",
    "scorecard": "See all metrics",
    "topics": "See the topics",
    "thresholds": "See the curve",
}
_SCRIPTS = [
    *("view", "places", "elements", "tables", "charts"),
    *("incidents", "time", "slices", "topics", "groups", "advice", "thresholds"),
    "main",
]


def write_report(stored: StoredRun, summary: Summary, history: History, file: Path) -> None:
    import jinja2  # only runs with a report pay for this

    log.info("Drawing the report")
    run = Published(stored)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["as_link"] = urlencode
    templates.globals |= {
        "number": number,
        "signed": signed,
        "names": listed_names,
        "links": _LINKS,
    }
    data, traits = page_data(run, history), grids.describe_tags(run)
    sections = {
        "incidents": "incidents" in data.has and "Incidents",
        "time": data.has_time and "Over time",
        "scorecard": run.titles and "Scorecard",
        "slices": "slices" in data.has and ("Weakest slices" if run.judges else "Slices"),
        "topics": "topics" in data.has and "Topics",
        "thresholds": "curves" in data.has and "Thresholds",
        "findings": summary.remarks.notes and "Other findings",
        "traits": traits.rows and "What the tags are like",
    }
    page = templates.get_template("page.html").render(
        run=run,
        summary=summary,
        scorecard=scorecard.describe(run),
        traits=traits,
        sections={name: title for name, title in sections.items() if title},
        data=data,
        doubted=[model for model in run.models if run.is_in_doubt(model)],
        vega=_chart_library,
        script="\n".join((_HERE / f"script/{name}.js").read_text("utf-8") for name in _SCRIPTS),
    )
    file.write_text(page, encoding="utf-8")


def _chart_library() -> str:
    """Vega-Lite as one script, which hatch_build.py puts into each installation."""
    script = distribution("tagscore").read_text("extra_metadata/vega.js")
    if script is None:
        raise RunError("This installation of tagscore lacks its chart library. Install it again.")
    return script


def redraw_report(place: str, as_of: date | None, file: Path) -> str:
    """The page of a published run, as this release draws it. Returns the run's title."""
    stored = find_run(place, as_of)
    if file.resolve().is_relative_to(Path(stored.output, "runs").resolve()):
        raise InputError(
            f"--to: {file} lies in a published run, which never changes. Name another."
        )
    run = Published(stored)
    identity = Run(run.about["name"], stored.as_of, run.about["started_at"])
    summary = summarise(run)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_report(stored, summary, History(identity, partial(list_runs, stored.output)), file)
    return summary.title
