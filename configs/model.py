"""The config. docs/config.md describes each key."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    BeforeValidator,
    ByteSize,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    TypeAdapter,
    ValidationInfo,
    field_validator,
)

from tagscore.configs.gates import Gate
from tagscore.configs.inputs import (
    ORIGINS,
    SHEET_WEIGHT,
    Articles,
    Input,
    Origin,
    Pairs,
    Predictions,
    Sheets,
    Topics,
    Truth,
)
from tagscore.configs.section import Location, Name, Precision, Section, VariableName
from tagscore.configs.slices import Slice, SliceColumn, slice_name

TRUTH = "truth"
ARTICLES = "articles"
AUDITS = "audits"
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
    column: Name | list[Name] = "date"
    recent: list[Annotated[PositiveInt, Field(le=36_500)]] = Field(default=[1, 7, 30])
    lag_days: Annotated[NonNegativeInt, Field(le=36_500)] = 0
    truth_lag_days: Annotated[NonNegativeInt, Field(le=36_500)] = 0
    since: date | None = None
    format: Name | None = None

    @field_validator("column", mode="before")
    @classmethod
    def _be_one_or_three(cls, given: Any) -> Any:
        names = given if isinstance(given, list | tuple) and len(given) == 3 else [given]
        if not all(name and isinstance(name, str | int) for name in names):
            raise ValueError("should be a column, or three of them, as in [year, month, day]")
        return given

    @field_validator("format")
    @classmethod
    def _give_a_whole_date(cls, pattern: str | None) -> str | None:
        moment = datetime(2026, 11, 23, tzinfo=UTC)
        if pattern is None:
            return None
        with suppress(ValueError, re.error):
            if datetime.strptime(moment.strftime(pattern), pattern).date() == moment.date():
                return pattern
        raise ValueError('should be a strptime format with a year, month and day, like "%d.%m.%Y"')

    @property
    def columns(self) -> list[str]:
        return [self.column] if isinstance(self.column, str) else self.column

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


class Examples(Section):
    per_topic: Annotated[PositiveInt, Field(le=100)] = 3
    columns: list[Name] = Field(default_factory=list)


def _switch(given: Any) -> Any:
    """A section that is on by default: `false` turns it off."""
    if isinstance(given, bool | str):
        return {} if TypeAdapter(bool).validate_python(given) else None
    return {} if given is None else given


def _no_flag(given: Any) -> Any:
    """To Python, False is 0."""
    if isinstance(given, bool):
        raise ValueError("should be a number of days, or be left out")
    return given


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
    service: Literal["webhook", "slack", "apprise"] = "webhook"
    url_env: VariableName = "TAGSCORE_NOTIFY_URL"
    report_url: str | None = None

    @field_validator("report_url")
    @classmethod
    def _be_a_web_address(cls, url: str | None) -> str | None:
        if url is not None and not url.startswith(("http://", "https://")):
            raise ValueError("should be the http(s) address at which `output` is served")
        return url


class Config(Section):
    name: Name = "default"
    audits: Location | None = None
    truth: Truth | None = Field(default=None, validate_default=True)  # with `audits`, those sheets
    predictions: dict[Name, Predictions] = Field(default_factory=dict)
    articles: Articles | None = None
    topics: Topics | None = None
    aliases: dict[Name, Name] = Field(default_factory=dict)
    population: Literal["union", "truth", "articles"] = Field(
        default="union", validate_default=True
    )
    unanswered: Literal["no_tags", "skip"] | None = None
    unknown_topics: Literal["error", "ignore", "invented"] = "error"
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
    accept_findings: list[Name] = Field(default_factory=list)
    accept_incidents_until: date | None = None
    schedule: Schedule | None = None
    notify: Annotated[Notify | None, BeforeValidator(_off_if_false)] = None
    output: Location = Field(default="reports", validate_default=True)
    memory: ByteSize | None = None
    dask: Name | None = None
    postgres: Postgres | None = None
    report: bool = True
    keep_days: Annotated[NonNegativeInt, Field(le=36_500), BeforeValidator(_no_flag)] | None = None
    _file: str | None = None
    _overridden: list[str] = PrivateAttr(default_factory=list)

    @field_validator("truth")
    @classmethod
    def _be_the_sheets(cls, truth: Truth | None, info: ValidationInfo) -> Truth | None:
        if not (audits := info.data.get(AUDITS)):
            return truth
        if truth:
            raise ValueError("`audits` takes its place. Keep one of the two")
        return Sheets(path=audits)

    @field_validator("population")
    @classmethod
    def _be_the_done_rows(cls, population: str, info: ValidationInfo) -> str:
        if not info.data.get(AUDITS):
            return population
        if population == ARTICLES:
            raise ValueError("with `audits`, the sheets say who is judged. Remove it")
        return TRUTH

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

    @property
    def file(self) -> str | None:
        """The path that it was read from."""
        return self._file

    @property
    def overridden(self) -> list[str]:
        """The keys that flags or arguments gave in place of that file's."""
        return self._overridden

    def set_file(self, path: str, overridden: list[str]) -> None:
        self._file, self._overridden = path, overridden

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
    def origins(self) -> dict[str, Origin]:
        """Of all that may be a query, by their places in the config."""
        origins: dict[str, Origin] = {config_key(name): spec for name, spec in self.sources.items()}
        if self.ranking and self.ranking.propensity:
            origins[PROPENSITY] = self.ranking.propensity.truth
        return origins | ({"topics": self.topics} if self.topics else {})

    @property
    def weight(self) -> str | None:
        """The column that weights the articles. It is in the `weighted_source`."""
        if self.audits:
            return SHEET_WEIGHT
        return self.articles.weight if self.articles else None

    @property
    def weighted_source(self) -> str:
        return TRUTH if self.audits else ARTICLES

    @property
    def is_sampled(self) -> bool:
        """Whether most articles are meant to lack truth."""
        return bool(self.audits or (self.articles and self.population == TRUTH))

    @property
    def is_masked(self) -> bool:
        """Whether only the pairs that truth lists, as yes or no, are judged."""
        return bool(self.truth and self.truth.unlisted == "unknown")

    @property
    def assumes_no_topics(self) -> bool:
        """Whether an article without a row in truth has none, though nobody said so."""
        return bool(self.truth) and self.population == "union" and not self.is_masked

    @property
    def rater(self) -> str | None:
        return self.truth.rater if self.truth else None

    @property
    def cluster(self) -> str | None:
        """The column of `articles` in which the copies of a story are equal."""
        return self.articles.cluster if self.articles else None

    @property
    def date_format(self) -> str | None:
        return self.dates.format if self.dates else None

    @property
    def has_shifts(self) -> bool:
        return bool(self.shifts and self.dates and self.predictions)

    @property
    def slice_names(self) -> list[str]:
        return [ALL, *([RECENT] if self.dates and self.dates.recent else []), *self.crosses]

    @property
    def crosses(self) -> dict[str, list[SliceColumn]]:
        """Each of `slices` by its name."""
        return {slice_name(columns): columns for columns in self.slices}

    @property
    def watched_crosses(self) -> dict[str, list[SliceColumn]]:
        """The columns of the slices in which shifts are looked for, by those slices' names.

        A shift is of one day. So a cross loses its window, and a slice by date is left out.
        """
        kept = [
            [column for column in columns if column.name != RECENT]
            for columns in self.slices
            if not any(column.is_by_date for column in columns)
        ]
        return {slice_name(columns): columns for columns in kept if columns}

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

    @property
    def models_from_reference(self) -> list[str]:
        """All models, with the reference first. They are counted in this order."""
        return [self.reference, *self.compared_models] if self.predictions else []

    def earlier_rivals(self, model: str) -> list[str]:
        """Those that it is held against, of the models that are counted before it."""
        models, pairs = self.models_from_reference, self.model_pairs
        return [other for other in models[: models.index(model)] if {model, other} in pairs]

    def rival(self, gate: Gate) -> str | None:
        """The model that a gate is held against. None if it is earlier runs, or nothing.

        A model may be named `previous`. Writing that name then means the model.
        """
        is_named = gate.is_relative and "against" in gate.model_fields_set
        return gate.against if is_named and gate.against in self.possible_rivals(gate) else None

    def as_json(self) -> str:
        """Every setting, with its default too, unless writing that out would name a model."""
        unnamed = {
            position: {"against"}
            for position, gate in enumerate(self.gates)
            if gate.against in self.predictions and self.rival(gate) is None
        }
        derived: dict[str, Any] = {TRUTH: True} if self.audits else {}
        return self.model_dump_json(exclude={"gates": unnamed} | derived)

    def possible_rivals(self, gate: Gate) -> list[str]:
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
    if isinstance(predictions, dict) and not _is_one_input(predictions):
        return dict(predictions)
    return {ONLY_MODEL: predictions}


def _is_one_input(given: dict[str, Any]) -> bool:
    """A model may be called "sql" or "table", so one such key alone does not tell."""
    is_a_query = re.match(r"(?i)\s*(select|with)\s", str(given.get("sql")))
    return bool(is_a_query) or any(keys <= given.keys() for keys in ORIGINS)


def config_key(source: str) -> str:
    """Where a source stands in the config, for messages."""
    return source if source in (TRUTH, ARTICLES, PROPENSITY) else f"predictions.{source}"
