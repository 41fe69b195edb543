"""`python -m benchmarks.shifts [FIRST_SEED]`: how often shifts cry wolf, and what they find.

Every night is a whole run on files, with the tables turned off that shifts do not read.
"""

import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.faults import KINDS, MODEL, Fault, topic_lost_in_a_slice
from benchmarks.measure import COUNTS_ONLY, DATA
from benchmarks.newsroom import MODELS, SLICES, Newsroom, date_of
from tagscore import evaluate

SEEDS = 12  # each is a newsroom of its own
NIGHTS = range(35, 53)  # by their day, which has a full baseline
LARGE, SMALL = 2000, 200  # articles a day
CLEAN, WEEK_OLD, SLIGHT = "clean", "any of these, a week old", "slight"


class Trial(NamedTuple):
    articles: int
    kind: str
    has_truth: bool
    alarm: bool  # whether there is any shift
    found: bool = False  # whether one is the fault's own cell
    first: bool = False  # whether that has position 1
    tags_lost: int = 0


def night(room: Newsroom, day: int, has_truth: bool) -> pl.DataFrame:
    report = evaluate(
        truth=room.folder / "truth" if has_truth else None,
        predictions={model: room.folder / model for model in MODELS},
        articles=room.folder / "articles",
        slices=list(SLICES),
        dates={"column": "date", "recent": []},
        as_of=date_of(day),
        output=room.folder / f"reports-{has_truth}",
        **COUNTS_ONLY | {"ranking": False, "traits": False, "timeline": False, "memory": "2GB"},
    )
    assert report.runs["shifts_note"].item() is None
    return report.shifts


def try_fault(room: Newsroom, kind: str, fault: Fault, days: range, has_truth: bool) -> Trial:
    """Plants it on those days, runs the last night, and mends the files again."""
    for day in days:
        room.write(fault.plant(room.tables(day)), MODEL, f"date={date_of(day)}", day)
    shifts = night(room, days[-1], has_truth)
    for day in days:
        room.write_day(day)
    positions = [shift["position"] for shift in shifts.to_dicts() if fault.is_named_by(shift)]
    lost = fault.tags_lost(room.tables(days[-1]))
    return Trial(
        room.articles, kind, has_truth, shifts.height > 0, bool(positions), 1 in positions, lost
    )


def try_nights(room: Newsroom) -> Iterator[Trial]:
    random = np.random.default_rng(room.seed)
    for day in range(NIGHTS[0]):
        room.write_day(day)
    for day in NIGHTS:
        room.write_day(day)
        for has_truth in (True, False):
            yield Trial(room.articles, CLEAN, has_truth, night(room, day, has_truth).height > 0)
        if room.articles == SMALL:
            continue
        tables, tonight = room.tables(day), range(day, day + 1)
        make = KINDS[(day + room.seed) % len(KINDS)]  # so that each kind meets weekends
        fault = make(tables, random)
        kind = make.__name__.replace("_", " ")
        yield try_fault(room, kind, fault, tonight, has_truth=True)
        # One harder trial a night. Each sort gets a round of all the kinds.
        match (day - NIGHTS[0]) // len(KINDS):
            case 0:
                yield try_fault(room, kind, fault, tonight, has_truth=False)
            case 1:
                fewest = int(random.integers(6, 20))
                slight = topic_lost_in_a_slice(tables, random, tags=(fewest, 2 * fewest))
                yield try_fault(room, SLIGHT, slight, tonight, has_truth=True)
            case _:
                yield try_fault(room, WEEK_OLD, fault, range(day - 7, day + 1), has_truth=True)


def try_newsroom(articles: int, seed: int) -> list[Trial]:
    with tempfile.TemporaryDirectory(dir=DATA) as folder:
        return list(try_nights(Newsroom(Path(folder), articles=articles, seed=seed)))


def print_table(rows: pl.DataFrame) -> None:
    lines = [rows.columns, ["---"] * rows.width, *rows.rows()]
    print("".join(f"| {' | '.join(map(str, line))} |\n" for line in lines))


def print_results(trials: pl.DataFrame) -> None:
    clean = trials.filter(kind=CLEAN).group_by("articles", "has_truth", maintain_order=True)
    print_table(clean.agg(nights=pl.len(), with_an_alarm=pl.sum("alarm")))
    outcomes = pl.len().alias("planted"), pl.sum("alarm", "found", "first")
    faults = trials.filter(~pl.col("kind").is_in([CLEAN, SLIGHT]))
    print_table(faults.group_by("has_truth", "kind").agg(*outcomes).sort("has_truth", "kind"))
    at_least = (pl.col("tags_lost") // 5 * 5).clip(upper_bound=15)
    slight = trials.filter(kind=SLIGHT).group_by(at_least)
    print_table(slight.agg(*outcomes).sort("tags_lost"))


def main(first_seed: int = 0) -> None:
    DATA.mkdir(exist_ok=True)
    seeds = range(first_seed, first_seed + SEEDS)
    with ProcessPoolExecutor(2, get_context("spawn")) as processes:
        rooms = [
            processes.submit(try_newsroom, articles, seed)
            for articles in (LARGE, SMALL)
            for seed in seeds
        ]
        print_results(pl.DataFrame([trial for room in rooms for trial in room.result()]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
