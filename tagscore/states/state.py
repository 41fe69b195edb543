"""What a state is. docs/extending.md shows how to add one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.days import Calendar, Days
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import DAY
from tagscore.matching.lineup import Lineup
from tagscore.matching.slice_values import SLICE_NUMBER
from tagscore.metrics.jackknife import LOT
from tagscore.sql.database import Database, query_text
from tagscore.states.merge.totals import Totals
from tagscore.states.store.counted import Settings, StoredState

T = TypeVar("T")

_RESERVED = {"article", "segment", "weight", "value", "len", "status", DAY, LOT, SLICE_NUMBER}
POWERS = {"estimated": 1, "squared": 2, "fourth": 4}  # of the weight, in each kind of weighted sum


def every_model(config: Config, inputs: Inputs) -> list[str]:
    return list(config.predictions)


def judged_models(config: Config, inputs: Inputs) -> list[str]:
    """All, unless there is no truth to hold them against."""
    return list(config.predictions) if config.truth else []


def ordered_models(config: Config, inputs: Inputs) -> list[str]:
    """Those with scores or an order, unless `ranking` is off or truth is not of whole articles."""
    return inputs.ordered_models if config.ranking and config.truth and not config.is_masked else []


def ranked_models(config: Config, inputs: Inputs) -> list[str]:
    """Those with scores, unless `ranking` is off or there is no truth."""
    return inputs.scored_models if config.ranking and config.truth else []


def advised_models(config: Config, inputs: Inputs) -> list[str]:
    """All, if any is ranked: one without scores is held against the others' advised thresholds."""
    return list(config.predictions) if ranked_models(config, inputs) else []


def masked_models(config: Config, inputs: Inputs) -> list[str]:
    return list(config.predictions) if config.is_masked else []


def monitored_models(config: Config, inputs: Inputs) -> list[str]:
    return list(config.predictions) if config.has_shifts else []


def every_source(config: Config, inputs: Inputs) -> list[str]:
    return list(config.sources)


def own_days(config: Config, calendar: Calendar, source: str) -> Days:
    """The judged days, within the source's period if it has one."""
    return calendar.judged_for(source)


def monitored_days(config: Config, calendar: Calendar, model: str) -> Days:
    assert calendar.monitored
    return calendar.monitored & calendar.watched_for(model)


def all_days(config: Config, calendar: Calendar, source: str) -> Days:
    return Days()


def no_settings(config: Config) -> Settings:
    return {}


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """What both kinds of state declare."""

    name: str
    # The sources that it is counted for. With none, it is off in that run.
    needed_for: Callable[[Config, Inputs], list[str]] = judged_models
    # The days that a source's stored rows are merged over.
    days: Callable[[Config, Calendar, str], Days] = own_days
    # The values that its count depends on, which a query takes as $parameters.
    settings: Callable[[Config], Settings] = no_settings
    # Each of its keys and sums, topics aside, for a model that predicts and scores nothing.
    # A metric's empty baseline needs it. A `State` that has it is also counted by lot.
    without_predictions: Mapping[str, pl.Expr | int] | None = None

    @property
    def serves_metrics(self) -> bool:
        return self.without_predictions is not None


