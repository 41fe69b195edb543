"""A new state and its table take a query and two declarations, and no change to the pipeline."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tagscore.metrics import sets
from tagscore.metrics.metric import Formula, Metric, ratio
from tagscore.results import columns
from tagscore.results.catalog import TABLES
from tagscore.results.table import Table
from tagscore.states.catalog import STATES
from tagscore.states.state import State
from tests.support import FIRST_DAY, Tags, evaluate_quickly, query

found, articles = pl.col("found"), pl.col("articles")

TOY_COUNTS = State(
    name="toy_counts",
    query=str(Path(__file__).with_name("toy_counts")),
    reads=("cells", "outcomes"),
    keys=("topic",),
    sums=("articles", "found"),
    settings=lambda config: {"most": 1},
    by_slice=True,
)

TOY_RECALL = Table(
    name="toy_recall",
    key=columns.MODEL | columns.SLICE | columns.TOPIC,
    values={
        "articles": (columns.WHOLE, "Articles whose only true topic it is."),
        "recall": (columns.NUMBER, "The share of them that get it."),
    },
    reads=(TOY_COUNTS,),
    derive=lambda sums: sums.with_columns(recall=found / articles),
)

TAGS = Tags.random(0, articles=120, days=4)
AS_OF = FIRST_DAY + timedelta(days=2)  # the last day is outside the run
IN_RUN = TAGS.articles["date"] <= AS_OF


@pytest.fixture
def declare(monkeypatch):
    def add(state, table=TOY_RECALL):
        monkeypatch.setitem(STATES, state.name, state)
        monkeypatch.setitem(TABLES, table.name, table)

    return add


@pytest.fixture
def night(tmp_path):
    settings = TAGS.write(tmp_path) | {"slices": ["desk"], "dates": {"recent": [1]}}
    settings |= {"shifts": False, "timeline": False}
    return lambda **more: evaluate_quickly(**settings | more, as_of=AS_OF, output=tmp_path / "out")


def expected_rows(most=1):
    """From the dense matrices: (articles, recall) by slice, slice value and topic."""
    desk, day = TAGS.articles["desk"], TAGS.articles["date"]
    slices = {
        ("all", "all"): IN_RUN,
        ("recent", "last_1d"): day == AS_OF,
        ("desk", "city"): IN_RUN & (desk == "city"),
        ("desk", "sport"): IN_RUN & (desk == "sport"),
    }
    rows = {}
    for names, inside in slices.items():
        chosen = inside.to_numpy() & (TAGS.truth.sum(1) <= most)
        for topic, true, scores in zip(TAGS.topics, TAGS.truth.T, TAGS.scores.T, strict=True):
            if (lone := chosen & true).any():
                rows[*names, topic] = (lone.sum(), pytest.approx((scores[lone] >= 0.5).mean()))
    return rows


def published_rows(report):
    table = pl.read_parquet(f"{report.path}/toy_recall.parquet")
    rows = table.select("slice", "slice_value", "topic", "articles", "recall").rows()
    return {row[:3]: row[3:] for row in rows}


def test_it_is_counted_sliced_cached_and_published(
    declare, night, database, tmp_path, daily_shards
):
    night()
    declare(TOY_COUNTS)
    first, second = night(), night(postgres={"schema": database.schema})
    assert first.runs.select("shards", "shards_reused").row(0) == (4, 0)
    assert second.runs.select("shards", "shards_reused").row(0) == (4, 4)
    assert published_rows(first) == published_rows(second) == expected_rows()

    sql = "select count(*) from toy_recall"  # the run from before it has no rows
    assert query(tmp_path / "out", sql) == database.ask(sql) == [(2 * len(expected_rows()),)]


def test_a_change_to_its_settings_or_its_query_recounts(declare, night, tmp_path):
    declare(TOY_COUNTS)
    night()
    declare(replace(TOY_COUNTS, settings=lambda config: {"most": 2}))
    assert published_rows(night()) == expected_rows(most=2)

    text = Path(f"{TOY_COUNTS.query}.sql").read_text()
    (tmp_path / "other.sql").write_text(text.replace("<= $most", "<= $most + 1"))
    declare(replace(STATES["toy_counts"], query=str(tmp_path / "other")))
    assert published_rows(night()) == expected_rows(most=3)


@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
def test_a_sum_may_be_any_expression(weighted, declare, night):
    """Each run has another, and so must not reuse the counts of the last."""
    score, scores = pl.col("score"), TAGS.scores[IN_RUN.to_numpy()]
    table = replace(TOY_RECALL, derive=lambda rows: rows.with_columns(recall=found))
    articles = {"path": TAGS.articles.with_columns(w=2.0), "weight": "w" if weighted else None}
    for term, dense in [
        (score >= 0.8, scores >= 0.8),
        (score, scores),
        (score.is_not_null().cast(pl.Int8) * -100, -100 * (scores >= 0)),
    ]:
        sums = {"articles": pl.lit(True), "found": term}
        state = State(name="toy_counts", reads=("scored_cells",), keys=("topic",), sums=sums)
        declare(replace(state, by_slice=True), table)
        rows = published_rows(night(articles=articles))
        found_by_topic = [rows["all", "all", topic][1] for topic in TAGS.topics]
        assert found_by_topic == pytest.approx(np.nansum(dense, axis=0))


def test_a_sum_may_subtract_counts_and_may_not_aggregate(declare, tmp_path):
    def run(term):
        sums = {"articles": pl.lit(1), "found": term}
        state = State(name="toy_counts", reads=("outcomes",), sums=sums, by_slice=True)
        rows = {"topic": pl.lit("any"), "recall": found}
        declare(
            state,
            replace(TOY_RECALL, reads=(state,), derive=lambda sums: sums.with_columns(**rows)),
        )
        return evaluate_quickly(
            truth=[{"a"}, {"b"}], predictions=[{"a"}, {"a", "c"}], output=tmp_path
        )

    assert published_rows(run(pl.col("tp") - pl.col("fp"))) == {("all", "all", "any"): (2, -1)}
    with pytest.raises(ValueError, match="found aggregates"):
        run(pl.len())


def test_where_it_is_not_needed_its_table_is_empty(declare, night):
    declare(replace(TOY_COUNTS, needed_for=lambda config, inputs: []))
    assert published_rows(night()) == {}


def test_a_table_cannot_read_a_state_that_was_not_listed(night, monkeypatch):
    monkeypatch.setitem(TABLES, TOY_RECALL.name, TOY_RECALL)
    with pytest.raises(LookupError, match="toy_counts is not listed"):
        night()


def test_a_metric_on_it_needs_its_value_without_predictions(declare, night, monkeypatch):
    formula = Formula("toy_counts", ratio(found.sum(), articles.sum()))
    metric = Metric("toy_recall", "Lone recall", "Recall of lone tags.", True, formula)
    monkeypatch.setattr(sets, "METRICS", [*sets.METRICS, metric])
    declare(TOY_COUNTS)
    with pytest.raises(LookupError, match="give it `without_predictions`"):
        night()
    with pytest.raises(ValueError, match=r"lacks \['found'\]"):
        replace(TOY_COUNTS, without_predictions={"articles": articles})

    declare(replace(TOY_COUNTS, without_predictions={"articles": articles, "found": 0}))
    lone = TAGS.truth & (IN_RUN.to_numpy() & (TAGS.truth.sum(1) == 1))[:, None]
    row = night().metrics.filter(slice="all", metric="toy_recall")
    assert row["value"].item() == pytest.approx((TAGS.scores[lone] >= 0.5).mean())
    assert row["empty_baseline"].item() == 0


def test_a_key_that_predictions_decide_needs_its_value_without_them():
    with pytest.raises(ValueError, match=r"lacks \['is_predicted'\]"):
        replace(TOY_COUNTS, keys=("is_predicted",), without_predictions={"articles": 0, "found": 0})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"sums": ("weight",)}, "other names than"),
        ({"other_topic_keys": ("lable",)}, "among its keys"),
        ({"whose": "all", "by_slice": False}, "only the table `presence`"),
    ],
)
def test_a_declaration_that_would_miscount_is_refused(fields, message):
    with pytest.raises(ValueError, match=message):
        replace(TOY_COUNTS, **fields)


def test_a_metric_is_not_cut_down_to_its_range(night, monkeypatch):
    metric = Metric("toy_count", "Articles", "A count.", None, Formula("shapes", articles.sum()))
    monkeypatch.setattr(sets, "METRICS", [*sets.METRICS, metric])
    with pytest.raises(ValueError, match="toy_count leaves its `range`"):
        night()
