"""`python -m benchmarks.editors DATA [FIRST_SEED]`: what audits buy, and what `suspects` finds.

DATA has the folders reuters/ and litcovid/. Their real labels stand in for editors, and every
sample goes through the commands and their files.
"""

import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tagscore import audit, evaluate, suspects

SIZE, AUDITS, UNIFORM_DRAWS = 250, 300, 20_000
WRONG_SHARE, FIRST, PLANTINGS = 0.05, 100, 10
PLANTED = [(False, 0), (True, 0), (False, 8)]  # whether evenly, and the noise
QUICK = dict.fromkeys(["ranking", "traits", "examples", "confusions"], False)
PAIR = ["article_id", "topic"]
MODELS = ["logistic", "svm"]


def read(path: Path) -> pl.DataFrame:
    rows = pl.read_parquet(path if path.is_file() else path / "**/*.parquet")
    names = {"PMID": "article_id", "label": "topic", "probability": "score"}  # LitCovid's
    return rows.rename(names, strict=False).cast({"article_id": pl.String})


def reuters(data: Path) -> dict[str, Any]:
    folder = data / "reuters"
    return {
        "predictions": {model: folder / model for model in MODELS},
        "articles": folder / "articles",
        "topics": folder / "topics.parquet",
        "unanswered": "no_tags",
    }


def one_audit(data: Path, seed: int) -> dict[str, Any]:
    """Each model's F1 and their difference: the value, its interval, and the promised reach."""
    true = read(data / "reuters/truth").group_by("article_id").agg(pl.col("topic").str.join("|"))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sheet.csv")
        drawn = audit(**reuters(data), to=file, size=SIZE, seed=seed, blank=True)
        sheet = pl.read_csv(file, infer_schema=False).join(true, on="article_id", how="left")
        sheet.select("article_id", "weight", topics="topic", done=pl.lit("x")).write_csv(file)
        report = evaluate(**reuters(data), **QUICK, audits=file)
    of_one, of_difference = map(float, re.findall(r"0\.\d{3}", drawn.notes[1]))
    metrics, compared = (
        table.filter(slice="all", metric="micro_f1")
        for table in (report.metrics, report.comparisons)
    )
    rows = {
        name: (*rest, of_one) for name, *rest in metrics["model", "value", "lower", "upper"].rows()
    }
    return rows | {"difference": (*compared["difference", "lower", "upper"].row(), of_difference)}


def uniform_draws(data: Path, seed: int) -> tuple[dict[str, float], dict[str, float]]:
    """The real values, and the squared errors of uniform samples."""
    articles = read(data / "reuters/articles").select("article_id")
    truth = read(data / "reuters/truth").select(PAIR).drop_nulls()
    random = np.random.default_rng(seed)
    draws = np.array([random.choice(len(articles), SIZE, False) for _ in range(UNIFORM_DRAWS)])

    def by_article(pairs: pl.DataFrame) -> np.ndarray:
        counts = pairs.group_by("article_id").len()
        found = articles.join(counts, on="article_id", how="left", maintain_order="left")
        return found["len"].fill_null(0).to_numpy()

    real, sampled = {}, {}
    for model in MODELS:
        given = read(data / "reuters" / model).drop_nulls("topic")
        given = given.filter(pl.col("score") >= 0.5) if "score" in given else given
        hits, tags = (
            2 * by_article(given.join(truth, on=PAIR)),
            by_article(given) + by_article(truth),
        )
        real[model], sampled[model] = (
            hits.sum() / tags.sum(),
            hits[draws].sum(1) / tags[draws].sum(1),
        )
    for values in (real, sampled):
        values["difference"] = values["svm"] - values["logistic"]
    return real, {name: np.mean((sampled[name] - real[name]) ** 2) for name in real}


def one_planting(data: Path, name: str, is_even: bool, noise: float, seed: int) -> tuple[int, bool]:
    """How many of the first suspects were planted, and whether the model is called too weak.

    Tags are added to each topic as often as it is true, or if it `is_even`, to all alike. `noise`
    is added to the model's logits.
    """
    files = {"reuters": ("truth", "logistic", "articles")}.get(
        name, ("truth.parquet", "scores.parquet", "scores.parquet")
    )
    truth, scores, articles = (read(data / name / file) for file in files)
    truth, articles = truth.select(PAIR).drop_nulls(), articles.select("article_id").unique()
    random, wrong = np.random.default_rng(seed), round(WRONG_SHARE * truth.height)
    others = articles.join(truth.group_by("topic").len(), how="cross")
    others = others.join(truth, on=PAIR, how="anti").sort(PAIR)
    odds = np.ones(others.height) if is_even else others["len"] / (articles.height - others["len"])
    added = others.select(PAIR)[
        random.choice(others.height, wrong, False, np.divide(odds, odds.sum()))
    ]
    removed = truth.sort(PAIR)[random.choice(truth.height, wrong, False)]
    scores = scores.select(*PAIR, pl.col("score").cast(pl.Float64).clip(1e-7, 1 - 1e-7)).sort(PAIR)
    odds = scores["score"] / (1 - scores["score"]) * np.exp(random.normal(0, noise, scores.height))
    with tempfile.TemporaryDirectory() as folder:
        found = suspects(
            truth=pl.concat([truth.join(removed, on=PAIR, how="anti"), added]),
            predictions=scores.with_columns(score=odds / (1 + odds)),
            articles=articles,
            to=Path(folder, "suspects.csv"),
            size=FIRST,
        )
        first = pl.read_csv(found.path, infer_schema=False)
    planted = first.join(pl.concat([removed, added]), on=PAIR).height
    return planted, any("too weak" in warning for warning in found.warnings)


def study_audits(data: Path, first_seed: int, processes: ProcessPoolExecutor) -> None:
    real, uniform = uniform_draws(data, first_seed)
    audits = list(processes.map(partial(one_audit, data), range(first_seed, first_seed + AUDITS)))
    for name, value in real.items():
        found, lower, upper, promised = np.array([each[name] for each in audits], float).T
        print(
            f"{name}, really {value:.3f}: uniform over ours "
            f"{uniform[name] / np.mean((found - value) ** 2):.2f}; "
            f"{np.mean((lower <= value) & (value <= upper)):.1%} of {AUDITS} intervals cover; they "
            f"reach {np.nanmean(upper - lower) / 2:.3f}, and {promised.mean():.3f} was expected",
            flush=True,
        )


def study_suspects(data: Path, first_seed: int, processes: ProcessPoolExecutor) -> None:
    seeds = range(first_seed, first_seed + PLANTINGS)
    for name, (is_even, noise) in product(("reuters", "litcovid"), PLANTED):
        results = processes.map(partial(one_planting, data, name, is_even, noise), seeds)
        planted, is_weak = np.array(list(results)).T
        print(
            f"{name}, added {'evenly' if is_even else 'by frequency'}, noise {noise}: "
            f"{planted.mean():.1f} of the first {FIRST} are planted ({planted.min()} to "
            f"{planted.max()}); too weak in {is_weak.sum()} of {PLANTINGS}",
            flush=True,
        )


def main(data: str, first_seed: str = "0") -> None:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as processes:
        study_suspects(Path(data), int(first_seed), processes)
        study_audits(Path(data), int(first_seed), processes)


if __name__ == "__main__":
    main(*sys.argv[1:])
