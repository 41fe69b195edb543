"""How far a day's counts lie from those of its baseline. docs/shifts.md explains the method."""

from dataclasses import dataclass, fields, replace
from statistics import NormalDist
from typing import Any

import numpy as np
import numpy.typing as npt

Values = npt.NDArray[np.float64]  # one for each scope
Flags = npt.NDArray[np.bool_]  # likewise
Counts = npt.NDArray[np.float64]  # a row for each scope; a column for each day, the tested one last
Places = npt.NDArray[np.intp]  # of some days

FEWEST_DAYS = 14  # of a baseline
FEWEST_TAGS = 8  # that a scope must have on some day to be tested
_FALSE_ALARMS = 0.01  # of nights
LEAST_CHANGE = 0.1  # as a share of the usual value
_LEAST_IN_ALL = 0.05  # likewise, for precision and recall of all articles and topics
ODD_DAYS = 2  # of a baseline, which may have had faults of their own
_NEWS_DEVIATIONS = 6.5  # how far news is taken to move a topic, in its usual ups and downs
_LEAST_SQUARE = 1e-6  # for a baseline without any


@dataclass(frozen=True)
class Scopes:
    """Daily counts of some scopes. A scope is a slice value with one topic, or with all topics.

    A day on which a scope does not exist has no articles.
    """

    is_sliced: Flags  # else its slice is `all`
    has_topic: Flags
    watched: Counts  # articles
    tags: Counts  # predicted for those
    overall_rate: Counts  # the topic's tags per watched article, in all slice values together
    judged: Counts  # articles
    labelled: Counts  # articles with truth
    true: Counts | None  # tags of the judged articles, if those can tell news from a fault
    # These four are weighted, and scaled to the number of tags that they are worth.
    weight: Counts  # of the judged articles
    tp: Counts
    fp: Counts
    fn: Counts

    @property
    def _counts(self) -> dict[str, Counts]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: each for name, each in values.items() if np.ndim(each) == 2}

    def _with(self, counts: dict[str, Any]) -> "Scopes":
        return replace(self, **counts)

    def on_days(self, columns: Places) -> "Scopes":
        """`columns` has a row for each scope, or one for all. -1 gives a day without anything."""
        return self._with({name: on_days(each, columns) for name, each in self._counts.items()})

    def with_baseline_of(self, whole: "Scopes", is_chosen: Flags) -> "Scopes":
        """The chosen scopes are then tested as if that day's articles were all there are."""
        if not is_chosen.any():
            return self
        is_lent = np.zeros(self.tags.shape, bool)
        is_lent[is_chosen, :-1] = True
        lent = {
            name: np.where(is_lent, whole._counts[name], own) for name, own in self._counts.items()
        }
        return self._with(lent | {"is_sliced": self.is_sliced & ~is_chosen})


@dataclass(frozen=True)
class Change:
    """Of one signal, in each scope."""

    is_tested: Flags
    value: Values
    usual: Values
    exposure: Values  # what the day's count was divided by
    deviance: Values  # from the usual value, if tags were drawn independently
    strength: Values  # in standard deviations, allowing for the baseline's own; 0 if it is no shift

    def only(self, is_shift: Flags) -> "Change":
        return replace(self, strength=np.where(is_shift, self.strength, 0))

    def at_most(self, strength: Values) -> "Change":
        return replace(self, strength=np.minimum(self.strength, strength))

    @property
    def rose(self) -> Flags:
        return self.value > self.usual


def on_days(counts: Counts, columns: Places) -> Counts:
    chosen: Counts = np.take_along_axis(counts, columns, axis=1) * (columns >= 0)
    return chosen


def least_strength(tests: int) -> float:
    """What only one night in a hundred reaches by chance, in any of that many one-sided tests."""
    return -NormalDist().inv_cdf(_FALSE_ALARMS / max(tests, 1))


def tagging(scopes: Scopes) -> Change:
    """Tags per article. News moves those too, and is told apart in three ways."""
    change = _rate(scopes.tags, scopes.watched)
    # News moves a topic in all slice values alike.
    relative = _rate(scopes.tags, scopes.watched * scopes.overall_rate)
    in_slice = relative.only(relative.rose == change.rose).strength
    # It moves a topic's total about as far as it did during the baseline.
    deviations = _log_deviations(scopes.tags, scopes.watched)
    in_total = np.where(deviations >= _NEWS_DEVIATIONS, deviations, 0)
    beyond_news = np.select(
        [scopes.is_sliced, scopes.has_topic], [in_slice, in_total], change.strength
    )
    # Neither measure may make a change stronger than its own counts allow.
    strength = np.minimum(beyond_news, np.sqrt(change.deviance))
    # And truth shares news.
    is_shift = (change.strength > 0) & ~_is_shared(scopes, change)
    return replace(change, strength=strength).only(is_shift)


def recall(scopes: Scopes) -> Change:
    change = _share(scopes, scopes.fn)
    return change.only(~change.rose)


