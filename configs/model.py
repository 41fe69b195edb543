"""The config. docs/config.md describes each key."""

from datetime import date, datetime, timedelta
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    BeforeValidator,
    ByteSize,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    field_validator,
    model_validator,
)

from tagscore.configs.errors import suggest
from tagscore.configs.gates import Gate
from tagscore.configs.inputs import Articles, Input, Pairs, Predictions, Topics
from tagscore.configs.section import Location, Name, Precision, Section

TRUTH = "truth"
ARTICLES = "articles"
ALL = "all"
RECENT = "recent"
ONLY_MODEL = "model"
PROPENSITY = "ranking.propensity.truth"  # an input too, which is named by its key


class TopicCosts(Section):
    invented: NonNegativeFloat | None = None
    missed: NonNegativeFloat | None = None


class Costs(Section):
    invented: NonNegativeFloat = 1
    missed: NonNegativeFloat = 1
    topics: dict[Name, TopicCosts] = Field(default_factory=dict)


class Dates(Section):
    column: Name = "date"
    recent: list[Annotated[PositiveInt, Field(le=36_500)]] = Field(default=[1, 7, 30])
    lag_days: Annotated[NonNegativeInt, Field(le=36_500)] = 0
    truth_lag_days: Annotated[NonNegativeInt, Field(le=36_500)] = 0
    since: date | None = None

    def last_watched_day(self, as_of: date) -> date:
        return as_of - timedelta(days=self.lag_days)

    def last_judged_day(self, as_of: date) -> date:
        return self.last_watched_day(as_of) - timedelta(days=self.truth_lag_days)

    def windows(self, as_of: date) -> dict[str, date]:
        """The first day of each value of the `recent` slice."""
        last = self.last_judged_day(as_of)
        return {f"last_{days}d": last - timedelta(days=days - 1) for days in self.recent}


class Propensity(Section):
    truth: Pairs  # of the articles that the models were trained on
    a: Annotated[PositiveFloat, Field(le=10)] = 0.55
    b: Annotated[float, Field(ge=0.001)] = 1.5


class Ranking(Section):
    k: Annotated[list[Annotated[PositiveInt, Field(le=10_000)]], Field(min_length=1)] = Field(
        default=[1, 3, 5]
    )
    grid: Annotated[list[float], Field(min_length=1, max_length=1000)] | None = None
    precisions: Annotated[list[Precision], Field(max_length=20)] = Field(default=[0.8, 0.9, 0.95])
    propensity: Propensity | None = None

    @property
    def thresholds(self) -> list[float]:
        return sorted(set(self.grid or (step / 100 for step in range(1, 100))))


