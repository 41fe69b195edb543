"""Posts a message. The webhook's URL is a secret, so no library's error text may pass through."""

import html
import logging
import os
import re
from contextlib import suppress

from tagscore.configs.errors import InputError
from tagscore.configs.model import Notify
from tagscore.runtime.log import log

_SCHEMES = ("http://", "https://")
_MORE_TRIES = 3
_BUSY = (429, 500, 502, 503, 504)
_LONGEST_WAIT = 30  # seconds, whatever Retry-After asks for
_ANSWER_SECONDS = 10


def check_url(notify: Notify) -> None:
    if not os.environ.get(notify.url_env, "").startswith(_SCHEMES):
        raise InputError(f"notify: set {notify.url_env} to the webhook's http(s) URL.")


def post(notify: Notify, text: str) -> bool:
    """Returns whether it was delivered."""
    import requests  # most runs send nothing
    import urllib3

    class Retry(urllib3.Retry):
        def parse_retry_after(self, retry_after: str) -> float:
            """A header that is not as the standard says gets the usual wait."""
            with suppress(urllib3.exceptions.InvalidHeader):
                return super().parse_retry_after(retry_after)
            return 0

    logging.getLogger("urllib3").setLevel(logging.CRITICAL)  # it logs the URL
    retry = Retry(
        _MORE_TRIES,
        allowed_methods=["POST"],
        status_forcelist=_BUSY,
        backoff_factor=1,
        retry_after_max=_LONGEST_WAIT,
        raise_on_status=False,
    )
    url = os.environ[notify.url_env]
    with requests.Session() as session:
        for scheme in _SCHEMES:
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
        try:
            status = session.post(
                url, json=_message(notify, text), timeout=_ANSWER_SECONDS, allow_redirects=False
            ).status_code
        except (requests.RequestException, ValueError) as error:
            fault = type(error).__name__
        else:
            if 200 <= status < 300:
                return True
            fault = f"status {status}"
    log.warning("The notification was not delivered (%s). Check %s.", fault, notify.url_env)
    return False


def _message(notify: Notify, text: str) -> dict[str, str | bool]:
    if notify.service == "slack":
        return {"text": html.escape(_without_mentions(text), quote=False), "mrkdwn": False}
    return {"text": without_markup(text)}


def without_markup(text: str) -> str:
    """Any URL may lead to a chat. Zero-width spaces keep users' text from being a tag or a link."""
    return re.sub(r"(<(?=\S)|\](?=\())", "\\1\u200b", _without_mentions(text))


def _without_mentions(text: str) -> str:
    return re.sub(r"(?<!\w)@(?=\w)", "@\u200b", text)
