"""A fault stays open until it is seen to be mended. Days are counted from 0, which is 1 March."""

import shutil
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tagscore import InputError
from tagscore.results.incidents.incident import Incident, follow
from tagscore.results.shifts.series import Measure, Series
from tagscore.results.shifts.shift import Scope, Signal
from tests.support import FIRST_DAY, codes, evaluate_quickly, query, told

DAY, LANGUAGE, TOPIC = pl.col("day"), pl.col("language"), pl.col("topic")
WELSH_SPORT = (LANGUAGE == "cy") & (TOPIC == "sport")


def day(number):
    return FIRST_DAY + timedelta(number)


def newsroom(days=100, a_day=600):
    """One row per article. A model finds its one topic if `luck` is under the model's recall."""
    random, size = np.random.default_rng(1), days * a_day
    rows = pl.DataFrame(
        {
            "article_id": np.arange(size),
            "day": np.arange(size) // a_day,
            "language": random.choice(["cy", "de", "en"], size, p=[0.2, 0.3, 0.5]),
            "topic": random.choice(["sport", "politics"], size),
            "luck": random.random(size),
        }
    )
    return rows.with_columns(date=pl.lit(FIRST_DAY) + pl.duration(days=DAY))


ROWS = newsroom()
FOUND = pl.col("luck") < 0.85


def tags(is_found, rows=ROWS):
    return rows.select("article_id", topic=pl.when(is_found).then(TOPIC))


def lost(first, last=999, where=WELSH_SPORT):
    return tags(FOUND & ~(where & DAY.is_between(first, last)))


def night(last_day, predictions, rows=ROWS, **settings):
    """The run in the night after that day."""
    monitor = {
        "truth": rows.select("article_id", "topic"),
        "articles": rows.select("article_id", "date", "language"),
        "slices": ["language"],
        "dates": {"lag_days": 1, "recent": []},
        "gates": [{"finding": "shift"}],
        "timeline": False,
    }
    return evaluate_quickly(**monitor | settings, predictions=predictions, as_of=day(last_day + 1))


def incidents(report, model="model"):
    rows = report.incidents.filter(pl.col("model").eq_missing(model))
    first_day = (pl.col("first_day") - FIRST_DAY).dt.total_days()
    return rows.select("slice_value", "topic", first_day, "status").rows()


UNMENDED = [("cy", "sport", 35, "open")]


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    output = tmp_path_factory.mktemp("first") / "out"
    return night(35, lost(35), output=output)


@pytest.fixture
def output(first_night, tmp_path):
    """It has the run of the fault's first night, and no state."""
    shutil.copytree(Path(first_night.path).parent, tmp_path / "runs")
    return tmp_path


@pytest.mark.long
def test_an_unmended_fault_fails_for_ever_and_says_since_when(first_night, output):
    assert "usually 8" in first_night.gates["message"].item()
    for last_day in (45, 99):
        crossed = {"slices": [["recent", "language"]], "dates": {"lag_days": 1, "recent": [1]}}
        report = night(last_day, lost(35), output=output, **crossed)
        assert incidents(report) == UNMENDED
        assert report.incidents["usual"].item() == first_night.incidents["usual"].item()
        assert report.gates["message"].item() == (
            'Still open for model: "sport" is no longer found for articles with language cy, '
            "since 5 April."
        )
    assert "model has had a fault since 5 April" in told(report)
    assert query(output, "select status from latest_incidents") == [("open",)]
    days = report.incident_days
    assert days["day"].to_list() == [day(number) for number in range(7, 100)]
    assert (days["value"] == 0).to_list() == [False] * 28 + [True] * 65


@pytest.mark.long
def test_a_mended_fault_is_listed_once_and_its_end_is_no_shift(output):
    """It lasts longer than a baseline does. A relapse is still seen."""
    rows = tags(FOUND & ~(WELSH_SPORT & (DAY.is_between(35, 79) | (DAY >= 83))))
    reports = [night(last_day, rows, output=output) for last_day in (79, 80, 82, 83)]
    assert [incidents(report) for report in reports] == [
        *(UNMENDED, [("cy", "sport", 35, "recovered")], [], [("cy", "sport", 83, "open")])
    ]
    assert [report.passed for report in reports] == [False, True, True, False]
    assert "It lasted from 5 April to 19 May, and has recovered." in told(reports[1])


def test_recovery_needs_evidence(output):
    quiet = ROWS.remove(WELSH_SPORT & (DAY > 35) & (pl.col("article_id") % 200 > 0))
    assert incidents(night(37, lost(35, 35), quiet, output=output)) == UNMENDED
    half_mended = tags(FOUND & ~(WELSH_SPORT & (DAY >= 35) & ((DAY < 70) | (pl.col("luck") > 0.5))))
    report = night(75, half_mended, output=output)
    assert incidents(report) == UNMENDED
    assert report.incidents["value"].item() == pytest.approx(0.5, abs=0.07)


