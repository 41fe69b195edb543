"""Messages, to a real webhook on this machine."""

from datetime import date
from pathlib import Path

import pytest

from tagscore import InputError, evaluate
from tagscore.configs.model import Notify
from tagscore.outputs.notifications.webhook import post
from tests.support import command, pairs, write_config


def test_only_trouble_and_its_end_notify(archive, tmp_path, webhook):
    notify = {"report_url": "https://reports.example/tags/"}
    gates = [{"metric": "micro_f1", "min": 0, "min_articles": 1000}]
    config = write_config(tmp_path, **archive | {"report": True}, notify=notify, gates=gates)
    with pytest.raises(InputError):
        evaluate(config, truth=tmp_path / "absent")
    for day in ("2026-03-03", date.today(), date.today()):  # redoing an old date ends no trouble
        command("evaluate", config, "--no-prefect", "--as-of", day)
    failure, all_clear = webhook.texts
    assert "the run failed" in failure
    assert "all clear" in all_clear
    assert "micro F1 is not judged" in all_clear
    run = all_clear.partition("Report: https://reports.example/tags/")[2]
    assert f"-for-{date.today()}" in run
    assert Path(archive["output"], run).is_file()


def test_no_all_clear_goes_out_above_a_doubt(archive, tmp_path, webhook):
    config = write_config(tmp_path, **archive, notify={})
    with pytest.raises(InputError):
        evaluate(config, truth=tmp_path / "absent")
    evaluate(config, predictions=pairs("another-id t00"))
    assert "the numbers are in doubt" in webhook.texts[-1]
    assert "all clear" not in webhook.texts[-1]


def test_an_alert_for_a_mistaken_date_holds_up_no_all_clear(archive, tmp_path, webhook):
    config = write_config(tmp_path, **archive, notify={})
    with pytest.raises(InputError):
        evaluate(config, truth=tmp_path / "absent", as_of="2062-01-01")
    evaluate(config)
    assert "all clear" in webhook.texts[-1]


def test_no_notify_needs_no_url(archive, tmp_path, monkeypatch):
    monkeypatch.delenv("TAGSCORE_NOTIFY_URL", raising=False)
    line = "evaluate", write_config(tmp_path, **archive, notify={}), "--no-prefect"
    assert (command(*line).exit_code, command(*line, "--no-notify").exit_code) == (2, 0)


def test_a_busy_webhook_is_tried_again_when_it_says(webhook):
    webhook.refusals = [(503, {"Retry-After": "1.5"}), (429, {"Retry-After": "3"})]
    assert post(Notify(), "hello")
    assert webhook.texts == ["hello"] * 3
    assert webhook.times[2] - webhook.times[1] >= 3


@pytest.mark.parametrize(("status", "tries"), [(503, 4), (404, 1), (302, 1)])
def test_a_refusal_is_a_warning_with_the_status(status, tries, webhook, caplog):
    webhook.refusals = [(status, {"Retry-After": "1", "Location": "/login"})] * 9
    assert not post(Notify(), "hello")
    assert len(webhook.texts) == tries
    assert f"status {status}" in caplog.text and "hunter2" not in caplog.text


@pytest.mark.parametrize(
    ("service", "sent"),
    [
        ("slack", "&lt;!channel&gt; @\u200bhere R&amp;D"),
        ("webhook", "<\u200b!channel> @\u200bhere R&D"),
    ],
)
def test_users_text_mentions_nobody(service, sent, webhook):
    assert post(Notify(service=service), "<!channel> @here R&D")
    assert webhook.texts == [sent]
