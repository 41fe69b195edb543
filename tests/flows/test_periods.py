"""A model with a period gives the numbers of a run on just those days."""

from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tagscore import InputError, evaluate
from tagscore.results.catalog import TABLES
from tests.support import (
    EVERY_TABLE,
    FIRST_DAY,
    QUICK,
    Tags,
    codes,
    command,
    evaluate_quickly,
    pairs,
    write_config,
    write_days,
)

TAGS = Tags.random(0, articles=360, days=6)
DAYS = [FIRST_DAY + timedelta(days=number) for number in range(6)]
IN_BLOCKS = {"group_rows": 1, "block_parts": 2}  # a shard a day, added up in twos
OF_A_MODEL = [
    name for name, table in TABLES.items() if "model" in table.key or "source" in table.key
]


@pytest.fixture
def newsroom(tmp_path, set_sizes):
    """`live` has always run, and `shadow` only on the last two days."""
    set_sizes(unfolded_days=0)
    inputs = TAGS.write(tmp_path)
    better = TAGS.pairs(TAGS.truth).filter(pl.col("date") >= DAYS[4]).with_columns(score=0.9)
    write_days(better, tmp_path / "shadow")
    shadow = {"path": str(tmp_path / "shadow"), "since": DAYS[4]}
    return inputs | {
        **QUICK,
        "predictions": {"live": inputs["predictions"], "shadow": shadow},
        "topics": TAGS.topics,
        "slices": ["desk"],
        "dates": {"recent": [1]},
        "shifts": False,  # so that days are folded
    }


def rows(report, table, model):
    found = getattr(report, table).drop("run_id", "as_of")
    return found.filter(pl.col("model" if "model" in found.columns else "source") == model)


def assert_same_rows(left, right):
    assert left.height
    assert_frame_equal(left, right, check_row_order=False, rel_tol=1e-12, abs_tol=1e-12)


@pytest.mark.long
def test_a_shadow_model_is_judged_and_compared_on_its_own_days(newsroom, set_sizes):
    gates = [
        {"metric": metric, "model": "shadow", "max_drop": 0, "against": "live", **topic}
        for metric, topic in [("macro_roc_auc", {}), ("cost", {"topic": "t00"})]
    ]
    settings = newsroom | {"as_of": DAYS[5], "missing_partitions": "error", "gates": gates}
    settings |= {"ranking": True, "traits": True}
    alone = evaluate(**settings | {"dates": {"recent": [1], "since": DAYS[4]}})
    set_sizes(**IN_BLOCKS)
    report = evaluate(**settings)
    for table in ("metrics", "topic_metrics", "traits", "threshold_curve", "comparisons"):
        assert_same_rows(rows(report, table, "shadow"), rows(alone, table, "shadow"))
    assert_same_rows(report.gates.select("value", "bound"), alone.gates.select("value", "bound"))
    assert set(report.comparisons.filter(slice="all")["articles"]) == {120}
    assert set(report.metrics.filter(slice="all", model="live")["articles"]) == {360}
    assert "partial_model" not in codes(report)


@pytest.mark.long
def test_a_retired_model_is_judged_on_its_own_days(newsroom, set_sizes):
    whole = evaluate(**newsroom | {"traits": True}, as_of=DAYS[5])
    newsroom |= EVERY_TABLE
    path = newsroom["predictions"]["live"]
    newsroom["predictions"]["live"] = {"path": path, "since": DAYS[1], "until": DAYS[2]}
    alone = evaluate(**newsroom | {"dates": {"recent": [], "since": DAYS[1]}}, as_of=DAYS[2])
    set_sizes(**IN_BLOCKS)
    report = evaluate(**newsroom | {"dates": {"recent": []}}, as_of=DAYS[5])
    for table in set(OF_A_MODEL) - {
        "findings",
        "gates",
        "inputs",
        "comparisons",
        "timeline",
        *("shifts", "incidents", "incident_days", "earlier_incidents"),
    }:
        assert_same_rows(rows(report, table, "live"), rows(alone, table, "live"))
    for table in ("traits", "topic_traits"):  # truth has days that no model covers
        assert_same_rows(rows(report, table, "truth"), rows(whole, table, "truth"))
    assert report.comparisons.is_empty()
    assert rows(alone, "metrics", "shadow").is_empty()


def test_a_gate_passes_over_a_window_outside_a_period_unless_it_judges_nothing(newsroom):
    newsroom["predictions"]["live"] = {"path": newsroom["predictions"]["live"], "until": DAYS[4]}
    gate = {"metric": "micro_f1", "slice": "recent", "min": 0}
    gates = [gate, gate | {"model": "live", "slice_value": "last_1d"}]
    report = evaluate(**newsroom | {"dates": {"recent": [1, 2]}}, as_of=DAYS[5], gates=gates)
    assert report.gates.select("gate", "model", "slice_value", "status").rows() == [
        (1, "live", "last_1d", "not_judged"),
        (1, "live", "last_2d", "passed"),
        (1, "shadow", "last_1d", "passed"),
        (1, "shadow", "last_2d", "passed"),
        (2, "live", "last_1d", "failed"),
    ]