@dataclass(frozen=True, kw_only=True)
class State(Declaration):
    """Counts that add up over articles.

    It reads tables of a lineup, and has sums for each value of its keys. These are added up over
    articles, days and shards. `weightings` says which weighted sums come with each, such as
    `estimated_tp` with `tp`.
    """

    # Attributes of the classes of lineups, in matching/.
    reads: tuple[str, ...]
    keys: tuple[str, ...] = ()
    # A state of one table says what each row adds to each sum: true adds 1, and null nothing. Any
    # other has a query, by its path in sql/ without ".sql", and just names the sums that it gives.
    sums: Mapping[str, pl.Expr] | tuple[str, ...]
    query: str | None = None
    # Its articles count by their weight if `estimated`, by its square if `squared`, and by its
    # fourth power if `fourth`. In a run without weights, these sums equal the plain one.
    weightings: tuple[Literal["estimated", "squared", "fourth"], ...] = ("estimated",)
    # Topic numbers hold in one shard only. These keys become names, as the key `topic` always does.
    other_topic_keys: tuple[str, ...] = ()
    by_slice: bool = False  # whether it is counted for every slice value, and not just for all
    # The articles whose rows it counts: the judged ones, the watched ones, or all, with those that
    # the run leaves out. Unless they are the judged ones, its sums keep the keys `day` and
    # `status`. They then have every day, or with slices those that are not folded.
    whose: Literal["judged", "watched", "all"] = "judged"
    source_column: str = "model"  # the column of its sums that names the source

    def __post_init__(self) -> None:
        counts_rows = isinstance(self.sums, Mapping)
        if counts_rows == bool(self.query) or (counts_rows and len(self.reads) > 1):
            raise ValueError(
                f"The state {self.name} needs either a query, or one table and an expression for "
                "each sum."
            )
        for name, term in self.sums.items() if isinstance(self.sums, Mapping) else ():
            if not term.meta.is_row_separable():
                raise ValueError(f"The sum {name} aggregates. Say what one row adds: pl.lit(1).")
        if taken := _RESERVED.intersection([*self.keys, *self.sums]):
            raise ValueError(f"The state {self.name} needs other names than {sorted(taken)}.")
        if not set(self.other_topic_keys) <= set(self.keys):
            raise ValueError(f"other_topic_keys of the state {self.name} must be among its keys.")
        is_a_tally = self.reads == ("presence",) and not (self.by_slice or self.weightings)
        if self.whose == "all" and not is_a_tally:
            raise ValueError(
                f"The state {self.name} counts every article. Those that the run leaves out have "
                "no slices or weights, and only the table `presence` has their rows."
            )
        if self.without_predictions is None:
            return
        columns = [name for name in [*self.keys, *self.sums] if name not in self.topic_keys]
        if forgotten := [name for name in columns if name not in self.without_predictions]:
            raise ValueError(f"without_predictions of the state {self.name} lacks {forgotten}.")

    @property
    def topic_keys(self) -> list[str]:
        return [key for key in self.keys if key == "topic" or key in self.other_topic_keys]

    @property
    def stored_heading(self) -> list[str]:
        """The keys that its stored rows have before its own. Only the slice `all` has lots."""
        status = ["status"] if self.keeps_days else []
        lot = [LOT] if self.serves_metrics else []
        return [SLICE_NUMBER, DAY, *status, *lot]

    @property
    def names_its_slice(self) -> bool:
        """Metrics go by slice value, even those that only have `all`."""
        return self.by_slice or self.serves_metrics

    @property
    def keeps_days(self) -> bool:
        return self.whose != "judged"

    @property
    def weighted_sums(self) -> dict[str, tuple[str, int]]:
        """Their names, each with that of its plain sum and the power of the weight."""
        kinds = self.weightings
        return {f"{kind}_{name}": (name, POWERS[kind]) for kind in kinds for name in self.sums}

    def stored_sums(self, is_weighted: bool) -> list[str]:
        """The sums in the files of a run with weights, or of one without."""
        return [*self.sums, *self.weighted_sums] if is_weighted else list(self.sums)

    def definition(self) -> Any:
        """All that its stored rows depend on, besides the shard, the settings and the code."""
        terms = self.sums.values() if isinstance(self.sums, Mapping) else ()
        rows = (
            [term.meta.serialize().hex() for term in terms],
            self.query and query_text(self.query),
        )
        columns = self.keys, list(self.sums), self.weightings, self.topic_keys
        return self.reads, rows, columns, self.stored_heading, self.by_slice, self.whose


@dataclass(frozen=True, kw_only=True)
class CustomState(Declaration, Generic[T]):
    """A state that is not a sum, and so brings its own ways to count and to merge."""

    count: Callable[[Lineup, Settings, Database, Path], None]  # writes a shard's file
    # Writes a block's file, like a shard's, from those of its parts. The date stands for all days.
    combine: Callable[[StoredState, date, Path], None]
    merge: Callable[[StoredState, Totals], T]  # gives the result for one source

    def definition(self) -> Any:
        """Its functions are part of the code, whose version is in every cache key."""
        return None


AnyState = State | CustomState[Any]
