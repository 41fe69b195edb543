"""A shift in a sentence."""

from tagscore.configs.model import ALL
from tagscore.results.shifts.search import Shift
from tagscore.results.words import count, day_in_words, number, percent


def describe(shift: Shift, topic_name: str | None, is_weighted: bool) -> str:
    """What the model did, without its name, so that a longer message can take the sentence in."""
    where = "" if shift.slice == ALL else f"articles with {shift.slice} {shift.slice_value}"
    topic = None if shift.topic is None else f'"{topic_name or shift.topic}"'
    if shift.signal == "tagging":
        what, figures = _tagging(shift, topic, where or "articles")
    else:
        what = _recall(shift, topic) if shift.signal == "recall" else _precision(shift, topic)
        what += f" for {where}" if where else ""
        figures = _share(shift, is_weighted)
    return f"{what} ({figures} on {day_in_words(shift.day)}, usually {_usual(shift)})."


def _tagging(shift: Shift, topic: str | None, articles: str) -> tuple[str, str]:
    tags = round(shift.value * shift.articles)
    if topic is None:
        amount = "more" if shift.moved > 0 else "fewer" if tags else "no"
        figures = f"{number(shift.value)} each for {count(shift.articles, 'article')}"
        return f"{articles} get {amount} tags", figures
    figures = f"{tags:,} of {count(shift.articles, 'article')}"
    if not tags:
        return (
            f"{topic} is no longer given to {'any article' if shift.slice == ALL else articles}",
            figures,
        )
    return f"{topic} is given to {'more' if shift.moved > 0 else 'fewer'} {articles}", figures


def _recall(shift: Shift, topic: str | None) -> str:
    subject = f"{topic} is" if topic else "true tags are"
    return f"{subject} missed more often" if shift.value else f"{subject} no longer found"


def _precision(shift: Shift, topic: str | None) -> str:
    if topic:
        return f"{topic} is wrong more often"
    return "tags are wrong more often" if shift.has_true_tags else "truth has no tags at all"


def _share(shift: Shift, is_weighted: bool) -> str:
    outcome = "found" if shift.signal == "recall" else "right"
    if is_weighted:
        return f"{percent(shift.value)} {outcome} in {count(shift.articles, 'article')}"
    return f"{round(shift.value * shift.trials):,} of {round(shift.trials):,} {outcome}"


def _usual(shift: Shift) -> str:
    is_tags_per_article = shift.signal == "tagging" and shift.topic is None
    return number(shift.usual) if is_tags_per_article else percent(shift.usual)
