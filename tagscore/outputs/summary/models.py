"""In words: how good each model is."""

from tagscore.outputs.published import Published
from tagscore.outputs.summary.parts import Note
from tagscore.results.words import count


def describe_models(run: Published) -> list[Note]:
    notes = []
    for model in run.models:
        if run.value(model, "tagged_share") is not None:
            articles = count(run.articles_of(model), "article")
            notes.append(Note("info", f"On {articles}, {model} {_how_it_does(run, model)}."))
    return notes


def _how_it_does(run: Published, model: str) -> str:
    def share(metric: str) -> str:
        return f"{run.value(model, metric) or 0:.1%}"

    if not run.judges:
        return f"gives a tag to {share('tagged_share')}"
    if not run.value(model, "true_cardinality"):
        return "has no true tags to find"
    if not run.value(model, "tagged_share"):
        return "gives no tags at all"
    return (
        f"finds {share('micro_recall')} of the true tags, and {share('micro_precision')} of the "
        "tags that it gives are right"
    )
