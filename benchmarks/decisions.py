"""`python -m benchmarks.decisions`: how often jackknifed intervals and safe thresholds hold.

Every sample is a whole run on a synthetic newsroom, and is held against a far larger one.
"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import polars as pl

from benchmarks.measure import COUNTS_ONLY
from tagscore import Report, evaluate
from tagscore.configs.load import load_config
from tagscore.metrics.catalog import catalog
from tagscore.results.scoring import is_jackknifed

SAMPLES, ARTICLES, POPULATION = 500, 2000, 400_000
TOPICS = pl.Series("topic", [f"t{number:02}" for number in range(60)])
SHARES = 0.5 / np.arange(1, len(TOPICS) + 1) ** 1.2  # the rarest has 7 tags in a sample
BRANCHES = 6


def draw(seed: int, articles: int) -> dict[str, pl.DataFrame]:
    """Truth and two models. Some articles are hard for both, so that errors go together."""
    random, shape = np.random.default_rng(seed), (articles, len(TOPICS))
    truth = random.random(shape) < SHARES * random.gamma(4, 1 / 4, (articles, 1))
    clarity = random.normal(6.5, 1, (articles, 1)) + 0.3 * np.log(SHARES)
    shared = truth * clarity - 4.5 + random.normal(0, 1, shape)
    ids = f"{seed}-" + pl.int_range(articles, eager=True).cast(pl.String)

    def pairs(scores: np.ndarray) -> pl.DataFrame:
        rows, columns = np.nonzero(scores >= 0.02)
        found = {"article_id": ids.gather(rows), "topic": TOPICS.gather(columns)}
        return pl.DataFrame(found | {"score": scores[rows, columns]})

    tables = {"truth": pairs(truth * 1.0).drop("score"), "articles": ids.to_frame("article_id")}
    for model, noise in (("old", 1.2), ("new", 0.9)):
        tables[model] = pairs(1 / (1 + np.exp(-shared - random.normal(0, noise, shape))))
    return tables


def run(seed: int, articles: int) -> Report:
    tables = draw(seed, articles)
    parents = [None] * BRANCHES + [TOPICS[number % BRANCHES] for number in range(BRANCHES, 60)]
    return evaluate(
        truth=tables["truth"],
        articles=tables["articles"],
        predictions={model: tables[model] for model in ("old", "new")},
        topics=TOPICS.to_frame().with_columns(parent=pl.Series(parents)),
        ranking={"k": [3], "propensity": {"truth": draw(SAMPLES + 1, 5000)["truth"]}},
        traits=False,
        **COUNTS_ONLY,
    )


def estimates(report: Report) -> pl.DataFrame:
    """Of one model, and of its difference from the other."""
    values = report.metrics.filter(model="new").with_columns(kind=pl.lit("value"))
    differences = report.comparisons.with_columns(kind=pl.lit("difference"), value="difference")
    return pl.concat(
        rows.select("metric", "kind", "value", "lower", "upper") for rows in (values, differences)
    )


def sample(seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    report = run(seed, ARTICLES)
    return estimates(report), report.operating_points


def show_coverage(sampled: pl.DataFrame, population: Report) -> None:
    config = load_config(truth="-", ranking={"k": [3], "propensity": {"truth": "-"}})
    names = [metric.name for metric in catalog(config) if is_jackknifed(metric)]
    exact = estimates(population).select("metric", "kind", population="value")
    rows = sampled.filter(pl.col("metric").is_in(names)).join(exact, on=["metric", "kind"])
    rows = rows.with_columns(mean=pl.mean("value").over("metric", "kind")).drop_nulls("lower")
    covered = {
        f"covers the {name}": pl.col(name).is_between("lower", "upper").mean().round(3)
        for name in ("mean", "population")
    }
    print(rows.group_by("metric", "kind").agg(intervals=pl.len(), **covered).sort("metric", "kind"))


def show_promises(points: pl.DataFrame, population: Report) -> None:
    tp, fp = pl.col("tp"), pl.col("fp")
    curve = population.threshold_curve.select("model", "topic", "threshold", fresh=tp / (tp + fp))
    for column in ("threshold", "safe_threshold"):
        rows = points.select("model", "topic", "min_precision", threshold=column)
        rows = rows.join(curve, on=["model", "topic", "threshold"], nulls_equal=True)
        is_kept = pl.col("fresh") >= pl.col("min_precision")
        groups = rows.group_by("min_precision", all_topics=pl.col("topic").is_null())
        shares = groups.agg(thresholds=pl.len(), kept=is_kept.mean().round(3))
        print(column, shares.sort("all_topics", "min_precision"))


def main() -> None:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as processes:
        sampled, points = zip(*processes.map(sample, range(SAMPLES)), strict=True)
    population = run(SAMPLES, POPULATION)
    with pl.Config(tbl_rows=-1):
        show_coverage(pl.concat(sampled), population)
        show_promises(pl.concat(points), population)


if __name__ == "__main__":
    main()
