"""Each model here is the same tagger with another fault, so that one run tries many."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tagscore.results.shifts.shift import Scope
from tests.support import FIRST_DAY, Tags, assert_same_numbers, codes, evaluate_quickly, write_days

DAYS, A_DAY = 36, 400
TODAY = FIRST_DAY + timedelta(days=DAYS - 1)
TAGS = Tags.random(0, articles=DAYS * A_DAY, days=DAYS)
ARTICLES = TAGS.articles.with_columns(
    language=np.random.default_rng(1).choice(["de", "en", "fr"], DAYS * A_DAY)
)
TRUTH, HEALTHY = (
    TAGS.tables[source].join(ARTICLES.drop("date"), on="article_id")
    for source in ("truth", "predictions")
)
SETTINGS = {
    "truth": TRUTH,
    "articles": ARTICLES,
    "slices": ["desk", "language", ["recent", "desk"]],
    "dates": {"recent": [1]},
    "as_of": TODAY,
}


def in_the_last(days):
    return pl.col("date") > TODAY - timedelta(days=days)


def flooded(rows, topic):
    extra = ARTICLES.filter(date=TODAY).with_columns(topic=pl.lit(topic), score=0.9)
    return pl.concat([rows, extra], how="diagonal")


def causes(report, model="model"):
    found = report.shifts.filter(model=model, is_echo=False)
    return found.select("slice_value", "topic").rows()


FAULTS = {  # a model's rows, and the slice value and topic that broke
    "lost in a slice": (HEALTHY.remove(date=TODAY, language="de", topic="t00"), ("de", "t00")),
    "lost everywhere": (HEALTHY.remove(date=TODAY, topic="t01"), ("all", "t01")),
    "lost a week ago": (HEALTHY.remove(in_the_last(8), desk="city", topic="t00"), ("city", "t00")),
    "untagged desk": (HEALTHY.remove(date=TODAY, desk="sport"), ("sport", None)),
    "flood": (flooded(HEALTHY, "t04"), ("all", "t04")),
}


@pytest.fixture(scope="module")
def night():
    models = {"healthy": HEALTHY, **{name: rows for name, (rows, _) in FAULTS.items()}}
    gates = [
        {"finding": "shift", "model": "healthy"},
        {"finding": "shift", "model": "flood"},
        {"metric": "micro_recall", "slice": "recent", "min": 0.45, "model": "untagged desk"},
        {"metric": "recall", "topic": "t03", "min": 0.99, "model": "lost everywhere"},
        {"metric": "micro_recall", "min": 0.99, "model": "untagged desk"}
        | {"slice": "recent/desk", "slice_value": "last_1d/city"},
    ]
    return evaluate_quickly(**SETTINGS, predictions=models, gates=gates)


def test_a_healthy_model_has_no_shift(night):
    assert night.shifts.filter(model="healthy").is_empty()
    assert night.runs["shifts_note"].item() is None


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_has_one_cause_and_it_comes_first(fault, night):
    assert causes(night, fault) == [FAULTS[fault][1]]
    rows = night.shifts.filter(model=fault)
    assert rows["position"].to_list() == list(range(1, rows.height + 1))
    assert not rows["is_echo"][0]


def test_a_shift_has_the_values_of_its_day_and_its_baseline(night):
    is_german = (ARTICLES["language"] == "de").to_numpy()
    ages = (TODAY - ARTICLES["date"]).dt.total_days().to_numpy()
    usual = TAGS.truth[:, 0] & is_german & (ages >= 7) & (ages < 35)
    row = night.shifts.filter(
        model="lost in a slice", slice_value="de", topic="t00", signal="recall"
    )
    assert row.select("day", "value", "usual", "articles").row(0) == (
        *(TODAY, 0, pytest.approx((TAGS.scores[usual, 0] >= 0.5).mean())),
        (is_german & (ages == 0)).sum(),
    )


def test_the_finding_tells_the_cause_and_not_its_echoes(night):
    assert night.shifts.filter(model="lost in a slice", is_echo=True).height
    message = night.findings.filter(model="lost in a slice", code="shift")["message"].item()
    assert '"t00" is no longer given to articles with language de (0 of ' in message
    assert "on 5 April" in message
    assert "Also" not in message


def test_a_gate_on_shifts_fails_for_the_model_that_has_one(night):
    assert night.gates.filter(finding="shift").select("model", "status").rows() == [
        *(("healthy", "passed"), ("flood", "failed"))
    ]


def test_a_failed_gate_names_a_shift_only_if_that_can_have_moved_it(night):
    related, other_topic, other_desk = night.gates.filter(pl.col("gate") > 2, passed=False)[
        "message"
    ]
    assert related.startswith("untagged desk: micro recall fell from 0.")
    assert "on 5 April, over 400 articles (allowed: at least 0.450)" in related
    assert "Likeliest cause: articles with desk sport get no tags" in related
    assert "cause" not in other_topic + other_desk


@pytest.mark.parametrize(
    "settings",
    [
        {"truth": None},
        {"truth": TRUTH.remove(in_the_last(3)), "dates": {"truth_lag_days": 3}},
        {"truth": TRUTH.filter(pl.col("article_id").str.ends_with("7")), "population": "truth"},
    ],
    ids=["no truth", "late truth", "a sampled audit"],
)
def test_tagging_is_watched_on_articles_without_truth(settings):
    rows, cause = FAULTS["lost in a slice"]
    report = evaluate_quickly(**SETTINGS | settings, predictions={"path": rows, "top_k": 2})
    assert causes(report) == [cause]
    german = ARTICLES.filter(date=TODAY, language="de").height
    assert report.shifts.select("signal", "day", "articles").row(0) == ("tagging", TODAY, german)


def test_a_shift_after_a_gates_days_is_not_its_cause():
    rows, _ = FAULTS["untagged desk"]
    gates = [{"metric": "micro_recall", "min": 0.99}]
    report = evaluate_quickly(
        **SETTINGS | {"dates": {"truth_lag_days": 2}}, predictions=rows, gates=gates
    )
    assert "shift" in codes(report)
    assert "cause" not in report.gates["message"].item()


def test_truth_that_lacks_a_slice_value_is_named():
    truth = TRUTH.remove(date=TODAY, language="de")
    report = evaluate_quickly(**SETTINGS | {"truth": truth}, predictions=HEALTHY)
    assert "truth is missing for articles with language de" in codes(report)["shift"]


@pytest.mark.parametrize(
    ("slice_value", "overlaps"), [("a\\/b/de", True), ("a/de", False), ("a\\\\/b", False)]
)
def test_a_cross_shares_articles_with_the_values_that_it_is_made_of(slice_value, overlaps):
    assert Scope("desk/language", slice_value, None).overlaps(Scope("desk", "a/b", "t")) == overlaps


def test_a_change_that_truth_shares_is_news():
    news = {"truth": flooded(TRUTH, "t04").drop("score"), "predictions": flooded(HEALTHY, "t04")}
    assert evaluate_quickly(**SETTINGS | news).shifts.is_empty()


def test_a_planned_retirement_or_start_is_no_shift():
    yesterday = TODAY - timedelta(days=1)
    topics = pl.DataFrame({"topic": TAGS.topics}).with_columns(
        until=pl.when(topic="t00").then(yesterday), since=pl.when(topic="t01").then(TODAY)
    )
    models = {
        "model": HEALTHY,
        "retired": {"path": HEALTHY.remove(date=TODAY), "until": yesterday},
        "new": {"path": HEALTHY.filter(in_the_last(5)), "since": TODAY - timedelta(days=4)},
    }
    lifespans = {"path": topics, "since": "since", "until": "until"}
    gates = [{"finding": "shift", "model": model} for model in (None, *models)]
    report = evaluate_quickly(**SETTINGS, predictions=models, topics=lifespans, gates=gates)
    assert report.gates["status"].to_list() == ["no_history", "passed", "not_judged", "no_history"]
    assert report.shifts.is_empty()
    assert report.runs["shifts_note"].item().startswith("Shifts for new begin with")


def test_recall_goes_by_weights_and_its_strength_not_by_their_scale():
    rows, _ = FAULTS["untagged desk"]

    def recall(city, sport):
        weight = pl.when(desk="city").then(city).otherwise(sport)
        articles = {"path": ARTICLES.with_columns(w=weight), "weight": "w"}
        shifts = evaluate_quickly(**SETTINGS | {"articles": articles}, predictions=rows).shifts
        return shifts.filter(pl.col("topic").is_null(), slice="all", signal="recall")

    is_city, is_today = (ARTICLES["desk"] == "city").to_numpy(), ARTICLES["date"] == TODAY
    true = TAGS.truth * (np.where(is_city, 1, 3) * is_today.to_numpy())[:, None]
    found = true * (TAGS.scores >= 0.5) * is_city[:, None]
    small, large = recall(1, 3), recall(1000, 3000)
    assert small["value"].item() == pytest.approx(found.sum() / true.sum())
    assert small["strength"].item() == pytest.approx(large["strength"].item())


def test_with_too_little_history_it_says_when_shifts_begin():
    rows, _ = FAULTS["untagged desk"]
    gates = [{"finding": "shift"}, {"finding": "shift", "require_history": True}]
    dates = {"since": TODAY - timedelta(days=19)}
    report = evaluate_quickly(**SETTINGS | {"dates": dates}, predictions=rows, gates=gates)
    assert "shift" not in codes(report)
    assert (
        f"begin with the articles of {TODAY + timedelta(days=1)}" in report.runs["shifts_note"][0]
    )
    assert report.gates["status"].to_list() == ["no_history", "failed"]


@pytest.mark.long
def test_a_night_on_stored_days_equals_a_run_from_scratch(tmp_path, set_sizes):
    """Also for an earlier date, whose baseline has days that the later one had folded."""
    set_sizes(group_rows=30_000, unfolded_days=0)
    tables = {"truth": TRUTH, "predictions": FAULTS["lost a week ago"][0], "articles": ARTICLES}
    for source, rows in tables.items():
        write_days(rows, tmp_path / source)
    settings = SETTINGS | {source: tmp_path / source for source in tables}
    evaluate_quickly(**settings | {"as_of": TODAY + timedelta(days=10)}, output=tmp_path / "out")
    stored = evaluate_quickly(**settings, output=tmp_path / "out")
    assert causes(stored) == [("city", "t00")]
    assert_same_numbers(stored, evaluate_quickly(**settings), but_for=["regrouped"])


def test_both_tables_can_be_turned_off():
    rows, _ = FAULTS["flood"]
    report = evaluate_quickly(**SETTINGS, predictions=rows, shifts=False, timeline=False)
    assert (report.shifts.height, report.timeline.height) == (0, 0)
