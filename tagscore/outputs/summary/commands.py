"""Sentences to add to a next step, which name the command that takes it, if that can run."""

from datetime import date

from tagscore.outputs.published import Published

EXPLAIN = "tagscore explain"


def explaining(run: Published, clause: str, since: date | None = None) -> str:
    if not run.config.articles:
        return ""
    flags = f" --since {since}" if since else ""
    return f" `{EXPLAIN}{flags}` looks for the kinds of article on which {clause}."


def suspecting(run: Published, model: str) -> str:
    """For a topic whose errors are mostly invented tags."""
    has_scores = not run.scan("thresholds").filter(model=model).head(1).collect().is_empty()
    if run.config.is_masked or not has_scores:
        return ""
    return (
        " Most are invented tags. If those look right, `tagscore suspects` lists the tags that "
        "truth most likely lacks."
    )
