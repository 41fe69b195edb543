"""`python -m benchmarks.evidence [STUDY]`: how often a run claims what its data does not support.

Every sample is a whole run on synthetic articles.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
import polars as pl

from benchmarks.measure import COUNTS_ONLY
from tagscore import Report, evaluate

SAMPLES, STORIES, DAYS, SOURCES = 500, 2000, 30, 200
FIRST_DAY = date(2026, 1, 1)
TOPICS = pl.Series("topic", [f"t{number:02}" for number in range(20)])
SHARES = 0.5 / np.arange(1, len(TOPICS) + 1)  # of the stories: 1.8 topics each
SETTINGS: dict[str, dict[str, Any]] = {
    "`cluster`": {"cluster": "story"},
    "`dates`": {"dates": {"recent": []}, "as_of": FIRST_DAY + timedelta(DAYS - 1)},
    "neither": {},
}
Tables = dict[str, pl.DataFrame]


def draw(
    seed: int, stories: int = STORIES, copies: int = 1, gain: float = 0, topics: float = 1
) -> Tables:
    """Truth and two models. A tenth of the stories have that many `copies`, on the same day.

    The candidate finds a true tag more often than live does, by `gain`. `topics` scales how many
    each story has. Some stories are hard for both models.
    """
    random, shape = np.random.default_rng(seed), (stories, len(TOPICS))
    story = np.repeat(np.arange(stories), np.where(random.random(stories) < 0.1, copies, 1))
    truth = random.random(shape) < SHARES * topics
    ease = random.uniform(0.6, 0.9, (stories, 1))
    days = [FIRST_DAY + timedelta(day) for day in range(DAYS)]
    popularity = 1 / np.sqrt(np.arange(1, SOURCES + 1))
    articles = pl.DataFrame(
        {
            "article_id": [f"{seed}-{number}" for number in range(len(story))],
            "story": [f"{seed}-story-{number}" for number in story],
            "date": pl.Series(days).gather(random.integers(DAYS, size=stories)[story]),
            "source": random.choice(SOURCES, len(story), p=popularity / popularity.sum()),
        }
    )

    def pairs(tags: np.ndarray) -> pl.DataFrame:
        rows, columns = np.nonzero(tags[story])
        return articles[rows].select("article_id", topic=TOPICS.gather(columns))

    def tag(recall: np.ndarray) -> pl.DataFrame:
        return pairs(random.random(shape) < np.where(truth, recall, SHARES * topics / 5))

    models = {"live": tag(ease), "candidate": tag(ease + gain)}
    return {"articles": articles, "truth": pairs(truth), **models}


def run(tables: Tables, cluster: str | None = None, **settings: Any) -> Report:
    return evaluate(
        truth=tables["truth"],
        articles={"path": tables["articles"], "cluster": cluster},
        predictions={model: tables[model] for model in ("live", "candidate")},
        **COUNTS_ONLY | {"traits": False, "shifts": False, "timeline": False} | settings,
    )


def comparison(report: Report) -> dict[str, Any]:
    return report.comparisons.filter(slice="all", metric="micro_f1").row(0, named=True)


def false_verdict(settings: dict[str, Any], seed: int) -> bool:
    return bool(comparison(run(draw(seed, copies=11), **settings))["beyond_noise"])


def growth(settings: dict[str, Any], seed: int) -> float:
    tables = draw(seed)
    widened, plain = (comparison(run(tables, **each)) for each in (settings, {}))
    return float((widened["upper"] - widened["lower"]) / (plain["upper"] - plain["lower"]) - 1)


def false_weak_source(gain: float, seed: int) -> bool:
    """Also where the summary would name none, as the candidate has not won."""
    report = run(draw(seed, stories=20_000, gain=gain), slices=["source"])
    rows = report.comparisons.filter("beyond_noise", slice="source", metric="micro_f1")
    return bool((rows["difference"] < 0).any())


def is_doubted(topics: float, gain: float, cut: float, seed: int) -> bool:
    """Live's export lacks that share of its rows, at the end."""
    tables = draw(seed, gain=gain, topics=topics)
    tables["live"] = tables["live"].head(round(tables["live"].height * (1 - cut)))
    return bool(run(tables).findings["is_doubt"].any())


STUDIES: dict[str, tuple[Callable[[int], float], int]] = {
    **{
        f"false verdicts on copies, with {name}": (partial(false_verdict, settings), SAMPLES)
        for name, settings in SETTINGS.items()
    },
    **{
        f"growth of intervals without copies, with {name}": (partial(growth, settings), 100)
        for name, settings in SETTINGS.items()
        if settings
    },
    **{
        f"a false weak source, at a gain of {gain}": (partial(false_weak_source, gain), SAMPLES)
        for gain in (0, 0.02)
    },
    **{
        f"doubts on {what}, with {1.8 * topics:.1f} topics": (
            partial(is_doubted, topics, gain, cut),
            200,
        )
        for what, gain, cut in (("a weaker model", -0.15, 0), ("a cut export", 0, 0.2))
        for topics in (0.5, 1.5)
    },
}


def main(start: str = "") -> None:
    """Runs the studies whose names start so."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as processes:
        for name, (study, samples) in STUDIES.items():
            if not name.startswith(start):
                continue
            results = list(processes.map(study, range(samples)))
            print(f"{name}: {np.mean(results):.1%} of {samples}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
