"""`tagscore audit --unverified`: the models' tags on which truth has no answer yet."""

from functools import partial

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Truth
from tagscore.drilldown.one_pass import Exported, Inquiry
from tagscore.editors.worklist import (
    ARTICLE_ID,
    TOPIC,
    Chosen,
    Worklist,
    write_worklist,
)
from tagscore.results.words import count, listed
from tagscore.runtime.workspace import Workspace

_EMPTY = pl.lit(None, pl.String)


def write_unverified(inquiry: Inquiry, to: str, size: int, seed: int) -> Worklist:
    """That it lists the tags answers the doubt about them, so that is not told."""
    config = inquiry.config
    if not (config.truth and config.is_masked):
        raise InputError(
            "--unverified is for truth that lists only some pairs. Set `truth.unlisted: unknown`, "
            "or leave the flag out to draw whole articles."
        )
    accepted = [*config.accept_findings, "unverified_tags"]
    inquiry = Inquiry(config.model_copy(update={"accept_findings": accepted}), inquiry.run)
    return write_worklist(inquiry, to, "unverified", partial(_choose, config.truth, size, seed))


def _choose(truth: Truth, size: int, seed: int, workspace: Workspace, exported: Exported) -> Chosen:
    with workspace.database() as database, database.using(cells=exported.all_cells):
        found = database.read("editors/unverified", seed=str(seed), most=size + 1)
    rows = found.head(size)
    notes = [f"Listed {count(rows.height, 'tag')} on which truth has no answer."]
    warnings = ["There are more. Run it again once these are in truth."] * (found.height > size)

    if truth.layout == "wide" or not truth.positive_if or truth.score_separator:
        notes.append("Have editors put yes or no in `answer`, and then enter that in truth.")
        before, after = {"article_id": ARTICLE_ID}, {"topic": TOPIC, "answer": _EMPTY}
        return Chosen(rows, before, after, notes, warnings)

    # With truth's own columns, the file can be added to it as it is.
    answers = [f"{values[0]} in `{name}`" for name, values in truth.positive_if.items()]
    rater = f", and their name in `{truth.rater}`" if truth.rater else ""
    notes.append(
        f"Have editors put {listed(answers)} for a right tag, another word for a wrong one{rater}. "
        "Then add the file to truth. An empty answer counts as none."
    )
    after = {name: pl.lit(values[0] or None, pl.String) for name, values in truth.where.items()}
    after |= {truth.topic: TOPIC}
    after |= dict.fromkeys(filter(None, [*truth.positive_if, truth.rater]), _EMPTY)
    return Chosen(rows, {truth.article: ARTICLE_ID}, after, notes, warnings)
