"""`tagscore audit`: a weighted sample of articles, as a sheet for editors to fill in.

Where models agree, an article says nothing of which is better. So those on which they differ are
drawn more often, and stand for fewer others. This is priority sampling.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import SHEET_DONE, SHEET_SEPARATOR, SHEET_TOPICS, SHEET_WEIGHT
from tagscore.configs.model import Config
from tagscore.drilldown.one_pass import Exported, Inquiry
from tagscore.editors.unverified import write_unverified
from tagscore.editors.worklist import (
    ARTICLE_ID,
    MOST_ROWS,
    Chosen,
    Worklist,
    require_size,
    write_worklist,
)
from tagscore.inputs.days import Calendar
from tagscore.inputs.formats.spreadsheet_cells import guarded
from tagscore.inputs.rows import DAY
from tagscore.inputs.sheets import read_sheets
from tagscore.metrics.intervals import FEWEST_ARTICLES, Z
from tagscore.results.words import count
from tagscore.runtime.log import log
from tagscore.runtime.workspace import Workspace

_USUAL_SIZE = 300
_DAYS = 7
_FLOOR = 0.7  # of an article's size. With less, a few heavy articles make intervals miss.
_USUAL_F1 = 0.8
_ERRORS_TOGETHER = 1.4  # how much it adds to a variance that one article's errors come together

weight, tags = pl.col("weight"), pl.col("tags")


class Draw(NamedTuple):
    size: int | None  # by default 300 articles, or all unverified tags
    seed: int
    is_blank: bool
    only_unverified: bool


def write_audit(
    config: Config, to: str, draw: Draw, as_of: date | None, since: date | None, until: date | None
) -> Worklist:
    usual_size = MOST_ROWS if draw.only_unverified else _USUAL_SIZE
    size = usual_size if draw.size is None else draw.size
    require_size(size)
    if draw.only_unverified and draw.is_blank:
        raise InputError("--unverified lists tags, so --blank does not go with it. Remove one.")
    if draw.only_unverified:
        return write_unverified(Inquiry.of(config, as_of, since, until), to, size, draw.seed)

    as_of = as_of or config.date_at(datetime.now(UTC))
    if config.dates and not since:
        last_day = min(config.dates.last_watched_day(as_of), until or date.max)
        since = last_day - timedelta(days=_DAYS - 1)
    inquiry = Inquiry.of(_without_truth(config), as_of, since, until)
    audit = _Audit(inquiry, config.audits, size, draw.seed, draw.is_blank)
    return write_worklist(inquiry, to, "tags", audit.choose)


def _without_truth(config: Config) -> Config:
    """It judges every watched article, and each alike."""
    articles = config.articles and config.articles.model_copy(update={"weight": None})
    dates = config.dates and config.dates.model_copy(update={"truth_lag_days": 0, "recent": []})
    off: dict[str, Any] = {"truth": None, "audits": None, "slices": [], "gates": []}
    changes = {"population": "union", "articles": articles, "dates": dates}
    return config.model_copy(update=off | changes)


@dataclass(frozen=True)
class _Audit:
    inquiry: Inquiry
    earlier_sheets: str | None
    size: int
    seed: int
    is_blank: bool

    def choose(self, workspace: Workspace, exported: Exported) -> Chosen:
        """The rows are in a random order, so that a sheet's first part is a fair sample too."""
        drawn = _weigh(self._rank(workspace, exported), self.size).sort("place", "article_id")
        topics = pl.lit(None, pl.String)
        if not self.is_blank:
            prefilled = _prefilled(workspace, exported, drawn)
            drawn = drawn.join(prefilled, on="article_id", how="left", maintain_order="left")
            topics = pl.col("topics")
        # With three decimals, a weight could be taken for one in the thousands.
        before = {"article_id": ARTICLE_ID, SHEET_WEIGHT: weight.round(2)}
        after = {SHEET_TOPICS: topics, SHEET_DONE: pl.lit(None, pl.String)}
        notes = [self._scope(drawn, exported), self._promise(drawn), self._next_step()]
        return Chosen(drawn, before, after, notes, list(self._warnings(drawn, workspace)))

    def _rank(self, workspace: Workspace, exported: Exported) -> pl.DataFrame:
        """One article more than the sheet takes."""
        of_shards = [
            list(zip(*by_model.values(), strict=True))
            for by_model in (exported.articles, exported.cells)
        ]
        files = [Path(workspace.new_shared_path()) for _ in of_shards[0]]
        with workspace.database() as database:
            for done, (articles, cells) in enumerate(zip(*of_shards, strict=True)):
                log.info("Comparing the models", extra={"progress": (done, len(files))})
                with database.using(articles=articles, cells=cells):
                    database.write("editors/differences", files[done])
            with database.using(differences=files):
                values = {"floor": _FLOOR, "seed": str(self.seed), "most": self.size + 1}
                return database.read("editors/draw", **values)

    def _scope(self, drawn: pl.DataFrame, exported: Exported) -> str:
        config = self.inquiry.config
        words = f"Drew {drawn.height:,} of {count(drawn['population'][0], 'article')}"
        if config.dates:
            days = Calendar.of(config, self.inquiry.run.as_of).judged
            dated = exported.totals.tallies.judged(days).articles_by_day[DAY]
            words += f", dated {dated[0]} to {dated[-1]}"
        if not config.articles:
            words += ". Without `articles`, those are the ones for which a model has a row"
        return f"{words}."

    def _promise(self, drawn: pl.DataFrame) -> str:
        if drawn.height < FEWEST_ARTICLES or not drawn["tags"].sum():
            return f"An interval needs {FEWEST_ARTICLES} articles, and some tags."
        words = (
            f"Expect a 95% interval of about {_reach_of_f1(drawn):.3f} to either side of a micro "
            f"F1 near {_USUAL_F1}"
        )
        shared = drawn.filter(pl.col("models") > 1)
        if shared["differing"].sum():
            words += (
                f", and of {_reach_of_difference(shared):.3f} for a difference between two models"
            )
        elif shared.height:
            words += ". The models agree on all of these articles, so none can be shown better"
        if drawn["population"][0] >= 4 * drawn.height:
            words += ". Four times the articles halve that"
        return f"{words}."

    def _next_step(self) -> str:
        task = "fill in" if self.is_blank else "mend"
        words = (
            f"Have editors {task} `topics`, with {SHEET_SEPARATOR} between them, and put an x in "
            "`done`. Then name the file in `audits`, in place of `truth`."
        )
        if self.is_blank:
            return words
        return f"{words} Prefilled tags can sway an editor; --blank leaves them out."

    def _warnings(self, drawn: pl.DataFrame, workspace: Workspace) -> Iterator[str]:
        if self.earlier_sheets is None:
            return
        with suppress(InputError):  # there may be none yet, or one may be half edited
            sheets = read_sheets(self.earlier_sheets, workspace.scratch)
            again = sheets.join(drawn, on="article_id", how="semi")
            if again.height:
                yield (
                    f"{again['file'][0]} was drawn from some of the same days, and has some of the "
                    "same articles. `audits` cannot take both: keep one, or draw later days with "
                    "--since."
                )


