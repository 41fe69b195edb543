"""`python -m benchmarks.run [CASE ...]`: tagscore against its peers on 63M pairs."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.archive import Archive, partition, scatter
from benchmarks.measure import (
    COUNTS_ONLY,
    DATA,
    Result,
    apart,
    peer,
    require_within_budget,
    tagscore,
)

ARCHIVE = Archive()
ROUNDS = 3  # of all cases in turn, so that a slow spell of the machine hits no case alone
SIDES = ("truth", "predictions")


def prepare() -> None:
    ARCHIVE.write(DATA, *SIDES, "rival", "articles")
    Archive(days=4).write(DATA / "scored", "truth", "scored")
    for side in SIDES:
        scatter(DATA / side, DATA / "scattered" / side)


def one_day_added(traits: bool) -> Result:
    """The state of 19 days is there when the 20th arrives."""
    folder = DATA / "nightly"
    shutil.rmtree(folder, ignore_errors=True)

    def arrive(days: range) -> Result:
        for side in SIDES:
            (folder / side).mkdir(parents=True, exist_ok=True)
            for day in days:
                partition(folder / side, day).symlink_to(partition(DATA / side, day))
        return tagscore(folder, fresh=False, traits=traits, **COUNTS_ONLY)

    arrive(range(ARCHIVE.days - 1))
    return arrive(range(ARCHIVE.days - 1, ARCHIVE.days))


class Case(NamedTuple):
    run: Callable[[], Result]
    against: str | None = None
    agrees: bool = True  # with the Polars loop's counts


LOOP, SCORED = "Polars loop", DATA / "scored"
counts = partial(tagscore, **COUNTS_ONLY)
CASES = {
    LOOP: Case(partial(peer, "polars_loop", DATA)),
    "decode floor": Case(partial(peer, "floor", DATA), agrees=False),
    "one query": Case(partial(peer, "one_query", DATA), LOOP),
    "scikit-learn": Case(partial(peer, "scikit_learn", DATA), LOOP),
    "counts": Case(partial(counts, DATA, traits=False), LOOP),
    "counts, one day added": Case(partial(one_day_added, False), "counts"),
    "traits": Case(partial(counts, DATA), LOOP),
    "traits, one day added": Case(partial(one_day_added, True), "traits"),
    "traits, rows shuffled": Case(partial(counts, DATA / "scattered"), LOOP),
    "all defaults": Case(partial(tagscore, DATA), LOOP),
    "all defaults, on Prefect": Case(partial(tagscore, DATA, prefect=True), LOOP),
    "all defaults, two models, three slices": Case(
        partial(
            tagscore,
            DATA,
            predictions={"model": "predictions", "rival": "rival"},
            articles="articles",
            slices=["desk", "language", "author"],
        ),
        LOOP,
    ),
    "scored, no ranking": Case(
        partial(counts, SCORED, predictions="scored", ranking=False), agrees=False
    ),
    "scored": Case(
        partial(counts, SCORED, predictions="scored"), "scored, no ranking", agrees=False
    ),
}


def one_round(cases: dict[str, Case]) -> dict[str, Result]:
    """Run each case once, and say how it went, since the table is a long while coming."""
    results = {}
    for name, case in cases.items():
        result = results[name] = case.run()
        print(f"{name}: {result.seconds:.1f} s, {result.megabytes:,.0f} MB", file=sys.stderr)
    return results


def main(names: list[str]) -> None:
    """All cases, or the Polars loop and those that are named."""
    apart(prepare)
    cases = {name: case for name, case in CASES.items() if name in [LOOP, *(names or CASES)]}
    rounds = [one_round(cases) for _ in range(ROUNDS)]
    print("| case | best seconds | worst | peak MB | ratio |\n| --- | ---: | ---: | ---: | --- |")
    seconds = {name: sorted(results[name].seconds for results in rounds) for name in cases}
    for name, case in cases.items():
        answers = {results[other].answer for results in rounds for other in (name, LOOP)}
        if case.agrees and len(answers) > 1:
            sys.exit(f"{name} and the Polars loop disagree: {answers}")
        times, peak = seconds[name], max(results[name].megabytes for results in rounds)
        ratio = ""
        if case.against and case.against in cases:
            ratio = f"{times[0] / seconds[case.against][0]:.2f} x {case.against}"
        print(f"| {name} | {times[0]:.1f} | {times[-1]:.1f} | {peak:,.0f} | {ratio} |")
    require_within_budget(named for results in rounds for named in results.items())


if __name__ == "__main__":
    main(sys.argv[1:])