def precision(scopes: Scopes) -> Change:
    """Precision also falls when a topic leaves the news. So invented tags must have risen too."""
    change, invented = _share(scopes, scopes.fp), _rate(scopes.fp, scopes.weight)
    return change.at_most(np.sqrt(invented.deviance)).only(invented.rose & ~change.rose)


def _rate(count: Counts, exposure: Counts) -> Change:
    """A count that goes with its exposure, as tags do with articles."""
    return _compare([count], exposure, exposure > 0, LEAST_CHANGE)


def _share(scopes: Scopes, errors: Counts) -> Change:
    least = np.where(scopes.is_sliced | scopes.has_topic, LEAST_CHANGE, _LEAST_IN_ALL)
    return _compare([scopes.tp, errors], scopes.tp + errors, scopes.judged > 0, least)


def _compare(
    outcomes: list[Counts], exposure: Counts, is_present: Flags, least: float | Values
) -> Change:
    """Tests the rate of the first outcome. Hits and errors together give the binomial test."""
    today, before = exposure[:, -1], exposure[:, :-1].sum(1)
    is_tested = (is_present[:, :-1].sum(1) >= FEWEST_DAYS) & (today > 0) & (before > 0)
    value = ratio(outcomes[0][:, -1], today)
    usual = ratio(outcomes[0][:, :-1].sum(1), before)
    deviance = np.sum([_deviance(count, exposure) for count in outcomes], axis=0).clip(0)
    spread = _dispersion([count[:, :-1] for count in outcomes], exposure[:, :-1])
    strength = np.sqrt(deviance / spread)
    is_large = np.abs(value - usual) >= least * usual
    change = Change(is_tested, value, usual, today, deviance, strength)
    return change.only(is_tested & is_large)


def _deviance(count: Counts, exposure: Counts) -> Values:
    """Of two Poisson samples, the day and its baseline, from the rate that they would share."""
    rate = ratio(count.sum(1), exposure.sum(1))
    deviance = np.zeros(len(count))
    for days in (slice(-1, None), slice(-1)):
        seen, expected = count[:, days].sum(1), rate * exposure[:, days].sum(1)
        deviance += 2 * seen * np.log(np.where(seen > 0, ratio(seen, expected), 1))
    return deviance


def _dispersion(outcomes: list[Counts], exposure: Counts) -> Values:
    """How many times more a baseline's days vary than independent draws would.

    Four weeks give only a rough estimate, so its excess counts twice.
    """
    misfit = np.zeros_like(exposure)
    for count in outcomes:
        misfit += _misfit(count, exposure, _steady_rate(count, exposure))
    excess: Values = (usual_square(misfit, exposure > 0) - 1).clip(0)
    return 1 + 2 * excess


def _misfit(count: Counts, exposure: Counts, rate: Values) -> Counts:
    """Pearson's, of each day from that rate."""
    expected = exposure * rate[:, None]
    return ratio((count - expected) ** 2, expected)


def _steady_rate(count: Counts, exposure: Counts) -> Values:
    """Of a baseline without its oddest days. One flood in a mean makes all days look odd."""
    misfit = _misfit(count, exposure, ratio(count.sum(1), exposure.sum(1)))
    is_steady = misfit <= _most_usual(misfit)
    return ratio((count * is_steady).sum(1), (exposure * is_steady).sum(1))


def _most_usual(squares: Counts) -> Counts:
    """The largest of each scope's, but for the oddest days."""
    return np.sort(squares, axis=1)[:, -1 - ODD_DAYS, None]


def usual_square(squares: Counts, is_present: Flags, fitted: int = 1) -> Values:
    """Their mean over a baseline, in which the oddest days count no more than the next one.

    They are of the days' distances from that many `fitted` values.
    """
    days = is_present.sum(1) - fitted - ODD_DAYS
    return ratio(np.minimum(squares, _most_usual(squares)).sum(1), days.astype(np.float64))


def _log_deviations(tags: Counts, articles: Counts) -> Values:
    """The day's distance from the usual, in those of the baseline's days. News multiplies a
    topic's tags, so this goes by logarithms."""
    usual = _steady_rate(tags[:, :-1], articles[:, :-1])
    squares = (np.log1p(tags) - np.log1p(usual[:, None] * articles)) ** 2
    spread = usual_square(squares[:, :-1], articles[:, :-1] > 0)
    return np.sqrt(ratio(squares[:, -1], spread.clip(_LEAST_SQUARE)))


def _is_shared(scopes: Scopes, change: Change) -> Flags:
    """Whether the day's true tags are clearly likelier if they changed like the predicted ones."""
    if scopes.true is None:
        return np.zeros(len(scopes.tags), bool)
    factor = (scopes.tags[:, -1] + 0.5) / (change.usual * change.exposure + 0.5)
    usual = ratio(scopes.true[:, :-1].sum(1) + 0.5, scopes.judged[:, :-1].sum(1))
    expected = usual * scopes.judged[:, -1]
    log_likelihood_ratio = scopes.true[:, -1] * np.log(factor) - expected * (factor - 1)
    return (expected > 0) & (log_likelihood_ratio > 1)


def ratio(numerator: Values, denominator: Values) -> Values:
    """0 where there is nothing to divide by."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)