def test_a_bound_is_held_on_a_models_own_days_even_beside_a_retired_rival(newsroom):
    live, shadow = newsroom["predictions"].values()
    newsroom["predictions"] = {"live": live, "shadow": shadow | {"until": DAYS[4]}}
    gate = {"metric": "micro_f1", "slice": "recent", "against": "shadow", "max_drop": 1}
    gates = [gate | {"min": 0}, gate | {"min": 0.99, "model": "live"}]
    report = evaluate(**newsroom | {"dates": {"recent": [1, 2]}}, as_of=DAYS[5], gates=gates)
    assert report.gates["status"].to_list() == [*["not_judged", "passed"] * 2, "failed", "failed"]
    own = report.metrics.filter(model="live", slice="recent", metric="micro_f1")["value"]
    assert report.gates.filter(gate=2)["value"].to_list() == own.to_list()


def test_a_gate_fails_if_the_model_that_it_compares_has_not_started(newsroom):
    gates = [{"metric": "micro_f1", "against": "live", "max_drop": 1, "min": 0}]
    report = evaluate(**newsroom, as_of=DAYS[3], gates=gates)
    assert report.gates.select("model", "status").rows() == [
        ("live", "passed"),
        ("shadow", "failed"),
    ]
    assert "period leaves it no articles" in report.gates["message"][1]


def summary(tmp_path, settings, as_of=DAYS[5]):
    result = command(
        "evaluate", write_config(tmp_path, **settings), "--no-prefect", "--as-of", as_of
    )
    return " ".join(result.stdout.split())


@pytest.mark.long
def test_the_summary_and_the_report_say_what_each_model_covers(newsroom, tmp_path):
    newsroom |= EVERY_TABLE
    said = summary(tmp_path, newsroom)
    for text in (said, (tmp_path / "reports/latest/report.html").read_text()):
        assert "Judged 360 of 360 articles, dated 2026-03-01 to 2026-03-06, unweighted." in text
        assert "shadow covers 120 of the 360, since 2026-03-05." in text
        assert "On the 120 articles that both cover, shadow has a higher micro F1" in text
        assert "gains most" not in text  # the topics' counts are of different articles
    said = summary(tmp_path, newsroom, as_of=DAYS[3])
    assert "shadow covers 0 of the 240" in said and "share no judged article" in said


def test_a_period_that_nobody_declared_gets_no_verdict_and_no_advice(newsroom, tmp_path):
    del newsroom["predictions"]["shadow"]["since"]
    said = summary(tmp_path, newsroom | {"report": False})
    assert "shadow has no row before 2026-03-05, so 67% of its articles count as untagged" in said
    assert "set `predictions.shadow.since: 2026-03-05`" in said
    assert "No verdict between shadow and live: shadow is in doubt" in said
    assert "beyond noise" not in said
    assert "shadow gives an article" not in said


@pytest.mark.parametrize(
    ("kept", "words"),
    [
        (range(1, 20), None),  # 5% is not over 5%
        ([0, 19], "no row for part=1 to part=18, so 90%"),
        (range(2, 20), "no row before part=2, so 10%"),
        (
            range(11),
            "no row after part=10, so 45% of its articles count as untagged. Its input may",
        ),
    ],
)
def test_without_dates_a_partial_model_shows_by_its_partitions(kept, words, tmp_path):
    for name, parts in (("truth", range(20)), ("predictions", kept)):
        for part in parts:
            file = tmp_path / name / f"part={part}" / "0.parquet"
            pairs(f"{part}a a", f"{part}b a").write_parquet(file, mkdir=True)
    found = codes(evaluate_quickly(truth=tmp_path / "truth", predictions=tmp_path / "predictions"))
    assert words in found["partial_model"] if words else "partial_model" not in found


@pytest.mark.parametrize(
    ("period", "settings", "words"),
    [
        (
            {"since": DAYS[1], "until": DAYS[0]},
            {"dates": {}},
            r"predictions\.model: since, .* after",
        ),
        ({"until": DAYS[0]}, {}, r"predictions\.model: since and until go by the articles' dates"),
        ({"since": "soon"}, {"dates": {}}, r"predictions\.model\.since: should be a valid date"),
        ({"since": "2062-03-01"}, {"dates": {}}, "lies in the period of a model"),
    ],
)
def test_a_bad_period_is_refused(period, settings, words):
    inputs = TAGS.tables
    with pytest.raises(InputError, match=words):
        evaluate(**inputs | {"predictions": {"path": inputs["predictions"], **period}}, **settings)
