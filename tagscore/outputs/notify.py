"""A message when a gate or a run fails. Its URL is a secret, so no error text may pass through."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date

from tagscore.configs.errors import InputError
from tagscore.configs.model import Config, Notify
from tagscore.outputs.outcome import Outcome
from tagscore.runtime.log import log

_MOST_LINES = 20


def notifying(config: Config, as_of: date, attempt: Callable[[], Outcome]) -> Outcome:
    """The attempt's outcome. A message goes out if it has faults, or if there is none."""
    with notifying_failure(config, as_of):
        outcome = attempt()
    if config.notify and outcome.faults:
        lines = [*outcome.faults[:_MOST_LINES], f"Published in {outcome.stored.folder}"]
        _send(config.notify, f"{_subject(config, as_of)}: needs a look", "\n".join(lines))
    return outcome


@contextmanager
def notifying_failure(config: Config, as_of: date) -> Iterator[None]:
    notify = config.notify
    if notify and not os.environ.get(notify.url_env, "").startswith(("http://", "https://")):
        raise InputError(f"notify: set {notify.url_env} to the webhook's http(s) URL.")
    try:
        yield
    except (Exception, SystemExit) as error:
        if notify:
            _send(notify, f"{_subject(config, as_of)}: the run failed", str(error) or repr(error))
        raise


def _subject(config: Config, as_of: date) -> str:
    return f"tagscore: {config.name}, as of {as_of}"


def _send(notify: Notify, subject: str, body: str) -> None:
    from prefect.blocks.notifications import CustomWebhookNotificationBlock, SlackWebhook
    from pydantic import SecretStr

    url = os.environ[notify.url_env]
    for library in ("httpx", "httpcore", "apprise", "urllib3"):  # these log the URL
        logging.getLogger(library).setLevel(logging.CRITICAL)
    try:
        if notify.service == "slack":
            slack = SlackWebhook(url=SecretStr(url))
            with slack.raise_on_failure():
                slack.notify(body, subject)
        else:
            fields = {"name": "tagscore", "url": url, "json_data": {"text": "{{body}}"}}
            CustomWebhookNotificationBlock.model_validate(fields).notify(f"{subject}\n{body}")
    except Exception as error:
        log.warning(
            "The notification was not delivered (%s). Check %s.",
            type(error).__name__,
            notify.url_env,
        )
