"""The run's sums: all that its numbers are derived from."""

from dataclasses import dataclass

import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.model import ALL, TRUTH
from tagscore.inputs.inputs import Inputs
from tagscore.metrics.metric import GROUP, State, articles, fn, fp, tp
from tagscore.metrics.traits import Labelsets
from tagscore.runtime.run import Run, log
from tagscore.runtime.storage import scan_file
from tagscore.shards.segments import require_few_values
from tagscore.states.counting import States
from tagscore.states.labelsets import merge_labelsets
from tagscore.states.scores import Scores, merge_scores
from tagscore.states.stored import Adder

MOST_CONFUSIONS = 100_000  # per model
_COUNTS = ["tp", "fp", "fn"]


@dataclass(frozen=True)
class Sums:
    articles: int  # N
    vocabulary: pl.DataFrame  # L rows: topic, topic_name
    tallies: pl.DataFrame
    states: dict[State, pl.LazyFrame]
    paired: pl.LazyFrame | None
    labelsets: dict[str, Labelsets]
    scores: dict[str, Scores]
    confusions: pl.DataFrame | None
    examples: pl.LazyFrame | None

    def named(self, table: pl.LazyFrame, column: str = "topic") -> pl.LazyFrame:
        """The table with the name of the topic in that column, as COLUMN_name."""
        names = self.vocabulary.drop_nulls().rename(
            {"topic": column, "topic_name": f"{column}_name"}
        )
        return table.join(names.lazy(), on=column, how="left", maintain_order="left")


def merge_states(run: Run, inputs: Inputs, stored: States) -> Sums:
    log.info("Adding up")
    config, models = run.config, list(run.config.predictions)
    with run.database() as database:
        adder = Adder(run, stored, database)
        adder.use("tallies", *config.sources)
        tallies = adder.read("tallies")
        shapes = adder.by_slice("shapes", models, _COUNTS, ["articles"])
        population = _population(run, shapes, tallies)
        vocabulary, counts = _topic_counts(adder, inputs)
        states: dict[State, pl.LazyFrame] = {"shapes": shapes, "topics": counts}

        def whole(model: str) -> pl.DataFrame:
            return (
                counts.filter(model=model, slice=ALL)
                .select("topic", *_COUNTS)
                .sort("topic")
                .collect()
            )

        if inputs.has_hierarchy:
            states["hierarchy"] = adder.by_slice("hierarchy", models, [], _COUNTS)
        scores = {}
        if config.ranking and inputs.scored:
            states |= _ranks(adder, inputs.scored, shapes)
            scores = {it: merge_scores(adder, it, whole(it), population) for it in inputs.scored}
            states["areas"] = pl.concat(it.areas.lazy() for it in scores.values())
        labelsets = {}
        for source in [TRUTH, *models] if config.traits else []:
            model, carriers = (models[0], tp + fn) if source == TRUTH else (source, tp + fp)
            topics = whole(model).select("topic", articles=carriers)
            labelsets[source] = merge_labelsets(adder, source, topics)
        paired, confusions, examples = _paired(adder), _confusions(adder), _examples(adder)
    return Sums(
        population, vocabulary, tallies, states, paired, labelsets, scores, confusions, examples
    )


def _population(run: Run, shapes: pl.LazyFrame, tallies: pl.DataFrame) -> int:
    sizes = shapes.filter(model=run.config.reference).group_by("slice")
    found = sizes.agg(articles.sum(), values=pl.col("slice_value").n_unique()).collect()
    for name, _, values in found.rows():
        require_few_values(name, values)
    if found.height:
        return int(found.filter(slice=ALL)["articles"].item())
    config = run.config
    cause = f"{(config.articles or config.truth).path} has no rows. Check the path"
    if config.dates and {"other_dates", "undated"} & set(tallies["status"]):
        cause = (
            f'none has a "{config.dates.column}" from {config.dates.since or "the beginning"} to '
            f"{config.dates.last_day(run.as_of)}. Check `dates` and --as-of"
        )
    raise InputError(f"There are no articles to evaluate: {cause}.")


def _topic_counts(adder: Adder, inputs: Inputs) -> tuple[pl.DataFrame, pl.LazyFrame]:
    config, database = adder.run.config, adder.database
    adder.use("topic_counts", *config.predictions)
    added = adder.write("add_slices", keys=["model", "topic"], sums=_COUNTS)
    seen = scan_file(added).filter(slice=ALL).select("topic").unique().collect()
    vocabulary = inputs.vocabulary
    if vocabulary is None:
        named = [config.rename(it) for source in inputs.sources.values() for it in source.topics]
        topics = seen["topic"].append(pl.Series(named, dtype=pl.String)).unique().sort()
        vocabulary = topics.to_frame().with_columns(topic_name=pl.lit(None, pl.String))
    elif (unknown := seen.join(vocabulary, on="topic", how="anti")).height:
        rows = scan_file(added).filter(slice=ALL).join(unknown.lazy(), on="topic")
        owner = pl.when(tp + fn > 0).then(pl.lit(TRUTH)).otherwise("model")
        owners = rows.select(owner.unique().sort()).collect().to_series()
        raise InputError(
            f"There are topics in {' and '.join(owners)} that `topics` does not list: "
            f"{some(unknown['topic'].sort())}.\nAdd them to `topics`, rename them with `aliases`, "
            "or set unknown_topics: ignore."
        )
    database.add_files("added", [added])
    models = pl.DataFrame({"name": list(config.predictions)})
    database.add_frames(vocabulary=vocabulary.select("topic"), models=models)
    return vocabulary.select("topic", "topic_name"), scan_file(adder.write("topic_counts"))


def _ranks(adder: Adder, models: list[str], shapes: pl.LazyFrame) -> dict[State, pl.LazyFrame]:
    """Both states get a row for every number of true topics, even if none of those is scored."""
    keys = [*GROUP, "n_true"]
    sizes = shapes.filter(pl.col("model").is_in(models)).with_columns(n_true=tp + fn)
    sizes = sizes.group_by(keys).agg(articles.sum())
    sums = ["scored_true", "precision_sum", "misordered", "complete", "complete_depth"]
    ranks = adder.by_slice("ranks", models, ["n_true"], sums)
    hits = adder.by_slice("hits", models, ["n_true", "position"], ["hits", "first_hits"])
    return {
        "ranks": sizes.join(ranks, on=keys, how="left").fill_null(0),
        "hits": sizes.join(hits, on=keys, how="left"),
    }


def _paired(adder: Adder) -> pl.LazyFrame | None:
    config = adder.run.config
    others = [model for model in config.predictions if model != config.reference]
    keys = [*_COUNTS, *(f"reference_{name}" for name in _COUNTS)]
    return adder.by_slice("paired_shapes", others, keys, ["articles"]) if others else None


def _confusions(adder: Adder) -> pl.DataFrame | None:
    if not adder.run.config.confusions:
        return None
    tables = []
    for model in adder.run.config.predictions:
        adder.use("confusions", model)
        tables.append(adder.read("confusions", source=model, most=MOST_CONFUSIONS))
    return pl.concat(tables)


def _examples(adder: Adder) -> pl.LazyFrame | None:
    config = adder.run.config
    if config.examples is None:
        return None
    adder.use("examples", *config.predictions)
    return scan_file(adder.write("examples", most=config.examples.per_topic))