def test_faults_in_missed_nights_are_found_with_their_first_days(output):
    models = {
        "model": lost(35, 35),
        "lasting": lost(40),
        "brief": lost(42, 44),
    }
    report = night(70, models, output=output)
    assert incidents(report, "lasting") == [("cy", "sport", 40, "open")]
    assert incidents(report, "brief") == [("cy", "sport", 42, "recovered")]
    assert incidents(report) == [("cy", "sport", 35, "recovered")]


@pytest.mark.long
def test_incidents_survive_damage_retention_reruns_and_a_night_without_shifts(output):
    damaged = night(60, lost(35), output=output)
    Path(damaged.path, "incidents.parquet").unlink()
    night(61, lost(35), output=output, shifts=False, gates=[], keep_days=0)
    first, again = (night(62, lost(35), output=output, keep_days=0) for _ in range(2))
    assert incidents(first) == UNMENDED
    for table in ("incidents", "incident_days"):
        assert_frame_equal(*(getattr(each, table).drop("run_id") for each in (first, again)))


def test_an_accepted_level_passes_and_hides_no_later_fault(tmp_path):
    found = pl.col("luck") < pl.when(DAY >= 35).then(0.6).otherwise(0.85)
    rows = tags(found & ~(WELSH_SPORT & (DAY >= 42)))
    settings = {"output": tmp_path, "accept_incidents_until": day(36)}
    reports = [night(last_day, rows, **settings) for last_day in (36, 41, 42)]
    assert [incidents(report) for report in reports] == [
        *([("all", None, 35, "accepted")], [], [("cy", "sport", 42, "open")])
    ]
    assert reports[0].passed and reports[1].passed


def test_the_future_cannot_be_accepted():
    with pytest.raises(InputError, match="accept_incidents_until: 2999-01-01 lies in the future"):
        night(35, lost(35), accept_incidents_until=date(2999, 1, 1))


def test_a_retired_models_incident_ends_without_being_called_recovered(output):
    models = {"model": {"path": lost(35), "until": day(36)}, "next": tags(FOUND)}
    report = night(40, models, output=output)
    assert incidents(report) == [("cy", "sport", 35, "accepted")]
    assert report.passed and "no longer followed: its model" in told(report)
    assert incidents(night(60, lost(35), output=output)) == UNMENDED  # it is back in use


@pytest.mark.long
def test_alerts_shorten_and_the_all_clear_waits_for_the_last_incident(tmp_path, webhook):
    settings = {"output": tmp_path, "notify": {}}
    night(35, lost(35, 37), **settings)
    night(36, lost(35, 37), **settings)
    night(37, lost(35, 37), **settings, gates=[])
    night(38, lost(35, 37), **settings)
    first, second, all_clear = webhook.texts
    assert "usually" in first and "usually" not in second and "since 5 April" in second
    assert "all clear" in all_clear and "to 7 April, and has recovered" in all_clear


def test_yesterday_is_tested_while_today_has_only_begun():
    begun = ROWS.filter((DAY <= 35) | (pl.col("article_id") < 36 * 600 + 60))
    models = {"model": lost(35), "mended": lost(35, 35, where=pl.lit(True))}
    report = night(35, models, begun, dates={"recent": []})
    assert incidents(report) == UNMENDED
    assert incidents(report, "mended") == [("all", None, 35, "open")]
    assert incidents(report, None) == []


@pytest.mark.parametrize(
    ("is_gone", "value", "words"),
    [
        (pl.lit(True), "all", "articles are missing (0 on 7 April, usually 600)"),
        (pl.col("article_id") % 100 > 0, "all", "articles are missing (6 on 7 April"),
        (LANGUAGE == "cy", "cy", "articles with language cy are missing (0 on 7 April"),
    ],
)
def test_articles_that_stop_fail_every_gate_on_shifts(is_gone, value, words):
    rows = ROWS.remove(is_gone & (DAY >= 35))
    report = night(37, tags(FOUND, rows), rows, gates=[{"finding": "shift", "model": "model"}])
    assert incidents(report, None) == [(value, None, 35, "open")]
    assert not report.passed and words in report.gates["message"].item()


def test_a_quiet_weekend_and_a_new_month_are_no_missing_articles():
    rows = ROWS.remove(pl.col("date").dt.weekday() > 5, LANGUAGE != "en")
    slices = ["language", {"column": "date", "by": "month"}]
    assert day(63).isoweekday() == 7
    assert night(63, tags(FOUND, rows), rows, slices=slices).passed


