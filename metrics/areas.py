"""The sums behind average precision and ROC AUC, exact, from scores that stream by in order."""

from collections.abc import Iterable, Iterator

import polars as pl

_SUMS = ("scored_true", "scored_false", "precision_sum", "misordered")
true, false = pl.col("scored_true"), pl.col("scored_false")


def sum_areas(batches: Iterable[pl.DataFrame], topics: int) -> pl.DataFrame:
    """One row per topic number, and a last one for all cells at once.

    The batches have number, score and is_true, by falling score.
    """
    totals = {name: pl.zeros(topics + 1, pl.Float64, eager=True) for name in _SUMS}
    for cells in _whole_ties(batches):
        _add(totals, cells.sort("number", maintain_order=True))
        _add(totals, cells.with_columns(number=pl.lit(topics, pl.UInt32)))
    return pl.DataFrame(totals)


def _whole_ties(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Batches that split no tie: each one's lowest score is held back, added up by topic."""
    held: list[pl.DataFrame] = []
    for batch in batches:
        is_true = pl.col("is_true").cast(pl.Int64)
        counts = batch.select("number", "score", scored_true=is_true, scored_false=1 - is_true)
        cells = pl.concat([*held, counts], rechunk=True)
        is_lowest = cells["score"] == cells["score"].min()
        held = [cells.filter(is_lowest).group_by("number", "score").sum()]
        yield cells.filter(~is_lowest)
    yield from held


def _add(totals: dict[str, pl.Series], cells: pl.DataFrame) -> None:
    """The cells are sorted by number, then by falling score."""
    number, score = cells["number"], cells["score"]
    ends_topic = number.ne_missing(number.shift(-1))
    ends_tie = ends_topic | score.ne_missing(score.shift(-1))
    # Running sums over the whole batch, read at the end of each tie and of each topic.
    running = cells.select("number", true.cum_sum(), false.cum_sum())
    ends = running.filter(ends_topic)
    ties = running.filter(ends_tie).with_columns(tied_true=_step(true), tied_false=_step(false))
    ties = ties.filter(pl.col("tied_true") > 0)
    place = ends["number"].search_sorted(ties["number"])
    true_above, false_above = (
        ties[name]
        - ends[name].shift(fill_value=0).gather(place)
        + totals[name].gather(ties["number"])
        for name in ("scored_true", "scored_false")
    )
    gains = ties.select("number").with_columns(
        precision_sum=ties["tied_true"] * true_above / (true_above + false_above),
        misordered=ties["tied_true"] * (false_above - ties["tied_false"] / 2),
    )
    counts = ends.select("number", _step(true), _step(false))
    for sums in (gains.group_by("number").sum(), counts):
        numbers, *columns = sums.get_columns()
        for column in columns:
            totals[column.name].scatter(numbers, totals[column.name].gather(numbers) + column)


def _step(running: pl.Expr) -> pl.Expr:
    return running - running.shift(fill_value=0)
