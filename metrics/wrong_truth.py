"""The chance that a cell of truth is wrong, by a model's score. docs/editors.md has the method.

A topic really applies with a chance that is logistic in the score's logit, and each topic has a
level of its own. Editors miss some share of the real tags, and add as many wrongly. Both are fitted
to the counts of binned scores, by expectation-maximisation.
"""

from dataclasses import dataclass, replace

import numpy as np
import numpy.typing as npt
import polars as pl

Values = npt.NDArray[np.float64]  # one for each topic and bin

UNSCORED = -(2**31)  # the bin of the cells without a score
_BIN_WIDTH = 0.5  # in logits
_FARTHEST = 16  # logit; a float32 tells no probability from 1 beyond it
_LEAST_WRONG, _USUAL_WRONG, _MOST_WRONG = 0.001, 0.05, 0.1  # as shares of the true tags
_ROUNDS = 150


def bin_of(score: pl.Expr, lowest: float, highest: float) -> pl.Expr:
    """Scores that are no probabilities are taken for logits, whatever their scale."""
    logit = _FARTHEST * (2 * (score - lowest) / (highest - lowest or 1) - 1)
    if lowest >= 0 and highest <= 1:
        logit = (score.clip(0, 1) / (1 - score.clip(0, 1))).log()
    return (
        (logit.clip(-_FARTHEST, _FARTHEST) / _BIN_WIDTH).floor().cast(pl.Int32).fill_null(UNSCORED)
    )


@dataclass(frozen=True)
class Fit:
    true: Values  # cells, by truth as it is
    false: Values
    odds: Values  # of the bin's topic: its true cells over its false ones, and at most 1
    applies: Values  # the chance that the topic really does
    wrong_share: float

    @property
    def spurious(self) -> Values:
        """The chance that a true cell is wrong."""
        wrongly = self.wrong_share * self.odds * (1 - self.applies)
        return wrongly / (wrongly + (1 - self.wrong_share) * self.applies)

    @property
    def missing(self) -> Values:
        """The chance that a false cell is."""
        wrongly = self.wrong_share * self.applies
        return wrongly / (wrongly + (1 - self.wrong_share * self.odds) * (1 - self.applies))

    @property
    def singled_out(self) -> float:
        """If one tag in twenty were wrong: the share of those that would get an even chance."""
        usual = replace(self, wrong_share=_USUAL_WRONG)
        missed, added = self.true, self.odds * self.false
        found = missed @ (usual.missing >= 0.5) + added @ (usual.spurious >= 0.5)
        return float(found / max(1, missed.sum() + added.sum()))


def fit(bins: pl.DataFrame) -> Fit:
    """From one row per topic and bin, with its `cells` and how many of them are `true`."""
    true, false = pl.col("true"), pl.col("cells") - pl.col("true")
    odds = (true.sum().over("topic") / false.sum().over("topic").clip(1)).clip(None, 1)
    true_cells, false_cells, topic_odds = (
        bins.select(true, false, odds=odds).to_numpy().T.astype(float)
    )
    curve = _Curve(bins)
    found = Fit(true_cells, false_cells, topic_odds, curve.chances(), _USUAL_WRONG)
    for _ in range(_ROUNDS):
        spurious, missing = found.true * found.spurious, found.false * found.missing
        curve.move_towards(found.true - spurious + missing)
        share = (spurious.sum() + missing.sum()) / max(1, 2 * found.true.sum())
        share = np.clip(share, _LEAST_WRONG, _MOST_WRONG)
        found = replace(found, applies=curve.chances(), wrong_share=share)
    return found


class _Curve:
    """A logistic regression: a slope, a level for scored and for unscored cells, and for each topic
    how far it lies from those two. The last have a standard normal prior."""

    def __init__(self, bins: pl.DataFrame) -> None:
        self._cells = bins["cells"].to_numpy().astype(float)
        is_scored = (bins["bin"] != UNSCORED).to_numpy()
        logit = (bins["bin"].to_numpy() + 0.5) * _BIN_WIDTH
        self._terms = np.stack([is_scored, ~is_scored, logit * is_scored], axis=1)
        self._group = 2 * (bins["topic"].rank("dense").to_numpy() - 1) + is_scored
        self._shared, self._own = np.zeros(3), np.zeros(self._group.max(initial=0) + 1)
        for _ in range(_ROUNDS // 5):
            self.move_towards(bins["true"].to_numpy())

    def chances(self) -> Values:
        logits = self._terms @ self._shared + self._own[self._group]
        chances: Values = 1 / (1 + np.exp(-logits.clip(-30, 30)))
        return chances

    def move_towards(self, applying: Values) -> None:
        """One of Newton's steps for each kind of parameter, given the cells where topics apply."""
        gaps, weights = self._misfit(applying)
        curvature = (self._terms.T * weights) @ self._terms + 1e-3 * np.eye(3)
        step = np.linalg.solve(curvature, gaps @ self._terms)
        self._shared += step / max(1, abs(step).max())

        own_gaps, own_weights = (np.bincount(self._group, each) for each in self._misfit(applying))
        self._own += ((own_gaps - self._own) / (own_weights + 1)).clip(-1, 1)

    def _misfit(self, applying: Values) -> tuple[Values, Values]:
        chances = self.chances()
        return applying - self._cells * chances, self._cells * chances * (1 - chances)
