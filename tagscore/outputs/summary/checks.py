"""In words: which gates failed, which could not be judged, and which passed."""

import polars as pl

from tagscore.outputs.published import Published
from tagscore.outputs.summary.parts import Level, Note
from tagscore.results.gates.bounds import Status
from tagscore.results.words import count

_MOST_TOLD = 6

FAILED = pl.col("status") == Status.FAILED
PASSED = pl.col("status") == Status.PASSED
_UNDECIDED = ~FAILED & ~PASSED


def failed_checks(run: Published) -> list[Note]:
    return _tell(run.gates.filter(FAILED), "failed", "failed")


def other_checks(run: Published) -> list[Note]:
    undecided = _tell(run.gates.filter(_UNDECIDED), "info", "could not be judged in full")
    return undecided + _tell(run.gates.filter(PASSED), "passed", "passed")


def list_failures(run: Published) -> list[str]:
    """For an alert, which has no summary beside it. Doubts that failed a gate come first."""
    failed = run.gates.filter(FAILED)
    doubts = run.doubts.filter(pl.col("code").is_in(failed["doubt"].implode()))["message"]
    return [
        *(f"In doubt: {message}" for message in doubts),
        *(f"Gate {gate} failed: {message}" for gate, message in failed["gate", "message"].rows()),
    ]


def count_checks(run: Published) -> str:
    """As a sentence without its full stop."""
    total, failed, passed = (
        run.gates.filter(rows).height for rows in (pl.lit(True), FAILED, PASSED)
    )
    if failed:
        return f"{failed:,} of {count(total, 'check')} failed"
    if passed == total:
        few = {1: "The one check", 2: "Both checks"}
        return f"{few.get(total, f'All {total:,} checks')} passed"
    undecided = f"{total - passed:,} could not be judged in full"
    return f"{passed:,} of {count(total, 'check')} passed, and {undecided}"


def _tell(gates: pl.DataFrame, level: Level, outcome: str) -> list[Note]:
    """Each gate is heard once, before any is heard again."""
    in_turn = gates.sort(pl.int_range(pl.len()).over("gate"), maintain_order=True)
    told = in_turn.head(_MOST_TOLD).sort("gate", maintain_order=True)
    notes = [Note(level, f"Gate {gate}: {words}") for gate, words in told["gate", "message"].rows()]
    if untold := gates.height - told.height:
        notes.append(Note(level, f"{untold:,} more {outcome}. The table `gates` lists them all."))
    return notes
