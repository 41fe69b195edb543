"""Sends a message through Apprise. Its URLs are secrets, so nothing that it logs may pass."""

import logging
import os
from typing import Any

from tagscore.configs.errors import InputError
from tagscore.configs.model import Notify
from tagscore.outputs.notifications.webhook import without_markup
from tagscore.runtime.log import log

_MORE_TRIES, _WAIT_SECONDS = 3, 2
_CUT = "[...]"


def check_url(notify: Notify) -> None:
    _services(notify)


def post(notify: Notify, text: str) -> bool:
    """Its first line is its title. It counts as delivered if any service takes it."""
    from apprise import Apprise, NotifyFormat

    title, _, body = without_markup(text).partition("\n")
    is_delivered = False
    for number, service in enumerate(_services(notify), 1):
        if Apprise(service).notify(
            _cut(body, title, service), title, body_format=NotifyFormat.TEXT
        ):
            is_delivered = True
        else:
            words = "The notification was not delivered (%s). Check URL %d in %s."
            log.warning(words, service.service_name, number, notify.url_env)
    return is_delivered


def _services(notify: Notify) -> list[Any]:
    from apprise import Apprise, AppriseAsset  # it is slow to load, and few runs need it

    logging.getLogger("apprise").disabled = True
    logging.getLogger("urllib3").setLevel(logging.CRITICAL)
    asset = AppriseAsset(
        app_id="tagscore", default_service_retry=_MORE_TRIES, default_service_wait=_WAIT_SECONDS
    )
    services = Apprise(asset=asset)
    if not services.add(os.environ.get(notify.url_env, "")):
        raise InputError(
            f"notify: set {notify.url_env} to one or more Apprise URLs, such as "
            "discord://WEBHOOK_ID/WEBHOOK_TOKEN, with spaces between them."
        )
    return list(services)


def _cut(body: str, title: str, service: Any) -> str:
    """To the service's length, however it escapes the text. The last line, the link, stays."""
    from apprise import NotifyFormat
    from apprise.conversion import convert_between

    def fits(text: str) -> bool:
        sent = convert_between(NotifyFormat.TEXT, service.notify_format, f"{title}\r\n{text}")
        return bool(len(sent) <= service.body_maxlen)

    start, _, link = body.rpartition("\n")
    end = f"\n{link}"
    if not (start and fits(_CUT + end)):
        start, end = body, ""
    while start and not fits(body):
        start = start[: len(start) * 19 // 20]
        body = start + _CUT + end
    return body
