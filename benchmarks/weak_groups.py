"""`python -m benchmarks.weak_groups [FIRST_SEED]`: false and planted groups in `tagscore explain`.

Every sample is a whole run of the command on synthetic articles.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
import polars as pl

from tagscore import explain

ARTICLES, PLANTED, LOSS = 20_000, 500, 0.15
TOPICS = pl.Series("topic", [f"t{number:02}" for number in range(20)])
SHARES = 0.5 / np.arange(1, len(TOPICS) + 1)  # of the articles
RECALL, FALSE_TAGS = 0.8, 0.2  # the latter for each true one, so F1 is 0.8


def draw_articles(random: np.random.Generator) -> pl.DataFrame:
    """Ten columns that hang together. The weights go by language, as in a stratified audit."""

    def zipf(values: int) -> np.ndarray:
        shares = 1 / np.arange(1, values + 1)
        return random.choice(values, ARTICLES, p=shares / shares.sum())

    def like(column: np.ndarray, values: int) -> np.ndarray:
        return np.where(random.random(ARTICLES) < 0.6, column % values, zipf(values))

    source = zipf(40)
    desk, language = like(source, 12), like(source, 5)
    words = random.lognormal(6.2 + 0.06 * desk, 0.6).astype(int)
    named = {"source": source, "desk": desk, "language": language, "region": like(language, 8)}
    named |= {"author": like(source * 7 + desk, 300), "format": like(desk, 4)}
    return pl.DataFrame(
        {
            "article_id": np.arange(ARTICLES),
            **{
                name: f"{name[0]}" + pl.Series(each).cast(pl.String) for name, each in named.items()
            },
            "words": words,
            "paragraphs": random.poisson(words / 60),
            "hour": (random.normal(9 + desk, 4) % 24).astype(int),
            "date": pl.date_range(date(2026, 1, 1), date(2026, 3, 1), eager=True).gather(
                random.integers(60, size=ARTICLES)
            ),
            "w": (20 / (1 + language) ** 2 * random.lognormal(0, 0.3, ARTICLES)),
        }
    )


def planted_group(articles: pl.DataFrame) -> np.ndarray:
    """The longest articles of the commonest source. Their edge is no round number."""
    words = np.where(articles["source"] == "s0", articles["words"], 0)
    return np.isin(np.arange(ARTICLES), words.argsort()[-PLANTED:])


def search(seed: int, kind: str, models: int, is_planted: bool) -> tuple[pl.DataFrame, list[Any]]:
    """Long articles have more topics. The candidate is drawn anew for a tenth of the articles."""
    random = np.random.default_rng(seed)
    articles, shape = draw_articles(random), (ARTICLES, len(TOPICS))
    shares = (SHARES * np.sqrt(articles["words"].to_numpy() / 600)[:, None]).clip(0, 0.8)
    truth = random.random(shape) < shares
    chance = np.where(truth, RECALL, FALSE_TAGS * shares / (1 - shares))
    live = random.random(shape) < chance
    candidate = np.where(random.random((ARTICLES, 1)) < 0.1, random.random(shape) < chance, live)
    if is_planted:
        f1 = RECALL - LOSS
        kept = f1 / (2 * RECALL - f1 * (RECALL + FALSE_TAGS))  # of its tags
        candidate &= ~planted_group(articles)[:, None] | (random.random(shape) < kept)

    story = np.arange(ARTICLES)
    if kind == "copies":  # the third source prints each of its stories five times
        story = story.repeat(np.where(articles["source"] == "s2", 5, 1))
    listed = articles[story].with_columns(story=story, article_id=np.arange(len(story)))

    def pairs(tags: np.ndarray) -> pl.DataFrame:
        rows, columns = np.nonzero(tags[story])
        return pl.DataFrame({"article_id": rows, "topic": TOPICS.gather(columns)})

    keys = {"plain": {}, "weights": {"weight": "w"}, "copies": {"cluster": "story"}}[kind]
    found = explain(
        truth=pairs(truth),
        predictions=dict([("live", pairs(live)), ("candidate", pairs(candidate))][-models:]),
        articles={"path": listed, **keys},
        columns=articles.drop("article_id", "w").columns,
        unanswered="no_tags",
    )
    return articles, found.groups


def names_any(kind: str, models: int, seed: int) -> tuple[bool]:
    return (bool(search(seed, kind, models, is_planted=False)[1]),)


def meets(condition: dict[str, Any]) -> pl.Expr:
    column = pl.col(condition["column"])
    if "value" in condition:
        return column == condition["value"]
    first, end = condition["from"], condition["to"]
    return (pl.lit(True) if first is None else column >= first) & (end is None or column < end)


def finds_the_planted(kind: str, models: int, seed: int) -> tuple[bool, bool]:
    """Whether it comes first, and whether it is also the only one.

    A group is the planted one if the two have over half of their articles in common.
    """
    articles, groups = search(seed, kind, models, is_planted=True)
    if not groups:
        return False, False
    named = articles.select(pl.all_horizontal(map(meets, groups[0]["conditions"]))).to_series()
    planted = pl.Series(planted_group(articles))
    compared_to = "live" if models == 2 else None
    is_first = (named & planted).sum() > (named | planted).sum() / 2
    is_first = is_first and groups[0]["compared_to"] == compared_to
    return is_first, is_first and len(groups) == 1


STUDIES: dict[str, tuple[Callable[[int], tuple[bool, ...]], int]] = {
    f"{title}, {kind}, {models} model(s)": (partial(study, kind, models), samples)
    for title, study, samples in (
        ("clean runs that name a group", names_any, 150),
        ("a planted loss comes first; and alone", finds_the_planted, 50),
    )
    for kind in ("plain", "weights", "copies")
    for models in (1, 2)
}


def main(first_seed: int = 0) -> None:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as processes:
        for name, (study, samples) in STUDIES.items():
            results = list(processes.map(study, range(first_seed, first_seed + samples)))
            print(f"{name}: {'; '.join(map(str, np.sum(results, 0)))} of {samples}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
