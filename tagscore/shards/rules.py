"""All that lining up depends on besides a shard's rows. A change here recounts every shard."""

from pydantic import BaseModel

from tagscore.configs.model import ARTICLES, TRUTH, Config
from tagscore.inputs.attributes import Slices
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import Inputs
from tagscore.runtime.workspace import Workspace


class Decision(BaseModel):
    """How a model's rows become predicted topics."""

    scored: bool
    threshold: float | None  # None if only the topics with their own are ever predicted
    thresholds: str | None  # a shared table of the topics that have their own
    top_k: int | None


class SharedGains(BaseModel):
    by_topic: str  # a shared table
    default: float


class Rules(BaseModel):
    models: dict[str, Decision]  # the first is the reference
    rivals: dict[str, list[str]]  # by model: the earlier ones that it is held against
    only_listed: bool  # whether an article must be in `articles` to be watched
    only_labelled: bool  # whether it must have a row in truth to be judged
    must_answer: dict[str, Days]  # the models in which it must have one too, on those days
    dated: bool
    weighted: bool
    clustered: bool
    slices: Slices
    watched_slices: Slices  # those in which shifts are looked for
    aliases: dict[str, str]
    known_topics: str | None  # a shared table; other topics are ignored
    parents: str | None  # a shared table
    lifespans: str | None  # likewise
    grid: list[float]  # empty if scores are not ranked
    gains: SharedGains | None


def make_rules(workspace: Workspace, config: Config, inputs: Inputs) -> Rules:
    """The rules of this run. The small tables that they name are shared with the workers."""
    known_topics = None
    if inputs.listed_topics is not None and config.unknown_topics == "ignore":
        known_topics = workspace.share(inputs.listed_topics.select("topic"))
    gains = None
    if inputs.gains:
        by_topic = workspace.share(inputs.gains.by_topic)
        gains = SharedGains(by_topic=by_topic, default=inputs.gains.default)
    models = config.models_from_reference
    periods = {model: inputs.calendar.periods.get(model, Days()) for model in models}
    return Rules(
        models={model: _decision(workspace, config, inputs, model) for model in models},
        rivals={model: config.earlier_rivals(model) for model in models},
        only_listed=ARTICLES in config.sources,
        only_labelled=config.population == TRUTH,
        must_answer=periods if config.unanswered == "skip" else {},
        dated=config.dates is not None,
        weighted=config.weight is not None,
        clustered=config.cluster is not None,
        slices=inputs.slices,
        watched_slices=_watched_slices(config, inputs.slices) if config.has_shifts else {},
        aliases=dict(sorted(config.aliases.items())),
        known_topics=known_topics,
        parents=None if inputs.parents is None else workspace.share(inputs.parents),
        lifespans=None if inputs.lifespans is None else workspace.share(inputs.lifespans),
        grid=config.ranking.thresholds if config.ranking and inputs.scored_models else [],
        gains=gains,
    )


def _watched_slices(config: Config, slices: Slices) -> Slices:
    attributes = {
        column.name: attribute
        for name, columns in config.crosses.items()
        for column, attribute in zip(columns, slices[name], strict=True)
    }
    crosses = config.watched_crosses.items()
    return {name: [attributes[column] for column in columns] for name, columns in crosses}


def _decision(workspace: Workspace, config: Config, inputs: Inputs, model: str) -> Decision:
    thresholds = inputs.thresholds[model]
    return Decision(
        scored=inputs.sources[model].scored,
        threshold=thresholds.default,
        thresholds=None if thresholds.by_topic is None else workspace.share(thresholds.by_topic),
        top_k=config.predictions[model].top_k,
    )