def test_weekly_audits_may_pause_for_a_week_and_not_for_two():
    audited = ROWS.filter(DAY % 7 == 0, DAY <= 56, pl.col("article_id") % 3 == 0)
    settings = {"truth": audited.select("article_id", "topic"), "population": "truth"}
    assert night(62, tags(FOUND), **settings).passed
    report = night(69, tags(FOUND), **settings)
    assert report.incidents.select("signal", "measure").rows() == [("volume", "truth")]
    assert "truth is missing" in report.gates["message"].item()


def test_an_archive_that_ended_long_ago_is_not_young():
    report = night(300, tags(FOUND))
    assert report.gates["status"].item() == "failed"
    assert "there are no articles after 2026-06-08" in report.gates["message"].item()


@pytest.mark.parametrize(("language", "value"), [("pl", "pl"), (None, "(none)")])
def test_a_slice_value_without_a_history_is_held_against_the_others(language, value):
    is_new = (DAY >= 35) & (pl.col("article_id") % 20 == 0)
    rows = ROWS.with_columns(language=pl.when(is_new).then(pl.lit(language)).otherwise(LANGUAGE))
    models = {
        "model": tags(FOUND & ~is_new),
        "a little weaker": tags(FOUND & ~(is_new & (pl.col("luck") > 0.6))),
    }
    for truth in ({}, {"truth": None}):
        report = night(35, models, rows, **truth)
        assert report.incidents.select("model", "slice_value").rows() == [("model", value)]


@pytest.mark.parametrize("since", [99, 50], ids=["on a holiday", "for weeks"])
def test_another_mix_of_languages_is_not_blamed_on_the_model(since):
    is_moved = (since <= DAY) & (pl.col("article_id") % 2 == 0)
    rows = ROWS.with_columns(language=pl.when(is_moved).then(pl.lit("cy")).otherwise(LANGUAGE))
    is_found = pl.col("luck") < pl.when(LANGUAGE == "cy").then(0.4).otherwise(0.9)
    models = {
        "model": tags(is_found, rows),
        "broken": tags(is_found & ~(WELSH_SPORT & (DAY == 99)), rows),
    }
    report = night(99, models, rows, timeline=True)
    assert incidents(report) == []
    assert incidents(report, "broken") == [("cy", "sport", 99, "open")]
    assert "model did worse" not in told(report)


def test_a_loss_that_all_share_is_named_for_all_with_its_cause():
    rows = newsroom(days=36, a_day=4000)
    is_found = pl.col("luck") < pl.when(DAY == 35).then(0.78).otherwise(0.85)
    gates = [{"metric": "micro_recall", "slice": "recent", "min": 0.8}]
    report = night(
        35, tags(is_found, rows), rows, gates=gates, dates={"lag_days": 1, "recent": [1]}
    )
    assert incidents(report) == [("all", None, 35, "open")]
    untagged = rows.filter(DAY == 35).select(1 - is_found.mean()).item()
    cause = f"Likeliest cause: {untagged:.0%} of the articles got no tag, usually 15%."
    assert report.gates["message"].item().endswith(cause)
    assert cause in codes(report)["shift"]


def sliding(last=999):
    """Recall loses 0.002 a day from day 40."""
    loss = pl.when(last >= DAY).then(0.002 * (DAY - 40).clip(0)).otherwise(0)
    return tags(pl.col("luck") < 0.85 - loss)


def test_a_slide_opens_an_incident_that_recovers(tmp_path):
    report = night(80, {"model": sliding(80), "steady": tags(FOUND)}, output=tmp_path)
    [slide] = report.incidents.to_dicts()
    assert (slide["model"], slide["signal"], slide["measure"]) == ("model", "slide", "recall")
    assert slide["usual"] == pytest.approx(0.85, abs=0.01)
    assert day(40) <= slide["first_day"] <= day(55)
    reports = [night(last_day, sliding(80), output=tmp_path) for last_day in (84, 86)]
    assert [each.incidents["status"].to_list() for each in reports] == [["recovered"], []]


def test_an_accepted_slide_and_a_planned_topic_are_no_slide(tmp_path):
    assert "set `accept_incidents_until: 2026-06-07`" in told(night(98, sliding(), output=tmp_path))
    assert night(99, sliding(), accept_incidents_until=day(98), output=tmp_path).passed
    is_new = (DAY >= 60) & (pl.col("article_id") % 10 == 0)
    rows = ROWS.with_columns(topic=pl.when(is_new).then(pl.lit("ai")).otherwise(TOPIC))
    topics = pl.DataFrame({"topic": ["sport", "politics", "ai"], "since": [None, None, day(60)]})
    model = tags(FOUND & ~is_new)
    assert night(99, model, rows, topics={"path": topics, "since": "since"}).passed
    assert not night(99, model, rows).passed


