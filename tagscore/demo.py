"""A small synthetic news archive, two taggers of it, and a history of nightly runs."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.load import load_config
from tagscore.flows.pipeline import run_pipeline
from tagscore.outputs.store import REPORT, published_runs
from tagscore.runtime import storage
from tagscore.runtime.jobs import Runner
from tagscore.runtime.log import log
from tagscore.runtime.storage import telling_of_a_full_disk

DESKS = {
    "politics": [
        "elections",
        "parliament",
        "diplomacy",
        "immigration",
        "defence",
        "local councils",
    ],
    "business": ["markets", "jobs", "inflation", "banking", "mergers", "housing", "trade"],
    "sport": ["football", "tennis", "cycling", "athletics", "golf", "rugby", "chess"],
    "science": ["climate", "medicine", "energy", "space", "wildlife", "archaeology"],
    "culture": ["film", "music", "books", "theatre", "museums", "opera"],
}
_TOPICS = np.array([topic for topics in DESKS.values() for topic in topics])
_DESK_OF = np.array([desk for desk, topics in DESKS.items() for _ in topics])
_HEADLINES = [
    "What comes next for {}",
    "A hard week for {}",
    "Five questions on {}",
    "Why {} matters",
]
_DAYS, _NIGHTS, _ARTICLES_A_DAY = 42, 10, 1200
_BAD_NIGHT = 1  # days ago, when the candidate's job lost a part of its articles' text
_LOCAL_FAULT = 4  # the last days, on which live gives no German article the topic "football"
_LONG_STORY = 1500  # words. The candidate misses the topics of such wire stories, in no slice.

Matrix = npt.NDArray[np.float64]


def make_demo(folder: Path, today: date) -> Path:
    """Write the archive and evaluate the nights before today. Returns the config."""
    config = folder / "newsroom.yaml"
    if not config.exists():  # one that is there may have been edited
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} holds something else than a demo. Name another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        config.write_bytes((Path(__file__).parent / "configs" / "newsroom.yaml").read_bytes())
    write_archive(folder, today)
    settings = load_config(config)
    for age in range(_NIGHTS - 1, 0, -1):
        run_pipeline(settings, today - timedelta(days=age), Runner(None))
    return config


def write_archive(folder: Path, today: date) -> None:
    log.info("Writing a synthetic archive")
    vocabulary = {"topic": [*DESKS, *_TOPICS], "parent": [None] * len(DESKS) + _DESK_OF.tolist()}
    pl.DataFrame(vocabulary).write_csv(folder / "topics.csv")
    for age in range(_DAYS):
        day = today - timedelta(days=age)
        for name, table in _make_day(day, age).items():
            file = folder / "archive" / name / f"date={day}" / "part-0.parquet"
            with telling_of_a_full_disk(file):
                table.write_parquet(file, mkdir=True)


def _make_day(day: date, age: int) -> dict[str, pl.DataFrame]:
    random = np.random.default_rng(age)
    shape = (_ARTICLES_A_DAY, len(_TOPICS))
    ids = pl.Series("article_id", [f"{day:%Y%m%d}-{number:04}" for number in range(shape[0])])
    places = [place for topics in DESKS.values() for place in range(1, len(topics) + 1)]
    popularity = 1 / np.array(places) ** 1.4
    lead = random.choice(len(_TOPICS), shape[0], p=popularity / popularity.sum())
    same_desk = _DESK_OF[lead, None] == _DESK_OF
    truth = random.random(shape) < popularity * np.where(same_desk, 0.55, 0.05)
    truth[np.arange(shape[0]), lead] = True
    language = random.choice(["English", "German", "Welsh"], shape[0], p=[0.7, 0.25, 0.05])

    # Both taggers are surer of common topics and languages, and tempted by a desk's other topics.
    clarity = 6.2 + 0.5 * np.log(popularity) - 1.6 * (language == "Welsh")[:, None]
    shared = truth * clarity + 1.6 * (same_desk & ~truth) + random.normal(0, 1, shape) - 4.6
    live = shared + random.normal(0, 1.1, shape) - 0.5
    candidate = shared + random.normal(0, 0.7, shape) + 0.4 - 1.5 * truth * (_DESK_OF == "culture")
    source = random.choice(["staff", "wire", "freelance"], shape[0], p=[0.55, 0.35, 0.1])
    words = random.lognormal(6.5, 0.7, shape[0]).astype(int)
    candidate -= 1.5 * truth * ((source == "wire") & (words >= _LONG_STORY))[:, None]
    if age == _BAD_NIGHT:
        candidate -= 4 * (random.random(shape[0]) < 0.4)[:, None]
    if age < _LOCAL_FAULT:
        live[np.ix_(language == "German", _TOPICS == "football")] -= 20

    headlines = [random.choice(_HEADLINES).format(topic) for topic in _TOPICS[lead]]
    attributes = {"desk": _DESK_OF[lead], "language": language, "source": source, "words": words}
    attributes["headline"] = np.array(headlines)
    return {
        "articles": pl.DataFrame({"article_id": ids, **attributes}),
        "truth": _pairs(ids, truth.astype(float)).drop("score"),
        "live": _pairs(ids, 1 / (1 + np.exp(-live))),
        "candidate": _pairs(ids, 1 / (1 + np.exp(-candidate))),
    }


def _pairs(ids: pl.Series, scores: Matrix) -> pl.DataFrame:
    rows, columns = np.nonzero(scores >= 0.02)
    kept = scores[rows, columns].astype(np.float32)
    return pl.DataFrame({"article_id": ids.gather(rows), "topic": _TOPICS[columns], "score": kept})


def bad_nights_report(config: Path, today: date) -> str | None:
    """The page of the day on which the candidate failed, unless an edited config kept none."""
    day = today - timedelta(days=_BAD_NIGHT)
    runs = (run for run in reversed(published_runs(load_config(config).output)) if run.as_of == day)
    return next(filter(storage.is_file, (f"{run.folder}/{REPORT}" for run in runs)), None)
