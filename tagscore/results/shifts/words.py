"""A change in a scope, in a sentence."""

from dataclasses import dataclass
from datetime import date

from tagscore.configs.model import ALL
from tagscore.results.shifts.series import Measure, Series
from tagscore.results.shifts.shift import Scope
from tagscore.results.words import count, day_in_words, number, percent


@dataclass(frozen=True)
class Wording:
    """It leaves out the model's name, so that a longer message can take the sentence in."""

    scope: Scope
    series: Series  # of the days whose figures it gives
    usual: float
    topic_name: str | None
    is_weighted: bool

    def in_full(self, day: date) -> str:
        return f"{self.what} ({self._figures} on {day_in_words(day)}, usually {self._usual})."

    @property
    def what(self) -> str:
        match self.series.measure:
            case Measure.TAGS:
                return self._tagging
            case Measure.ARTICLES:
                return f"{self._articles} are missing"
            case Measure.TRUTH:
                return f"truth is missing{self._where}"
            case Measure.RECALL:
                subject = f"{self._topic} is" if self._topic else "true tags are"
                outcome = "missed more often" if self.series.value else "no longer found"
                return f"{subject} {outcome}{self._where}"
            case Measure.PRECISION if not self.series.labelled.any():
                return f"truth has no tags at all{self._where}"
        subject = f"{self._topic} is" if self._topic else "tags are"
        return f"{subject} wrong more often{self._where}"

    @property
    def _topic(self) -> str | None:
        return None if self.scope.topic is None else f'"{self.topic_name or self.scope.topic}"'

    @property
    def _articles(self) -> str:
        name, value, _ = self.scope
        return "articles" if name == ALL else f"articles with {name} {value}"

    @property
    def _where(self) -> str:
        return "" if self.scope.slice == ALL else f" for {self._articles}"

    @property
    def _tagging(self) -> str:
        rose, has_tags = self.series.value > self.usual, self.series.value > 0
        if self._topic is None:
            return f"{self._articles} get {'more' if rose else 'fewer' if has_tags else 'no'} tags"
        if has_tags:
            return f"{self._topic} is given to {'more' if rose else 'fewer'} {self._articles}"
        whom = "any article" if self.scope.slice == ALL else self._articles
        return f"{self._topic} is no longer given to {whom}"

    @property
    def _figures(self) -> str:
        series, hits = self.series, round(self.series.hits.sum())
        articles = count(round(series.articles.sum()), "article")
        match series.measure:
            case Measure.ARTICLES:
                return f"{hits:,}"
            case Measure.TAGS if self._topic is None:
                return f"{number(series.value)} each for {articles}"
            case Measure.TAGS:
                return f"{hits:,} of {articles}"
            case Measure.TRUTH:
                return f"{hits:,} of {articles} had any"
        outcome = "found" if series.measure == Measure.RECALL else "right"
        if self.is_weighted:
            return f"{percent(series.value)} {outcome} in {articles}"
        return f"{hits:,} of {round(series.size):,} {outcome}"

    @property
    def _usual(self) -> str:
        if self.series.measure == Measure.ARTICLES:
            on_that_day = self.usual * (self.series.size or 1)
            return number(round(on_that_day, 1 if on_that_day < 10 else 0))
        is_tags_per_article = self.series.measure == Measure.TAGS and self._topic is None
        return number(self.usual) if is_tags_per_article else percent(self.usual)
