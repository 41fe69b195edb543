"""Messages through Apprise, to a mock on this machine."""

import json
import logging
from http.server import BaseHTTPRequestHandler

import pytest
from apprise.plugins.discord import NotifyDiscord

from tagscore import InputError, evaluate
from tagscore.configs.model import Notify
from tagscore.outputs.notifications import services
from tests.support import serving

APPRISE = Notify(service="apprise")


@pytest.fixture
def mock(monkeypatch):
    """Keeps the `bodies` that it gets, for Discord too, and answers with its `status`."""

    class Mock(BaseHTTPRequestHandler):
        status, bodies = 200, []

        def do_POST(self):
            self.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(self.status)
            self.end_headers()

    with serving(Mock) as url:
        monkeypatch.setattr(NotifyDiscord, "notify_url", url)
        monkeypatch.setenv("TAGSCORE_NOTIFY_URL", f"{url.replace('http', 'json')}/hunter2")
        yield Mock


def test_a_failure_and_its_end_are_told(archive, tmp_path, mock):
    with pytest.raises(InputError):
        evaluate(**archive | {"truth": tmp_path / "absent"}, notify={"service": "apprise"})
    evaluate(**archive, notify={"service": "apprise"})
    failure, all_clear = mock.bodies
    assert failure["title"].endswith("the run failed") and "no files" in failure["message"]
    assert all_clear["title"].endswith("all clear")


def test_a_long_message_is_cut_before_its_link_and_mentions_nobody(mock, monkeypatch):
    monkeypatch.setenv("TAGSCORE_NOTIFY_URL", f"discord://{'1' * 20}/{'t' * 64}")
    faults = ["@everyone <@123> [a](https://b.example) failed"] * 100
    assert services.post(APPRISE, "\n".join(["Look", *faults, "Report: https://a.example/r"]))
    [body] = mock.bodies
    assert 1500 < len(body["content"]) <= 2000
    assert body["content"].endswith("[...]\nReport: https://a.example/r")
    assert not any(markup in body["content"] for markup in ("@everyone", "<@", "]("))


def test_its_url_is_never_shown(mock, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(services, "_WAIT_SECONDS", 0)
    monkeypatch.setattr("apprise.url.URLBase.throttle", lambda *_, **__: None)
    mock.status = 503
    assert not services.post(APPRISE, "Look\nat this")
    assert len(mock.bodies) == 4 and "was not delivered (JSON)" in caplog.text
    monkeypatch.setenv("TAGSCORE_NOTIFY_URL", "unknown://hunter2")
    with pytest.raises(InputError, match="Apprise URLs") as refusal:
        services.check_url(APPRISE)
    assert "hunter2" not in caplog.text + str(refusal.value)
