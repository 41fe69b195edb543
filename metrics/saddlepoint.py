"""How unlikely a low mean of some draws is, far out in the tail.

Most articles add nearly nothing to a difference, and a few add much. The normal distribution then
takes a small group's bad luck for a discovery. The saddlepoint follows the real histogram.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import numpy.typing as npt

Values = npt.NDArray[np.float64]

_TILTS = np.geomspace(1e-3, 30, 400)


@dataclass(frozen=True)
class LowTail:
    """Of a histogram with mean 0 and variance 1, tilted ever further towards its low end."""

    shortfall: Values  # of the tilted mean, below 0
    rate: Values  # at which the chance of such a mean falls with each draw, as a logarithm
    spread: Values  # the tilt, times the tilted standard deviation

    @classmethod
    def of(cls, values: Values, weights: Values) -> Self:
        """The values must vary."""
        shares = weights / weights.sum()
        below = shares @ values - values
        below /= np.sqrt(shares @ below**2)
        masses = shares * np.exp(np.outer(_TILTS, below - below.max()))
        totals = masses.sum(axis=1)
        means = masses @ below / totals
        variances = (masses * (below - means[:, None]) ** 2).sum(axis=1) / totals
        rate = _TILTS * (means - below.max()) - np.log(totals)
        is_inside = variances > 1e-3  # beyond that, nearly all draws have the lowest value
        return cls(means[is_inside], rate[is_inside], (_TILTS * np.sqrt(variances))[is_inside])

    def strength(self, errors: Values, draws: Values) -> Values:
        """For means that lie that many standard errors below 0: the normal z that is as unlikely.

        It is never more than the errors themselves.
        """
        shortfall = errors / np.sqrt(draws)
        root, spread = (
            np.interp(shortfall, self.shortfall, curve)
            for curve in (np.sqrt(2 * self.rate), self.spread)
        )
        plain = root * np.sqrt(draws)
        strength: Values = np.minimum(
            errors, plain + np.log(spread / root).clip(-1, 1) / plain.clip(1)
        )
        return strength
