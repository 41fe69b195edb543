"""Every table of a run, from its sums."""

from datetime import UTC, datetime
from importlib.metadata import version

import polars as pl

from tagscore.configs.model import ALL
from tagscore.metrics import scorecard
from tagscore.metrics.catalog import catalog, describe
from tagscore.metrics.metric import GROUP
from tagscore.metrics.ranking import AREAS
from tagscore.metrics.topics import score_topics, topic_costs
from tagscore.metrics.traits import dataset_traits
from tagscore.outputs.draft import Draft
from tagscore.results.advice import write_advice
from tagscore.results.changes import describe_inputs
from tagscore.results.evidence import Evidence
from tagscore.results.findings import list_findings
from tagscore.results.gates import judge_gates
from tagscore.results.table import FORMAT_VERSION, TABLES
from tagscore.runtime.run import Run, log
from tagscore.states.merging import Sums


def derive_tables(run: Run, evidence: Evidence) -> Draft:
    log.info("Deriving the numbers")
    draft, sums = Draft(run), evidence.sums
    _write_metrics(draft, sums)
    _write_traits(draft, sums)
    _write_confusions(draft, sums)
    _write_examples(draft, sums, evidence.examples)
    advice = write_advice(draft, evidence)
    draft.write("inputs", describe_inputs(run, evidence.inputs))
    draft.write("findings", list_findings(draft, evidence, advice))
    draft.write("gates", judge_gates(draft))
    about = {
        "started_at": run.started_at,
        "finished_at": datetime.now(UTC),
        "articles": sums.articles,
        "topics": sums.vocabulary.height,
        "plan": evidence.plan.kind,
        "shards": len(evidence.states.folders),
        "shards_reused": evidence.states.reused,
        "config": run.config.model_dump_json(),
        "version": version("tagscore"),
        "format_version": FORMAT_VERSION,
    }
    draft.write("runs", pl.DataFrame([about]))
    return draft


def _write_metrics(draft: Draft, sums: Sums) -> None:
    config = draft.run.config
    metrics, scoring = catalog(config), scorecard.Scoring(config, sums.vocabulary.height)
    counts = sums.states["topics"].with_columns(topic_costs(config))
    # A slice value without any tag still needs its row of metrics.
    groups = sums.states["shapes"].group_by(GROUP).agg(pl.col("articles").sum())
    nothing = groups.select(*GROUP, **dict.fromkeys(["tp", "fp", "fn"], pl.lit(0, pl.Int64)))
    states = sums.states.copy()
    states["topics"] = pl.concat([counts, nothing], how="diagonal")
    if "hierarchy" in states:
        states["hierarchy"] = pl.concat([states["hierarchy"], nothing], how="diagonal")
    scores = scorecard.score(states, metrics, scoring)
    draft.write("metrics", scores)
    draft.write(
        "metric_catalog", describe(metrics).filter(pl.col("metric").is_in(set(scores["metric"])))
    )
    paired = sums.paired
    draft.write(
        "comparisons",
        None if paired is None else scorecard.compare(scores, paired, metrics, scoring),
    )

    topics = score_topics(counts.join(groups, on=GROUP, how="left", maintain_order="left"))
    if "areas" in states:
        areas = scoring.prepare(states["areas"]).select(
            "model", "topic", slice=pl.lit(ALL), **AREAS
        )
        topics = topics.join(areas, ["model", "slice", "topic"], "left", maintain_order="left")
    draft.write("topic_metrics", sums.named(topics))


def _write_traits(draft: Draft, sums: Sums) -> None:
    rows = [
        (source, trait, value)
        for source, sets in sums.labelsets.items()
        for trait, value in dataset_traits(sets, sums.articles).items()
    ]
    schema = {"source": pl.String, "trait": pl.String, "value": pl.Float64}
    draft.write("traits", pl.DataFrame(rows, schema, orient="row"))
    topics = [
        it.topics.lazy().with_columns(source=pl.lit(name)) for name, it in sums.labelsets.items()
    ]
    draft.write("topic_traits", sums.named(pl.concat(topics)) if topics else None)


def _write_confusions(draft: Draft, sums: Sums) -> None:
    pairs = sums.confusions
    draft.write(
        "confusions",
        None if pairs is None else sums.named(sums.named(pairs.lazy(), "missed"), "invented"),
    )


def _write_examples(draft: Draft, sums: Sums, examples: pl.LazyFrame | None) -> None:
    if examples is None:
        draft.write("examples", None)
    else:
        users = [it for it in examples.collect_schema() if it not in TABLES["examples"].columns]
        draft.write("examples", sums.named(examples), *users)
