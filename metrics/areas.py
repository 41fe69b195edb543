"""The sums behind average precision and ROC AUC, exact, from scores that stream by in order."""

from collections.abc import Iterable, Iterator

import polars as pl

AREA_SUMS = ("scored_true", "scored_false", "precision_sum", "misordered")
true, false = pl.col("scored_true"), pl.col("scored_false")
Totals = dict[str, pl.Series]  # each of AREA_SUMS, by topic number


def sum_areas(batches: Iterable[pl.DataFrame], topics: int) -> pl.DataFrame:
    """One row per topic number, and a last one for all cells at once.

    The batches have number, score and is_true, by falling score.
    """
    totals = {name: pl.zeros(topics + 1, pl.Float64, eager=True) for name in AREA_SUMS}
    for cells in _whole_ties(batches):
        _add_batch(totals, cells.sort("number", maintain_order=True))
        _add_batch(totals, cells.with_columns(number=pl.lit(topics, pl.UInt32)))
    return pl.DataFrame(totals)


def _whole_ties(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Batches that split no tie: each one's lowest score is held back, added up by topic."""
    held: list[pl.DataFrame] = []
    for batch in batches:
        if batch.is_empty():
            continue
        is_true = pl.col("is_true").cast(pl.Int64)
        counts = batch.select("number", "score", scored_true=is_true, scored_false=1 - is_true)
        cells = pl.concat([*held, counts], rechunk=True)
        is_lowest = cells["score"] == cells["score"].min()
        held = [cells.filter(is_lowest).group_by("number", "score").sum()]
        yield cells.filter(~is_lowest)
    yield from held


def _add_batch(totals: Totals, cells: pl.DataFrame) -> None:
    """The cells are sorted by number, then by falling score, and score below all earlier ones.

    A tie is a topic's cells with one score. Each true cell adds the precision at the end of its
    tie, and the false cells above it, of which the tied ones count half.
    """
    number, score = cells["number"], cells["score"]
    ends_topic = number.ne_missing(number.shift(-1))
    ends_tie = ends_topic | score.ne_missing(score.shift(-1))
    # Running sums over the whole batch, read at the end of each topic and of each tie.
    running = cells.select("number", true.cum_sum(), false.cum_sum())
    topic_ends = running.filter(ends_topic)
    ties = running.filter(ends_tie)
    ties = ties.with_columns(tied_true=_increase(true), tied_false=_increase(false))
    ties = ties.filter(pl.col("tied_true") > 0)
    topic_row = topic_ends["number"].search_sorted(ties["number"])

    def down_to_tie(name: str) -> pl.Series:
        """The topic's true or false cells that score at least as high as each tie."""
        of_topics_before = topic_ends[name].shift(fill_value=0).gather(topic_row)
        of_batches_before = totals[name].gather(ties["number"])
        return ties[name] - of_topics_before + of_batches_before

    true_above, false_above = down_to_tie("scored_true"), down_to_tie("scored_false")
    gains = ties.select("number").with_columns(
        precision_sum=ties["tied_true"] * true_above / (true_above + false_above),
        misordered=ties["tied_true"] * (false_above - ties["tied_false"] / 2),
    )
    _add_to(totals, gains.group_by("number").sum())
    _add_to(totals, topic_ends.select("number", _increase(true), _increase(false)))


def _increase(running: pl.Expr) -> pl.Expr:
    """What a running sum gained since the row before."""
    return running - running.shift(fill_value=0)


def _add_to(totals: Totals, sums: pl.DataFrame) -> None:
    """`sums` has one row per topic number, and some of AREA_SUMS."""
    for column in sums.drop("number"):
        total = totals[column.name]
        total.scatter(sums["number"], total.gather(sums["number"]) + column)
