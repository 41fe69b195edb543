"""In words: which gates failed, which could not be judged, and which passed."""

import polars as pl

from tagscore.outputs.published import Published
from tagscore.outputs.summary.parts import Level, Note
from tagscore.results.gates.verdicts import Status
from tagscore.results.words import count

_MOST_TOLD = 6

FAILED = pl.col("status") == Status.FAILED
_UNDECIDED = pl.col("status").is_in([Status.NO_HISTORY, Status.NOT_JUDGED])

# A gate without history has still kept its `min` or `max`, if it has one.
HELD = (pl.col("status") == Status.PASSED) | (
    (pl.col("status") == Status.NO_HISTORY) & pl.col("bound").is_not_null()
)


def failed_checks(run: Published) -> list[Note]:
    return _tell(run.gates.filter(FAILED), "failed", "failed")


def other_checks(run: Published) -> list[Note]:
    undecided = _tell(run.gates.filter(_UNDECIDED), "info", "could not be judged in full")
    return undecided + _tell(run.gates.filter(status=Status.PASSED), "passed", "passed")


def count_checks(run: Published) -> str:
    """As a sentence without its full stop."""
    total, failed, held = (run.gates.filter(rows).height for rows in (pl.lit(True), FAILED, HELD))
    if failed:
        return f"{failed:,} of {count(total, 'check')} failed"
    if held == total:
        few = {1: "The one check", 2: "Both checks"}
        return f"{few.get(total, f'All {total:,} checks')} passed"
    return f"{held:,} of {count(total, 'check')} passed, and {total - held:,} could not be judged"


def _tell(gates: pl.DataFrame, level: Level, outcome: str) -> list[Note]:
    """Each gate is heard once, before any is heard again."""
    in_turn = gates.sort(pl.int_range(pl.len()).over("gate"), maintain_order=True)
    told = in_turn.head(_MOST_TOLD).sort("gate", maintain_order=True)
    notes = [Note(level, f"Gate {gate}: {words}") for gate, words in told["gate", "message"].rows()]
    if untold := gates.height - told.height:
        notes.append(Note(level, f"{untold:,} more {outcome}. The table `gates` lists them all."))
    return notes
