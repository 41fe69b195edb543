"""All that lining up depends on besides a shard's rows. A change here recounts every shard."""

from tagscore.configs.model import ARTICLES, TRUTH, Config
from tagscore.inputs.attributes import Slices
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import Inputs
from tagscore.runtime.cache import Record
from tagscore.runtime.workspace import Workspace


class Decision(Record):
    """How a model's rows become predicted topics."""

    scored: bool  # or its rows have their places in an order as scores
    has_only_an_order: bool
    threshold: float | None  # None if only the topics with their own are ever predicted
    thresholds: str | None  # a shared table of the topics that have their own
    top_k: int | None


class SharedGains(Record):
    by_topic: str  # a shared table
    default: float


class Rules(Record):
    models: dict[str, Decision]  # the first is the reference
    rivals: dict[str, list[str]]  # by model: the earlier ones that it is held against
    only_listed: bool  # whether an article must be in `articles` to be watched
    only_labelled: bool  # whether it must have a row in truth to be judged
    must_answer: dict[str, Days]  # the models in which it must have one too, on those days
    masked: bool  # whether only the pairs that truth lists are judged
    has_votes: bool  # whether truth has rows that may say no, or that name their rater
    by_majority: bool  # of truth's raters
    audited: bool  # whether truth is the sheets of `audits`
    dated: bool
    weighted: bool
    clustered: bool
    attributes: list[str]  # the users' columns that are read
    slices: Slices
    watched_slices: Slices  # those in which shifts are looked for
    aliases: dict[str, str]
    listed_topics: str | None  # a shared table, unless no topic can be outside it without an error
    ignores_unlisted: bool
    spellings: str | None  # a shared table, for the sources that match topics by name
    match_by_name: list[str]
    parents: str | None  # a shared table
    lifespans: str | None  # likewise
    grid: list[float]  # empty if scores are not ranked
    gains: SharedGains | None


def make_rules(workspace: Workspace, config: Config, inputs: Inputs) -> Rules:
    """The rules of this run. The small tables that they name are shared with the workers."""
    listed_topics = spellings = None
    match_by_name = [name for name, spec in config.tag_sources.items() if spec.match == "name"]
    if config.audits and config.topics:  # an editor may well write a topic's name
        match_by_name.append(TRUTH)
    if inputs.vocabulary and (match_by_name or config.unknown_topics != "error"):
        listed_topics = workspace.share(inputs.vocabulary.topics.select("topic"))
        spellings = workspace.share(inputs.vocabulary.spellings) if match_by_name else None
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
        masked=config.is_masked,
        has_votes=inputs.has_votes or config.is_masked or config.rater is not None,
        by_majority=config.rater is not None,
        audited=config.audits is not None,
        dated=config.dates is not None,
        weighted=config.weight is not None,
        clustered=config.cluster is not None,
        attributes=inputs.attributes,
        slices=inputs.slices,
        watched_slices=_watched_slices(config, inputs.slices) if config.has_shifts else {},
        aliases=dict(sorted(config.aliases.items())),
        listed_topics=listed_topics,
        ignores_unlisted=config.unknown_topics == "ignore",
        spellings=spellings,
        match_by_name=match_by_name,
        parents=None if inputs.parents is None else workspace.share(inputs.parents),
        lifespans=None if inputs.lifespans is None else workspace.share(inputs.lifespans),
        grid=config.ranking.thresholds if config.ranking and inputs.scored_models else [],
        gains=gains,
    )


def _watched_slices(config: Config, slices: Slices) -> Slices:
    attributes = {
        column.key: attribute
        for name, columns in config.crosses.items()
        for column, attribute in zip(columns, slices[name], strict=True)
    }
    crosses = config.watched_crosses.items()
    return {name: [attributes[column.key] for column in columns] for name, columns in crosses}


def _decision(workspace: Workspace, config: Config, inputs: Inputs, model: str) -> Decision:
    thresholds = inputs.thresholds[model]
    return Decision(
        scored=inputs.sources[model].scored,
        has_only_an_order=not thresholds.apply,
        threshold=thresholds.default,
        thresholds=None if thresholds.by_topic is None else workspace.share(thresholds.by_topic),
        top_k=config.predictions[model].top_k,
    )
