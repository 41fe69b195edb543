"""`python -m benchmarks.run`: tagscore against its peers on 61M pairs. About ten minutes."""

import shutil
import sys

from benchmarks.archive import Archive, partition, scatter
from benchmarks.measure import COUNTS_ONLY, DATA, Result, apart, peer, tagscore

ARCHIVE = Archive()
SIDES = ("truth", "predictions")


def prepare() -> None:
    ARCHIVE.write(DATA, *SIDES, "rival", "articles")
    Archive(days=4).write(DATA / "scored", "truth", "scored")
    for side in SIDES:
        scatter(DATA / side, DATA / "scattered" / side)


def show(case: str, result: Result, against: str = "", other: Result | None = None) -> Result:
    ratio = f"{result.seconds / other.seconds:.2f} x {against}" if other else ""
    print(f"| {case} | {result.seconds:.1f} | {result.megabytes:,.0f} | {ratio} |", flush=True)
    return result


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


def main() -> None:
    apart(prepare)
    print("| case | seconds | peak MB | ratio |\n| --- | ---: | ---: | --- |")
    show("decode floor", peer("floor", DATA))
    query = show("one DuckDB query", peer("one_query", DATA))

    def compare(
        case: str, result: Result, against: str = "one query", other: Result = query
    ) -> Result:
        if result.answer != query.answer:
            sys.exit(f"{case} counts {result.answer}, and the one query {query.answer}")
        return show(case, result, against, other)

    compare("scikit-learn, sparse", peer("scikit_learn", DATA))
    for traits, words in ((False, "`traits: false`"), (True, "with traits")):
        full = compare(f"aligned, {words}", tagscore(DATA, traits=traits, **COUNTS_ONLY))
        compare(f"one day added, {words}", one_day_added(traits), "its full run", full)
    compare("hashed, with traits", tagscore(DATA / "scattered", **COUNTS_ONLY))
    usual = compare("all defaults: traits, examples, confusions, report", tagscore(DATA))
    flow = tagscore(DATA, prefect=True)
    compare("all defaults, on embedded Prefect", flow, "without Prefect", usual)
    models = {"model": "predictions", "rival": "rival"}
    sliced = {"articles": "articles", "slices": ["desk", "language", "author"]}
    compare("all defaults, two models, three slices", tagscore(DATA, predictions=models, **sliced))

    scored = DATA / "scored"
    plain = tagscore(scored, predictions="scored", ranking=False, **COUNTS_ONLY)
    show("2M articles with 20 scores each, `ranking: false`", plain)
    ranked = tagscore(scored, predictions="scored", **COUNTS_ONLY)
    show("the same with ranking", ranked, "`ranking: false`", plain)


if __name__ == "__main__":
    main()
