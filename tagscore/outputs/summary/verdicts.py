"""In words: which of two models is better, and at what cost."""

from typing import Any, NamedTuple

import polars as pl

from tagscore.configs.errors import as_name
from tagscore.configs.model import ALL, RECENT
from tagscore.metrics.clusters import Draws
from tagscore.outputs.published import TOPIC_LABEL, Published
from tagscore.outputs.summary.parts import Note
from tagscore.results.metric_tables import overturned
from tagscore.results.words import count, day_in_words, listed, number, signed

Row = dict[str, Any]

_MOST_NAMED = 3  # topics or slice values

_INDEPENDENT = "if articles are independent"  # where nothing says which are copies of one story


class Verdict(NamedTuple):
    """Between one model and the reference."""

    notes: list[Note]
    winner: str | None = None  # beyond noise
    loser: str | None = None
    lead: float = 0
    weak_spot: Row | None = None  # of `comparisons`: where the winner is most behind
    is_open: bool = False  # whether only noise or too few articles keep it from naming one


def compare_models(run: Published) -> list[Verdict]:
    if not run.judges:
        return []
    return [_Comparison(run, model).verdict() for model in run.config.compared_models]


class _Comparison:
    """The user's costs decide, if there are any, and else F1 or F-beta."""

    def __init__(self, run: Published, model: str) -> None:
        self._run, self._model, self._reference = run, model, run.config.reference
        self._metric, self._title = "micro_f1", "micro F1"
        if run.config.beta != 1:
            self._metric, self._title = "micro_fbeta", "micro F-beta"
        self._deciding, self._deciding_title = self._metric, self._title
        if run.config.costs:
            self._deciding, self._deciding_title = "cost_per_article", "cost per article"
        is_own, is_whole = pl.col("model") == model, pl.col("slice") == ALL
        self._whole = run.comparisons(is_own, is_whole)
        self._sliced = run.comparisons(is_own, ~is_whole, pl.col("metric") == self._metric)

    def verdict(self) -> Verdict:
        row = self._row(self._deciding)
        if row is None or row["doubt"] or row["difference"] is None:
            words = (
                f"No verdict between {self._model} and {self._reference}: {self._why_none(row)}."
            )
            return Verdict([Note("warning", words)])
        articles = row["articles"] or self._run.articles_of(self._model)
        are_alike = all(self._run.articles_of(name) == articles for name in self._pair)
        scope = f"On all {count(articles, 'article')}"
        if self._run.about["skipped_articles"]:
            scope = f"On the {count(articles, 'article')} that every model answered"
        elif not are_alike:
            scope = f"On the {count(articles, 'article')} that both cover"
        words = f"{scope}, {self._difference(row)}{self._trade()}{self._with_advised_thresholds()}"
        notes = [Note("info", words, {"at": "scorecard"})]
        if not row["beyond_noise"]:
            notes += self._gains_and_losses(self._model) if are_alike else []
            return Verdict(notes, is_open=True)

        is_better = (row["difference"] > 0) != bool(self._run.config.costs)
        winner, loser = self._pair if is_better else self._pair[::-1]
        behind = self._where_behind(winner)
        weak_spots = behind.filter(pl.col("slice").is_in(self._run.plain_slices))
        notes += [*self._lately_behind(winner, behind), *self._weak_spots(winner, weak_spots)]
        if are_alike:
            notes += self._gains_and_losses(winner)
        weak_spot = next(weak_spots.iter_rows(named=True), None)
        return Verdict(notes, winner, loser, abs(row["difference"]), weak_spot)

    @property
    def _pair(self) -> tuple[str, str]:
        return self._model, self._reference

    def _rival_of(self, model: str) -> str:
        return self._reference if model == self._model else self._model

    def _row(self, metric: str) -> Row | None:
        return next(self._whole.filter(metric=metric).iter_rows(named=True), None)

    def _why_none(self, row: Row | None) -> str:
        if row is None or row["doubt"] is None:
            return "their periods share no judged article"
        doubted = [model for model in self._pair if self._run.is_in_doubt(model)]
        who = f"{doubted[0]} is" if len(doubted) == 1 else "their numbers are"
        return f"{who} in doubt (`{row['doubt']}`)"

    def _difference(self, row: Row) -> str:
        model, other, title = self._model, self._reference, self._deciding_title
        lower, upper, change = row["lower"], row["upper"], signed(row["difference"])
        if lower is None:
            has_few = "few_clusters" in self._run.findings["code"]
            why = "the clusters are too few" if has_few else "too few differ"
            return f"{model} against {other}: {title} {change}, but {why} to judge."
        condition = f", {_INDEPENDENT}" if row["draws"] == Draws.ARTICLES else ""
        change += f" (95% interval {signed(lower)} to {signed(upper)}{condition})"
        if not row["beyond_noise"]:
            return f"{model} and {other} are within noise of each other in {title}: {change}."
        side = "higher" if row["difference"] > 0 else "lower"
        return f"{model} has a {side} {title} than {other}, beyond noise: {change}."

    def _with_advised_thresholds(self) -> str:
        """If better thresholds would turn the verdict round."""
        found = self._run.open_findings.filter(code="thresholds_decide")["model"]
        unit = " in cost per article" if self._run.config.costs else ""
        for behind, lead in overturned(self._whole.lazy()).collect()["behind", "lead"].rows():
            if behind in found:
                return (
                    f" But thresholds decide it: with the advised ones, {behind} is ahead by "
                    f"{number(lead)}{unit}, on articles that took no part in their choice."
                )
        return ""

    def _trade(self) -> str:
        """If it gains on one side and loses on the other, both beyond noise."""
        real = dict(self._whole.filter("beyond_noise")["metric", "difference"].rows())
        precision, recall = real.get("micro_precision", 0), real.get("micro_recall", 0)
        if precision * recall >= 0:
            return ""
        return f" It is a trade: recall {signed(recall)}, and precision {signed(precision)}."

    def _where_behind(self, winner: str) -> pl.DataFrame:
        """The slice values in which it is worse beyond noise, the surest first."""
        margin = -pl.col("upper") if winner == self._model else pl.col("lower")
        return self._sliced.filter("beyond_noise", margin > 0).sort(-margin, "slice", "slice_value")

    def _lately_behind(self, winner: str, behind: pl.DataFrame) -> list[Note]:
        day = self._run.last_judged_day
        gap = behind.filter(slice=RECENT, slice_value="last_1d")["difference"].abs().to_list()
        if not (day and gap):
            return []
        words = (
            f"But on {day_in_words(day)}, {winner} is behind {self._rival_of(winner)} in "
            f"{self._title} by {number(gap[0])}."
        )
        return [Note("warning", words, {"at": "time"})]

    def _weak_spots(self, winner: str, rows: pl.DataFrame) -> list[Note]:
        if rows.is_empty():
            return []
        spots = []
        for row in rows.head(_MOST_NAMED).iter_rows(named=True):
            size = f" on {count(row['articles'], 'article')}" if row["articles"] else ""
            spots.append(
                f"{row['slice']} {as_name(row['slice_value'])} "
                f"({number(-abs(row['difference']))}{size})"
            )
        if rows.height > _MOST_NAMED:
            spots.append(f"{rows.height - _MOST_NAMED:,} more")
        words = (
            f"{winner} is worse than {self._rival_of(winner)} in {self._title}, beyond noise, for "
            f"{listed(spots)}."
        )
        return [Note("warning", words, topics_view(winner, rows.row(0, named=True)))]

    def _gains_and_losses(self, model: str) -> list[Note]:
        """The topics whose errors cost it much less than the other model, or much more."""
        other = self._rival_of(model)
        topics = self._run.topics.filter(slice=ALL)
        both = topics.filter(model=model).join(topics.filter(model=other), on="topic")
        gains = both.select("tp", label=TOPIC_LABEL, gain=pl.col("cost_right") - pl.col("cost"))
        # Fewer errors are no gain on a topic that it never finds.
        gains = gains.remove(pl.col("gain") > 0, tp=0)
        moves = []
        for verb, gain in (("gains", pl.col("gain")), ("loses", -pl.col("gain"))):
            most = gains.filter(gain > 0).sort(-gain, "label").head(_MOST_NAMED).collect()
            if most.height:
                names = [f'"{label}"' for label in most["label"]]
                moves.append(f"{verb} most on {listed(names)}")
        words = f"Against {other}, {model} {', and '.join(moves)}."
        return [Note("info", words, {"at": "topics"})] if moves else []


def topics_view(model: str, place: Row) -> dict[str, str]:
    """The page's view of that model's topics in a slice value."""
    return {"at": "topics", "model": model, "slice": place["slice"], "value": place["slice_value"]}
