"""In words: how each model does against the reference, if the data supports a verdict."""

from typing import Any

import polars as pl

from tagscore.configs.model import Config
from tagscore.outputs.scope import articles_by_model
from tagscore.outputs.store import StoredRun
from tagscore.results.metric_tables import overturned
from tagscore.results.words import count, listed, number, signed

TOPIC_LABEL = pl.coalesce("topic_name", "topic")


def compare_in_words(run: StoredRun, config: Config) -> list[str]:
    """A few sentences for each model but the reference."""
    if config.truth is None:
        return []
    metric, title = "micro_f1", "micro F1"
    if config.beta != 1:
        metric, title = "micro_fbeta", "micro F-beta"
    rows = run.unsliced("comparisons").collect()
    by_model = rows.filter(metric=metric).rows_by_key(
        "model", named=True, include_key=True, unique=True
    )
    costs = dict(rows.filter(metric="cost_per_article").select("model", "difference").rows())
    alike, turns = models_judged_alike(run), _turns(run, config)
    verdicts = []
    for model in sorted(config.compared_models):
        row, no_verdict = by_model.get(model), f"No verdict between {model} and {config.reference}"
        if row is None:
            verdicts.append(f"{no_verdict}: their periods share no judged article.")
        elif row["doubt"]:
            verdicts.append(f"{no_verdict}: {_name_the_doubt(run, row)}. See the findings.")
        elif row["difference"] is not None:
            words = _difference(row, title)
            if config.costs and (cost := costs[model]):
                side = "less" if cost < 0 else "more"
                words += f" By your costs, its errors cost {number(abs(cost))} {side} per article."
            words += turns.get(model, "")
            if model in alike:
                verdicts.append(words + _movers(run, model, config.reference))
            else:
                verdicts.append(
                    f"On the {count(row['articles'], 'article')} that both cover, {words}"
                )
    return verdicts


def _turns(run: StoredRun, config: Config) -> dict[str, str]:
    """For each compared model whose verdict better thresholds would turn round."""
    found = run.scan("findings").filter(code="thresholds_decide")
    rows = overturned(run.scan("comparisons"))
    rows = rows.join(found, left_on="behind", right_on="model", how="semi")
    unit = " in cost per article" if config.costs else ""
    return {
        model: f" But thresholds decide it: with the advised ones, {behind} is ahead by "
        f"{number(lead)}{unit}, on articles that took no part in their choice."
        for model, behind, lead in rows.select("model", "behind", "lead").collect().rows()
    }


def _name_the_doubt(run: StoredRun, row: dict[str, Any]) -> str:
    if row["doubt"] == "unlabelled_articles":
        return "most articles have no truth"
    if row["doubt"] == "empty_file":
        return "some partitions have only empty files"
    partial = run.scan("findings").filter(code="partial_model").collect()["model"]
    model = row["model"] if row["model"] in partial else row["compared_to"]
    return f"{model} has no rows for some of the articles"


def models_judged_alike(run: StoredRun) -> set[str]:
    """Those with just the reference's articles, and no doubt. Only their topics can be compared."""
    articles = articles_by_model(run)
    rows = run.unsliced("comparisons").filter(pl.col("doubt").is_null())
    shared = rows.select("model", "compared_to", "articles").unique().collect().rows()
    return {model for model, other, both in shared if articles[model] == articles[other] == both}


def _difference(row: dict[str, Any], title: str) -> str:
    model, other, lower, upper = row["model"], row["compared_to"], row["lower"], row["upper"]
    change = signed(row["difference"])
    if lower is None:
        return f"{model} against {other}: {title} {change}, but too few articles differ to judge."
    change += f" (95% interval {signed(lower)} to {signed(upper)})"
    if lower <= 0 <= upper:
        return f"{model} and {other} are within noise of each other in {title}: {change}."
    side = "higher" if lower > 0 else "lower"
    return f"{model} has a {side} {title} than {other}, beyond noise: {change}."


def topic_gains(run: StoredRun, model: str, reference: str) -> pl.LazyFrame:
    """What each topic's errors cost less than the reference's: label and gain, best first."""
    topics = run.unsliced("topic_metrics")
    before = topics.filter(model=reference).select("topic", before="cost")
    both = topics.filter(model=model).join(before, on="topic")
    gains = both.select(label=TOPIC_LABEL, gain=pl.col("before") - pl.col("cost"))
    return gains.filter(pl.col("gain") != 0).sort(-pl.col("gain"), "label")


def _movers(run: StoredRun, model: str, reference: str) -> str:
    gains = topic_gains(run, model, reference).collect()
    sides = {
        "gains": gains.filter(pl.col("gain") > 0)["label"].head(3),
        "loses": gains.filter(pl.col("gain") < 0)["label"].reverse().head(3),
    }
    moves = [f"{verb} most on {listed(list(names))}" for verb, names in sides.items() if len(names)]
    return f" {model} {', and '.join(moves)}." if moves else ""