def test_an_incident_goes_by_weights(tmp_path):
    """The heavy articles stay lost, so the mending of the many light ones is no recovery."""
    is_heavy = pl.col("article_id") % 4 == 0
    weighted = ROWS.with_columns(w=pl.when(is_heavy).then(30).otherwise(1))
    settings = {"articles": {"path": weighted.drop("topic"), "weight": "w"}, "output": tmp_path}
    model = tags(pl.col("luck") < pl.when(DAY >= 35, is_heavy).then(0.5).otherwise(0.85))
    night(35, model, **settings)
    report = night(40, model, **settings)
    since = weighted.filter(DAY.is_between(35, 40)).join(model, on="article_id")
    recall = since.select((pl.col("w") * pl.col("topic_right").is_not_null()).sum() / pl.sum("w"))
    assert report.incidents.select("signal", "value").rows() == [
        ("recall", pytest.approx(recall.item()))
    ]


@pytest.mark.long
def test_what_a_long_fault_hid_or_left_is_found_when_it_ends(tmp_path):
    is_weak = DAY.is_between(35, 79) & (pl.col("luck") > 0.4)
    is_half_mended = WELSH_SPORT & (DAY >= 35) & ((DAY < 80) | (pl.col("luck") > 0.5))
    models = {
        "hiding": tags(FOUND & ~is_weak & ~(WELSH_SPORT & (DAY >= 35))),
        "half mended": tags(FOUND & ~is_half_mended),
    }
    settings = {"output": tmp_path, "dates": {"lag_days": 1, "truth_lag_days": 2, "recent": []}}
    for last_day in (35, 79, 85):
        report = night(last_day, models, **settings)
    still_open = report.incidents.filter(status="open").select("model", "slice_value", "topic")
    assert set(still_open.rows()) == {(model, "cy", "sport") for model in models}


def test_news_is_accepted_once_its_truth_has_come(tmp_path):
    is_news = pl.col("article_id") % 100 < pl.when(DAY >= 40).then(25).otherwise(3)
    rows = ROWS.with_columns(topic=pl.when(is_news).then(pl.lit("election")).otherwise(TOPIC))
    settings = {"output": tmp_path, "dates": {"lag_days": 1, "truth_lag_days": 2, "recent": []}}
    first, second, third = (
        night(each, tags(FOUND, rows), rows, **settings) for each in (40, 43, 50)
    )
    assert not first.passed and second.passed and third.passed
    assert set(second.incidents["grounds"]) == {"news"} and third.incidents.is_empty()


def test_missing_articles_go_by_their_weekdays_while_they_last(tmp_path):
    weekdays = ROWS.filter(pl.col("date").dt.weekday() <= 5)
    rows = weekdays.remove(LANGUAGE == "cy", DAY.is_between(36, 75))
    assert (day(36).isoweekday(), day(75).isoweekday()) == (1, 5)
    for last_day in (37, 79):
        report = night(last_day, tags(FOUND, rows), rows, output=tmp_path)
    assert report.incidents.select("first_day", "last_day", "status").rows() == [
        (day(36), day(75), "recovered")
    ]


def test_truth_that_is_partly_late_is_not_blamed_on_the_model():
    truth = ROWS.remove(DAY == 35, pl.col("article_id") % 2 == 0).select("article_id", "topic")
    report = night(35, tags(FOUND), truth=truth)
    assert report.incidents.select("model", "measure").rows() == [(None, "truth")]
    assert "300 of 600 articles had any on 5 April, usually 100%" in told(report)


def test_one_weekly_audit_shows_a_large_fall():
    audited = ROWS.filter(DAY % 7 == 0).select("article_id", "topic")
    swapped = TOPIC.replace({"sport": "politics", "politics": "sport"})
    model = tags(FOUND, ROWS.with_columns(pl.when(DAY >= 56).then(swapped).otherwise(TOPIC)))
    assert not night(56, model, truth=audited, population="truth").passed


@pytest.mark.parametrize(
    ("usual_tags", "later_tags", "later_articles", "status"),
    [
        (1, 0, 2000, "recovered"),
        (1, 40, 2000, "open"),  # the flood goes on
        (1, 4, 2000, "open"),  # the few tags that are left are all wrong
        (1, 0, 0, "open"),  # nothing is judged
        (40, 0, 2000, "open"),  # it was no flood, and now the topic is gone
    ],
)
def test_a_rare_topics_precision_recovers_with_its_flood(
    usual_tags, later_tags, later_articles, status
):
    days = [(usual_tags, usual_tags, 2000)] * 28 + [(0, 40, 2000)] * 2
    hits, tags, articles = np.array([*days, (0, later_tags, later_articles)], float).T
    series = Series(Measure.PRECISION, day(0), hits, tags, articles, articles)
    place = "model", Scope("all", "all", "curling"), Signal.PRECISION
    incident = Incident(*place, day(28), day(29), 0.9, 0, series, opened_on=day(29))
    assert follow(incident, day(31)).status == status
