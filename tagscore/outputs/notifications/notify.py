"""A message when a gate or a run fails, and when all is well again."""

import signal
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from threading import Event, Lock

from tagscore.configs.model import Config, Notify
from tagscore.outputs.notifications import services, webhook
from tagscore.outputs.notifications.alerts import OpenAlert
from tagscore.outputs.outcome import Outcome
from tagscore.outputs.published import Published
from tagscore.outputs.summary.gates import other_gates
from tagscore.outputs.summary.incidents import describe_incidents
from tagscore.runtime import stopping

_MOST_LINES = 20


def notifying(
    config: Config, as_of: date, attempt: Callable[[], Outcome], attempt_id: str = ""
) -> Outcome:
    """The attempt's outcome. A message goes out if it has faults, or ends earlier ones."""
    with notifying_failure(config, as_of, attempt_id):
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
        _post(notify, "\n".join([f"{subject}: needs a look", *lines, link]))
    elif (failed_on := alert.failed_on()) and alert.is_ended_by(as_of):
        run = Published(outcome.stored)
        if run.about["open_incidents"]:
            return
        state = "no gate failed, but the numbers are in doubt" if run.doubts.height else "all clear"
        lines = [f"{subject}: {state}", *_all_clear(outcome, run, failed_on), link]
        if _post(notify, "\n".join(lines)):
            alert.close()


def _all_clear(outcome: Outcome, run: Published, failed_on: date) -> Iterator[str]:
    """A gate also stops failing when it can no longer see the fault, so this says what was seen."""
    yield f"This run is published, and no gate failed. The last alert was for {failed_on}."
    yield from (note.text for note in describe_incidents(run))
    yield from (f"In doubt: {message}" for message in run.doubts["message"])
    yield from (note.text for note in other_gates(run) if note.level != "passed")
    if run.gates.height:
        yield outcome.summary.headline.text


@contextmanager
def notifying_failure(config: Config, as_of: date, attempt_id: str = "") -> Iterator[None]:
    """Of anything that ends the block early, but Ctrl-C: whoever presses that knows."""
    if config.notify is None:
        yield
        return
    check = services.check_url if config.notify.service == "apprise" else webhook.check_url
    check(config.notify)
    attempt_id = attempt_id or uuid.uuid4().hex
    in_turn, told = Lock(), Event()

    def tell_once(cause: str) -> None:
        with in_turn:
            if not told.is_set():
                tell_failure(config, as_of, cause, attempt_id)
                told.set()

    def when_stopped(cause: signal.Signals) -> None:
        if cause == signal.SIGTERM:
            tell_once(stopping.STOPPED)

    stopping.last_steps.append(when_stopped)
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        tell_once(str(error) or f"It was stopped from outside ({type(error).__name__}).")
        raise
    finally:
        stopping.last_steps.remove(when_stopped)


def tell_failure(config: Config, as_of: date, cause: str, attempt_id: str) -> None:
    """Unless another process has told of that attempt."""
    alert = OpenAlert(config)
    if config.notify and alert.told_of() != attempt_id:
        text = f"{_subject(config, as_of)}: the run failed\n{cause}"
        alert.open(as_of, attempt_id if _post(config.notify, text) else "")


def _post(notify: Notify, text: str) -> bool:
    post = services.post if notify.service == "apprise" else webhook.post
    return post(notify, text)


def _subject(config: Config, as_of: date) -> str:
    return f"tagscore: {config.name}, as of {as_of}"
