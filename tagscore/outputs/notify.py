"""A message when a gate or a run fails, and when all is well again.

The webhook's URL is a secret, so no error text may pass through.
"""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date

from tagscore.configs.errors import InputError
from tagscore.configs.model import Config, Notify
from tagscore.outputs.alerts import OpenAlert
from tagscore.outputs.outcome import Outcome
from tagscore.outputs.published import Published
from tagscore.outputs.summary.checks import count_checks, other_checks
from tagscore.runtime.log import log

_MOST_LINES = 20


def notifying(config: Config, as_of: date, attempt: Callable[[], Outcome]) -> Outcome:
    """The attempt's outcome. A message goes out if it has faults, or ends earlier ones."""
    with notifying_failure(config, as_of):
        outcome = attempt()
    if config.notify:
        _tell_outcome(config, config.notify, as_of, outcome)
    return outcome


def _tell_outcome(config: Config, notify: Notify, as_of: date, outcome: Outcome) -> None:
    subject, alert = _subject(config, as_of), OpenAlert(config)
    link = (
        f"Report: {outcome.report(config)}" if config.report else f"Tables: {outcome.stored.folder}"
    )
    if outcome.faults:
        alert.open(as_of)
        lines = outcome.faults[:_MOST_LINES]
        if untold := len(outcome.faults) - len(lines):
            lines.append(f"And {untold:,} more.")
        _send(notify, f"{subject}: needs a look", "\n".join([*lines, link]))
    elif (failed_on := alert.failed_on()) and failed_on <= as_of:
        body = "\n".join([*_all_clear(config, outcome, failed_on), link])
        if _send(notify, f"{subject}: all clear", body):
            alert.close()


def _all_clear(config: Config, outcome: Outcome, failed_on: date) -> Iterator[str]:
    """A gate also stops failing when it can no longer see the fault, so this says what was seen."""
    yield f"This run is published, and no gate failed. The last alert was for {failed_on}."
    run = Published(outcome.stored)
    yield from (note.text for note in other_checks(run) if note.level != "passed")
    if run.gates.height:
        yield f"{count_checks(run)}."
    if any(gate.finding == "shift" for gate in config.gates):
        yield "A shift that lasts over a week stops being reported, even if it is not mended."


@contextmanager
def notifying_failure(config: Config, as_of: date) -> Iterator[None]:
    notify = config.notify
    if notify and not os.environ.get(notify.url_env, "").startswith(("http://", "https://")):
        raise InputError(f"notify: set {notify.url_env} to the webhook's http(s) URL.")
    try:
        yield
    except (Exception, SystemExit) as error:
        if notify:
            OpenAlert(config).open(as_of)
            _send(notify, f"{_subject(config, as_of)}: the run failed", str(error) or repr(error))
        raise


def _subject(config: Config, as_of: date) -> str:
    return f"tagscore: {config.name}, as of {as_of}"


def _send(notify: Notify, subject: str, body: str) -> bool:
    """Returns whether it was delivered."""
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
        return False
    return True
