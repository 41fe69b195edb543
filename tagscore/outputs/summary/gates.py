"""In words: which gates failed, which could not be judged, and which passed."""

import polars as pl

from tagscore.outputs.published import Published
from tagscore.outputs.summary.parts import Level, Note
from tagscore.results.gates.bounds import Status

_MOST_TOLD = 6
_INCIDENTS = {"at": "incidents"}  # the view of a gate that they have failed

FAILED = pl.col("status") == Status.FAILED
PASSED = pl.col("status") == Status.PASSED
_UNDECIDED = ~FAILED & ~PASSED


def failed_gates(run: Published) -> list[Note]:
    return _tell(run.gates.filter(FAILED), "failed", "failed")


def other_gates(run: Published) -> list[Note]:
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


def count_gates(run: Published) -> str:
    """As a sentence without its full stop. A gate has a row for each model and slice value."""
    gates = run.gates.group_by("gate").agg(failed=FAILED.any(), passed=PASSED.all())
    total, failed, passed = gates.height, int(gates["failed"].sum()), int(gates["passed"].sum())
    if total == 1:
        outcome = "failed" if failed else "passed" if passed else "could not be judged in full"
        return f"The one gate {outcome}"
    if failed:
        return f"{failed:,} of {total:,} gates failed"
    if passed == total:
        return "Both gates passed" if total == 2 else f"All {total:,} gates passed"
    return (
        f"{passed:,} of {total:,} gates passed, and {total - passed:,} could not be judged in full"
    )


def _tell(gates: pl.DataFrame, level: Level, outcome: str) -> list[Note]:
    """Each gate is heard once, before any is heard again."""
    in_turn = gates.sort(pl.int_range(pl.len()).over("gate"), maintain_order=True)
    told = in_turn.head(_MOST_TOLD).sort("gate", maintain_order=True)
    notes = [
        Note(
            level,
            f"Gate {gate}: {words}",
            _INCIDENTS if code == "shift" and level == "failed" else {},
        )
        for gate, words, code in told["gate", "message", "finding"].rows()
    ]
    if untold := gates.height - told.height:
        notes.append(Note(level, f"{untold:,} more {outcome}. The table `gates` lists them all."))
    return notes