class SliceColumn(Section):
    column: Name
    by: Literal["day", "week", "month", "year"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_name(cls, given: Any) -> Any:
        return given if isinstance(given, dict | SliceColumn) else {"column": given}

    @property
    def name(self) -> str:
        return f"{self.column}:{self.by}" if self.by else self.column


Slice = Annotated[
    list[SliceColumn],
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
    Field(min_length=1),
]


class Examples(Section):
    per_topic: Annotated[PositiveInt, Field(le=100)] = 3
    columns: list[Name] = Field(default_factory=list)


def _switch(given: Any) -> Any:
    """A section that is on by default: `false` turns it off."""
    if isinstance(given, bool | str):
        return {} if TypeAdapter(bool).validate_python(given) else None
    return {} if given is None else given


def _off_if_false(given: Any) -> Any:
    """A section that is off by default. `false` turns it off again, as an override must."""
    return None if given is None else _switch(given)


class Postgres(Section):
    namespace: Annotated[str, Field(alias="schema", pattern=r"^[a-z_][a-z0-9_]{0,62}$")] = (
        "tagscore"
    )


class Schedule(Section):
    cron: Name = "0 2 * * *"
    timezone: ZoneInfo = ZoneInfo("UTC")
    retries: NonNegativeInt = 12
    retry_minutes: PositiveFloat = 15


class Notify(Section):
    service: Literal["webhook", "slack"] = "webhook"
    url_env: Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")] = "TAGSCORE_NOTIFY_URL"
    report_url: str | None = None

    @field_validator("report_url")
    @classmethod
    def _be_a_web_address(cls, url: str | None) -> str | None:
        if url is not None and not url.startswith(("http://", "https://")):
            raise ValueError("should be the http(s) address at which `output` is served")
        return url


class Config(Section):
    name: Name = "default"
    truth: Pairs | None = None
    predictions: dict[Name, Predictions] = Field(default_factory=dict)
    articles: Articles | None = None
    topics: Topics | None = None
    aliases: dict[Name, Name] = Field(default_factory=dict)
    population: Literal["union", "truth", "articles"] = "union"
    unknown_topics: Literal["error", "ignore"] = "error"
    missing_partitions: Literal["warn", "error"] = "warn"
    zero_division: Annotated[Literal["0", "1", "skip"], BeforeValidator(str)] = "0"
    beta: Annotated[PositiveFloat, Field(le=1000)] = 1
    costs: Costs | None = None
    traits: bool = True
    ranking: Annotated[Ranking | None, BeforeValidator(_switch)] = Ranking()
    slices: list[Slice] = Field(default_factory=list)
    compare_to: Name | None = None
    examples: Annotated[Examples | None, BeforeValidator(_switch)] = Examples()
    confusions: bool = True
    dates: Dates | None = None
    timeline: bool = True
    shifts: bool = True
    gates: list[Gate] = Field(default_factory=list)
    schedule: Schedule | None = None
    notify: Annotated[Notify | None, BeforeValidator(_off_if_false)] = None
    output: Location = Field(default="reports", validate_default=True)
    memory: ByteSize | None = None
    dask: Name | None = None
    postgres: Postgres | None = None
    report: bool = True

    @field_validator("predictions", mode="before")
    @classmethod
    def _name_the_models(cls, given: Any) -> Any:
        models = name_models(given)
        for name in (TRUTH, ARTICLES):
            if name in models:
                raise ValueError(f'"{name}" names an input, so it cannot name a model')
        return models

    @field_validator("aliases")
    @classmethod
    def _follow_chains(cls, aliases: dict[str, str]) -> dict[str, str]:
        """A topic renamed twice maps straight to its last name."""
        final = {}
        for old in aliases:
            chain = [old]
            while (new := aliases.get(chain[-1], chain[-1])) != chain[-1]:
                if new in chain:
                    raise ValueError(f"the renames go round: {' -> '.join([*chain, new])}")
                chain.append(new)
            final[old] = chain[-1]
        return final

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        self._check_population()
        self._check_periods()
        self._check_costs()
        _require("compare_to", self.compare_to, list(self.predictions))
        if self.examples and self.examples.columns and not self.articles:
            raise ValueError("examples.columns are columns of `articles`, which is not set")
        for name in self.crosses:
            if self.slice_names.count(name) > 1:
                raise ValueError(f'slices: the name "{name}" is taken. Rename that column')
        for position, gate in enumerate(self.gates, 1):
            self._check_gate(f"gates.{position}", gate)
        return self

    def _check_population(self) -> None:
        if not self.tag_sources:
            raise ValueError(
                "truth and predictions are missing. Set them in the config, or pass --truth and "
                "--predictions."
            )
        if self.population != "union" and self.population not in self.sources:
            raise ValueError(f"population: `{self.population}` is not set. Give its path")

    def _check_periods(self) -> None:
        places = [config_key(model) for model, spec in self.predictions.items() if spec.has_period]
        if self.topics and self.topics.has_lifespans:
            places.append("topics")
        if places and not self.dates:
            raise ValueError(
                f"{places[0]}: since and until go by the articles' dates. Name their column, as "
                "in dates: {column: date}"
            )

    def _check_costs(self) -> None:
        if self.costs is None:
            return
        known: dict[tuple[str, str], float] = {}
        for given, costs in self.costs.topics.items():
            topic = self.rename(given)
            for kind, cost in costs.model_dump(exclude_none=True).items():
                if known.setdefault((topic, kind), cost) != cost:
                    raise ValueError(f'costs: aliases give "{topic}" two costs. Keep one')

    def _check_gate(self, place: str, gate: Gate) -> None:
        if not self.predictions:
            raise ValueError(f"{place}: a gate judges a model, and `predictions` is not set")
        _require(f"{place}.model", gate.model, list(self.predictions))
        _require(f"{place}.slice", gate.slice, self.slice_names)
        if gate.max_drop is not None and not gate.earlier_runs:
            allowed = [*self._possible_rivals(gate), "previous", "median_of_7"]
            _require(f"{place}.against", gate.against, allowed)
        if gate.min_gain is not None and self.rival(gate) != self.reference:
            raise ValueError(
                f"{place}: min_gain needs a model in `against`, and that must be the one in "
                f'`compare_to`, now "{self.reference}". Name the same model in both'
            )
        self._check_history(place, gate)
        if gate.slice == ALL:
            _require(f"{place}.slice_value", gate.slice_value, [ALL])
        if gate.slice == RECENT and self.dates:
            windows = list(self.dates.windows(date.today()))
            _require(f"{place}.slice_value", gate.slice_value, windows)

    def _check_history(self, place: str, gate: Gate) -> None:
        if gate.finding == "shift":
            if not self.has_shifts:
                raise ValueError(
                    f"{place}: no shift can be found without `dates`, or with shifts: false"
                )
        elif gate.max_drop is None or self.rival(gate):
            for key in ("skip_failed", "history_since", "require_history"):
                if getattr(gate, key):
                    raise ValueError(f"{place}: {key} needs a max_drop against earlier dates")

    @property
    def tag_sources(self) -> dict[str, Pairs]:
        """Truth and the models, as far as there are any."""
        truth = {TRUTH: self.truth} if self.truth else {}
        return {**truth, **self.predictions}

    @property
    def sources(self) -> dict[str, Input]:
        """Every input whose rows belong to articles."""
        listed = {ARTICLES: self.articles} if self.articles else {}
        return {**self.tag_sources, **listed}

    @property
    def weight(self) -> str | None:
        """The column of `articles` that weights them."""
        return self.articles.weight if self.articles else None

    @property
    def has_timeline(self) -> bool:
        return bool(self.timeline and self.dates and self.predictions)

    @property
    def has_shifts(self) -> bool:
        return bool(self.shifts and self.dates and self.predictions)

    @property
    def slice_names(self) -> list[str]:
        return [ALL, *([RECENT] if self.dates and self.dates.recent else []), *self.crosses]

    @property
    def crosses(self) -> dict[str, list[SliceColumn]]:
        """Each of `slices` by its name."""
        return {"/".join(column.name for column in columns): columns for columns in self.slices}

    @property
    def reference(self) -> str:
        """The model that the others are compared to, in a run that has any."""
        return self.compare_to or next(iter(self.predictions))

    @property
    def compared_models(self) -> list[str]:
        return [model for model in self.predictions if model != self.reference]

    @property
    def model_pairs(self) -> set[frozenset[str]]:
        """Each two models that are held against each other, in a comparison or by a gate."""
        pairs = {frozenset((model, self.reference)) for model in self.compared_models}
        for gate in self.gates:
            if rival := self.rival(gate):
                models = [gate.model] if gate.model else list(self.predictions)
                pairs |= {frozenset((model, rival)) for model in models if model != rival}
        return pairs

    def rival(self, gate: Gate) -> str | None:
        """The model that a gate is held against. None if it is earlier runs, or nothing.

        A model may be named `previous`. Writing that name then means the model.
        """
        is_named = gate.is_relative and "against" in gate.model_fields_set
        return gate.against if is_named and gate.against in self._possible_rivals(gate) else None

    def as_json(self) -> str:
        """Every setting, with its default too, unless writing that out would name a model."""
        unnamed = {
            position: {"against"}
            for position, gate in enumerate(self.gates)
            if gate.against in self.predictions and self.rival(gate) is None
        }
        return self.model_dump_json(exclude={"gates": unnamed})

    def _possible_rivals(self, gate: Gate) -> list[str]:
        if len(self.predictions) == 1:
            return []
        return [model for model in self.predictions if model != gate.model]

    def date_at(self, moment: datetime) -> date:
        """The date in the schedule's time zone, or else in this machine's."""
        return moment.astimezone(self.schedule.timezone if self.schedule else None).date()

    def rename(self, topic: str) -> str:
        return self.aliases.get(topic, topic)


def name_models(predictions: Any) -> dict[str, Any]:
    """The `predictions` key as a mapping of models: one bare input is the model "model"."""
    if predictions is None:
        return {}
    named = isinstance(predictions, dict) and "path" not in predictions
    return dict(predictions) if named else {ONLY_MODEL: predictions}


def config_key(source: str) -> str:
    """Where a source stands in the config, for messages."""
    return source if source in (TRUTH, ARTICLES, PROPENSITY) else f"predictions.{source}"


def _require(place: str, given: str | None, allowed: list[str]) -> None:
    if given is not None and given not in allowed:
        raise ValueError(f'{place}: there is no "{given}". {suggest(given, allowed)}')
