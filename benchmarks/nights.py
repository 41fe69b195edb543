"""What a night costs in the synthetic newsroom: as it ages, and when its files are less tidy."""

import shutil
import sys
from pathlib import Path
from statistics import median

import polars as pl

from benchmarks.measure import DATA, Result, apart, tagscore
from benchmarks.newsroom import SETTINGS, Newsroom, date_of

NIGHTS = 3  # in a row, for each case
TIDY, YOUNG, OLD = "300 days", "100 days", "1,000 days"
LATE, CORRECTED = "300 days, predictions by scoring date", "300 days, a row for an old article"
UNWATCHED = "300 days, without timeline and shifts"
CASES = {  # the days before the first measured night, and the case to hold it against
    YOUNG: (100, None),
    OLD: (1000, YOUNG),
    UNWATCHED: (300, None),
    TIDY: (300, UNWATCHED),
    LATE: (300, TIDY),
    CORRECTED: (300, TIDY),
}


def newsroom(case: str) -> Newsroom:
    return Newsroom(DATA / "nights" / str(list(CASES).index(case)), by_scoring_date=case == LATE)


def write_days(case: str, days: range) -> None:
    for day in days:
        newsroom(case).write_day(day)


def write_correction(case: str, day: int, night: int) -> None:
    """That day's file of truth also tags one article from some months ago."""
    room = newsroom(case)
    old = room.tables(50 + 70 * night)["truth"].head(1).with_columns(topic=pl.lit("t1399"))
    room.write(pl.concat([room.tables(day)["truth"], old]), "truth", f"date={date_of(day)}", day)


def run_night(case: str, day: int) -> Result:
    settings = SETTINGS | dict.fromkeys(["timeline", "shifts"], case != UNWATCHED)
    return tagscore(newsroom(case).folder, fresh=False, as_of=date_of(day), **settings)


def size_of(*folders: Path) -> int:
    return sum(file.stat().st_size for folder in folders for file in folder.rglob("*.*"))


def main(names: list[str]) -> None:
    """All cases, or those that are named, which must include what they are held against."""
    cases = {name: CASES[name] for name in names or CASES}
    shutil.rmtree(DATA / "nights", ignore_errors=True)
    for case, (days, _) in cases.items():
        apart(write_days, case, range(days))
        run_night(case, days - 1)
    results: dict[str, list[Result]] = {case: [] for case in cases}
    for night in range(NIGHTS):
        for case, (days, _) in cases.items():
            apart(write_days, case, range(days + night, days + night + 1))
            if case == CORRECTED:
                apart(write_correction, case, days + night, night)
            results[case].append(run_night(case, days + night))

    seconds = {case: sorted(result.seconds for result in results[case]) for case in cases}
    print("| one day added to | seconds | range | peak MB | ratio |")
    print("| --- | ---: | ---: | ---: | --- |")
    for case, (_, against) in cases.items():
        times, peak = seconds[case], max(result.megabytes for result in results[case])
        ratio = f"{median(times) / median(seconds[against]):.2f} x {against}" if against else ""
        spread = f"{times[0]:.1f} to {times[-1]:.1f}"
        print(f"| {case} | {median(times):.1f} | {spread} | {peak:,.0f} | {ratio} |")
    folder = newsroom(OLD).folder
    inputs = size_of(*(folder / source for source in newsroom(OLD).tables(0)))
    state = size_of(folder / "reports/state")
    print(f"\nAt {OLD}, the state is {state / 1e6:.0f} MB: {state / inputs:.2f} x the input.")


if __name__ == "__main__":
    main(sys.argv[1:])
