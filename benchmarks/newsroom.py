"""A synthetic newsroom: small days, two scored models, three slices, and topics that drift."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl

from benchmarks.archive import FIRST_DAY, Numbers

MODELS = {"live": 1.0, "candidate": 1.4}  # the mean logit of a true tag
SLICES = {  # each value's share of the articles
    "desk": [1 / 6] * 6,
    "language": [0.5, 0.25, 0.15, 0.07, 0.03],
    "source": [1 / 12] * 12,
}
SETTINGS = {
    "predictions": {model: model for model in MODELS},
    "articles": "articles",
    "slices": list(SLICES),
    "dates": {"column": "date"},
    "memory": "2GB",
}
_HOLIDAYS, _BURSTS = 0.04, 0.15  # of the days
_WEEKEND_DESKS = [0.1, 0.1, 0.15, 0.15, 0.25, 0.25]
_HOLIDAY_DESKS = [0.09, 0.09, 0.1, 0.1, 0.12, 0.5]
_EASE = {"desk": [0.5, 0.3, 0.1, 0, -0.2, -0.7], "language": [0.2, 0, -0.1, -0.4, -0.9]}
_TOPICS = 1400
_NAMES = "t" + pl.int_range(_TOPICS, eager=True).cast(pl.String).str.zfill(4)

Floats = npt.NDArray[np.float64]


def date_of(day: int) -> date:
    return FIRST_DAY + timedelta(days=day)


@dataclass(frozen=True)
class Newsroom:
    folder: Path
    by_scoring_date: bool = False  # a third of each day's articles are then scored the day after
    articles: int = 2000  # on an average day
    seed: int = 0
    # Whether it has holidays and bursts of news, and desks, languages and topics that differ in
    # how hard they are. Days off then also have another mix of desks.
    is_eventful: bool = False

    def write_day(self, day: int) -> None:
        for source, rows in self.tables(day).items():
            if self.by_scoring_date and source in MODELS:
                is_late = rows["article_id"].hash() % 3 == 0
                self.write(rows.filter(~is_late), source, f"scored={date_of(day)}", day)
                self.write(rows.filter(is_late), source, f"scored={date_of(day + 1)}", day)
            else:
                self.write(rows, source, f"date={date_of(day)}", day)

    def write(self, rows: pl.DataFrame, source: str, partition: str, day: int) -> None:
        rows.write_parquet(self.folder / source / partition / f"part-{day}.parquet", mkdir=True)

    def tables(self, day: int) -> dict[str, pl.DataFrame]:
        random = np.random.default_rng([self.seed, day])
        is_weekend = date_of(day).weekday() >= 5
        is_holiday = self.is_eventful and self._events(day).random() < _HOLIDAYS
        count = random.poisson(self.articles * (0.4 if is_holiday else 0.6 if is_weekend else 1.16))
        ids = "urn:news:" + pl.Series(random.integers(2**64, size=count, dtype="u8")).cast(
            pl.String
        )
        in_the_news = np.random.default_rng([self.seed, day // 7, 1]).lognormal(0, 0.25, _TOPICS)
        in_the_news *= random.lognormal(0, 0.25, _TOPICS)
        in_the_news *= self._bursts(day)
        popularity = in_the_news * np.arange(1, _TOPICS + 1) ** -1.05
        popularity /= popularity.sum()

        def draw(per_article: Numbers | int) -> Numbers:
            """Cells, each as article * topics + topic."""
            article = np.arange(count).repeat(per_article)
            return article * _TOPICS + random.choice(_TOPICS, len(article), p=popularity)

        def as_rows(cells: Numbers) -> pl.DataFrame:
            article, topic = np.divmod(cells, _TOPICS)
            return pl.DataFrame({"article_id": ids.gather(article), "topic": _NAMES.gather(topic)})

        true = np.unique(draw(1 + random.poisson(2, count)))
        logits = {}
        for model, skill in MODELS.items():
            cells = np.union1d(true[random.random(len(true)) < 0.95], draw(8))
            logits[model] = cells, random.normal(np.where(np.isin(cells, true), skill, -2.2), 1.2)
        shares = dict(SLICES)
        if self.is_eventful and (is_holiday or is_weekend):
            shares["desk"] = _HOLIDAY_DESKS if is_holiday else _WEEKEND_DESKS
        values = {name: random.choice(len(each), count, p=each) for name, each in shares.items()}

        tables = {"truth": as_rows(true)}
        for model, (cells, logit) in logits.items():
            logit += np.isin(cells, true) * self._ease(cells, values)
            score = pl.Series(1 / (1 + np.exp(-logit)), dtype=pl.Float32)
            tables[model] = as_rows(cells).with_columns(score=score)
        slices = {
            name: f"{name} " + pl.Series(each).cast(pl.String) for name, each in values.items()
        }
        return tables | {"articles": pl.DataFrame({"article_id": ids, **slices})}

    def _events(self, day: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, day, 2])

    def _bursts(self, day: int) -> Floats:
        """Each makes one of the 100 commonest topics up to ten times as common, and then fades."""
        factors = np.ones(_TOPICS)
        for age in range(min(day, 4) if self.is_eventful else 0):
            random = self._events(day - age)
            if random.random() > 1 - _BURSTS:
                factors[random.integers(100)] *= random.uniform(2, 10) ** (1 - age / 4)
        return factors

    def _ease(self, cells: Numbers, values: dict[str, Numbers]) -> Floats:
        """What is added to the logit of a true tag."""
        article, topic = np.divmod(cells, _TOPICS)
        of_topics = np.random.default_rng([self.seed, 0, 3]).normal(0, 0.4, _TOPICS)
        of_articles = sum(np.take(ease, values[name]) for name, ease in _EASE.items())
        ease: Floats = (of_topics[topic] + np.take(of_articles, article)) * self.is_eventful
        return ease