def _weigh(ranked: pl.DataFrame, wanted: int) -> pl.DataFrame:
    """The first articles, each with the number that it stands for.

    That is the next one's priority over its size, and at least 1. Those that were not sure to be
    drawn are then scaled, so that all add up to the population.
    """
    if ranked.height <= wanted:
        return ranked.with_columns(weight=1.0)
    drawn = ranked.head(wanted).with_columns(weight=ranked["priority"][wanted] / pl.col("size"))
    is_sure = weight <= 1
    scale = (pl.col("population") - is_sure.sum()) / weight.filter(~is_sure).sum()
    return drawn.with_columns(weight=pl.when(is_sure).then(1).otherwise(weight * scale).clip(1))


def _reach_of_f1(drawn: pl.DataFrame) -> float:
    """With T true and predicted tags, an F1 of F has a variance of F (1 - F) (2 - F) / T."""
    return _reach(drawn, 2 * tags * _USUAL_F1 * (1 - _USUAL_F1) * (2 - _USUAL_F1))


def _reach_of_difference(drawn: pl.DataFrame) -> float:
    """A tag on which two models differ moves their difference by about 1 / T."""
    return _reach(drawn, pl.col("differing"))


def _reach(drawn: pl.DataFrame, squares: pl.Expr) -> float:
    """Half the width of an interval, if each article adds those squares over T² to the variance."""
    variance = (weight**2 * squares).sum() / (2 * weight * tags).sum() ** 2
    return Z * math.sqrt(_ERRORS_TOGETHER * drawn.select(variance).item())


def _prefilled(workspace: Workspace, exported: Exported, drawn: pl.DataFrame) -> pl.DataFrame:
    """One row per article with tags: article_id, topics. A made-up topic cannot be true."""
    with (
        workspace.database() as database,
        database.using(cells=exported.all_cells, drawn=drawn.select("article_id")),
    ):
        pairs = database.read("editors/drawn_tags")
    pairs = pairs.join(exported.totals.vocabulary, on="topic", how="semi")
    if (joined := pairs.filter(pl.col("topic").str.contains(SHEET_SEPARATOR, literal=True))).height:
        raise InputError(
            f'The topic "{joined["topic"].sort()[0]}" has a {SHEET_SEPARATOR}, which parts topics '
            "in a sheet. Rename it with `aliases`; or if it is several, set the model's "
            "`separator`."
        )
    topics = guarded(pl.col("topic").sort()).str.join(SHEET_SEPARATOR)
    return pairs.group_by("article_id").agg(topics=topics)
