"""`python -m benchmarks.shifts [FIRST_SEED [STUDY]]`: false incidents, and faults that are found.

STUDY is the name of one function in `STUDIES`. By default all are run.
"""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.faults import KINDS, MODEL, SLIDES, Fault, Tables, topic_lost_in_a_slice
from benchmarks.monitoring import Nights
from benchmarks.newsroom import MODELS, Newsroom
from tagscore.results.incidents.incident import Status

SEEDS = 12  # each is a newsroom of its own
HISTORY = 35  # days before the first night
LARGE, SMALL = 2000, 200  # articles a day
CLEAN_NIGHTS, UNMENDED_NIGHTS, NIGHTS_TO_RECOVER = 42, 30, 3
SLIDE = 0.1  # in F1


class Outcome(NamedTuple):
    study: str
    question: str
    answer: bool


def _days(articles: int, seed: int, is_eventful: bool) -> Callable[[int], Tables]:
    return cache(Newsroom(Path(), articles=articles, seed=seed, is_eventful=is_eventful).tables)


def _history(tables: Callable[[int], Tables], days: int, nights: Nights) -> Nights:
    for day in range(days):
        nights.add(tables(day))
    return nights


def clean_nights(seed: int) -> Iterator[Outcome]:
    for articles in (LARGE, SMALL):
        tables = _days(articles, seed, is_eventful=True)
        for has_truth in (True, False):
            nights = _history(tables, HISTORY, Nights(tuple(MODELS), has_truth))
            for day in range(HISTORY, HISTORY + CLEAN_NIGHTS):
                nights.add(tables(day))
                question = f"{articles:,} a day, {'with' if has_truth else 'without'} truth"
                yield Outcome("clean nights that open an incident", question, bool(nights.run()))


def first_nights(seed: int) -> Iterator[Outcome]:
    """Three rounds of all kinds of fault. Each night also has one harder trial."""
    tables, random = _days(LARGE, seed, is_eventful=False), np.random.default_rng(seed)
    days = range(HISTORY, HISTORY + 3 * len(KINDS))
    judged, watched = (
        _history(tables, days[-1], Nights(tuple(MODELS), has_truth)) for has_truth in (True, False)
    )

    def trial(clean: Nights, fault: Fault, faulty: range, study: str, kind: str) -> list[Outcome]:
        nights = clean.after(faulty[0])
        for day in faulty:
            nights.add(fault.plant(tables(day)))
        named = [fault.is_named_by(each) for each in nights.run() if each.model in (MODEL, None)]
        first = [Outcome(study, "of those, it comes first", named[0])] if any(named) else []
        return [Outcome(study, kind, any(named)), *first]

    for day in days:
        make = KINDS[(day + seed) % len(KINDS)]  # so that each kind meets weekends
        fault, kind = make(tables(day), random), make.__name__.replace("_", " ")
        tonight = range(day, day + 1)
        yield from trial(judged, fault, tonight, "named on its first night", kind)
        match (day - HISTORY) // len(KINDS):
            case 0:
                yield from trial(watched, fault, tonight, "the same without truth", kind)
            case 1:
                fewest = int(random.integers(6, 20))
                slight = topic_lost_in_a_slice(tables(day), random, tags=(fewest, 2 * fewest))
                size = ("under 5", "5 to 9", "10 or more")[
                    min(2, slight.tags_lost(tables(day)) // 5)
                ]
                yield from trial(judged, slight, tonight, "a slight loss", f"{size} tags")
            case _:
                yield from trial(judged, fault, range(day - 7, day + 1), "a week old", "any kind")


def lasting_faults(seed: int) -> Iterator[Outcome]:
    """Each is mended after 30 nights, and in another run of nights after two."""
    tables, random = _days(LARGE, seed, is_eventful=True), np.random.default_rng(seed)
    clean = _history(tables, HISTORY + len(KINDS), Nights((MODEL,)))
    for start, make in enumerate(np.roll(np.array(KINDS), seed), HISTORY):
        fault = make(tables(start), random)
        for length in (2, UNMENDED_NIGHTS):
            nights, open_by_night = clean.after(start), []
            for day in range(start, start + length + NIGHTS_TO_RECOVER):
                nights.add(fault.plant(tables(day)) if day < start + length else tables(day))
                nights.run()
                still_open = [each for each in nights.incidents if each.status == Status.OPEN]
                open_by_night.append({(each.scope, each.opened_on) for each in still_open})
            while_faulty = [each for each in open_by_night[:length] if each]
            study = f"a fault of {length} nights"
            yield Outcome(study, "is found", bool(while_faulty))
            if while_faulty:
                found_on = open_by_night.index(while_faulty[0])
                has_lasted = bool(set.intersection(*open_by_night[found_on:length]))
                yield Outcome(study, "stays open to its end", has_lasted)
                has_recovered = open_by_night[length - 1].isdisjoint(open_by_night[-1])
                yield Outcome(study, "has recovered 3 nights later", has_recovered)


def slides(seed: int) -> Iterator[Outcome]:
    tables, random = _days(LARGE, seed, is_eventful=True), np.random.default_rng(seed)
    starts = (HISTORY, HISTORY + 17, HISTORY + 34)
    clean = _history(tables, max(starts), Nights((MODEL,)))
    for start in starts:
        for length in (16, 60):
            for spoil in SLIDES:
                nights, lost = clean.after(start), 0.0
                while lost < 0.04 and not any(
                    each.status == Status.OPEN for each in nights.incidents
                ):
                    lost += SLIDE / length
                    nights.add(spoil(tables(len(nights.days)), lost, random))
                    nights.run()
                for limit in (0.04, 0.02):
                    question = f"is found before {limit} is lost"
                    yield Outcome(f"a slide over {length} days", question, lost < limit - 1e-9)


STUDIES = {study.__name__: study for study in (clean_nights, first_nights, lasting_faults, slides)}


def _outcomes(study: Callable[[int], Iterator[Outcome]], seed: int) -> list[Outcome]:
    return list(study(seed))


def main(first_seed: str = "0", *names: str) -> None:
    os.environ["POLARS_MAX_THREADS"] = "1"  # of each process
    seeds = range(int(first_seed), int(first_seed) + SEEDS)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as processes:
        for study in [STUDIES[name] for name in names or STUDIES]:
            outcomes = processes.map(_outcomes, [study] * SEEDS, seeds)
            rows = pl.DataFrame(list(chain.from_iterable(outcomes)))
            sums = rows.group_by("study", "question").agg(pl.sum("answer"), pl.len())
            for name, question, times, trials in sums.sort("study", "question").rows():
                print(f"{name}: {question}: {times} of {trials}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
