"""The share of each sense among a word's uses in each period, with intervals over units."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.stats import t_quantile

FEWEST_USES, FEWEST_UNITS = 10, 2  # in a period, below which its shares are doubtful


class Share(NamedTuple):
    uses: int
    share: float | None  # None in a period with no use
    low: float | None
    high: float | None


class PeriodShares(NamedTuple):
    uses: int
    units: int
    shares: list[Share]  # by sense

    @property
    def is_doubtful(self) -> bool:
        return self.uses < FEWEST_USES or self.units < FEWEST_UNITS


def shares_by_period(
    senses: NDArray[np.intp], periods: NDArray[np.intp], units: NDArray[np.intp], shape: tuple[int, int]
) -> list[PeriodShares]:
    """Each argument has a value for each use; a period of -1 is none. `shape` is (periods, senses).

    An interval is Wilson's, for the number of independent uses that the period is worth (Korn and Graubard 1998).
    That follows from how alike the uses of one unit are, which is taken from all the periods together.
    """
    senses, periods, units = (values[periods >= 0] for values in (senses, periods, units))
    cells, cell = np.unique(units.astype(np.int64) * shape[0] + periods, return_inverse=True)
    period, sizes = cells % shape[0], np.bincount(cell).astype(float)

    def summed(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.bincount(period, values, shape[0]), np.float64)

    totals, counts = summed(sizes), np.bincount(period, minlength=shape[0])
    divisor = np.maximum(totals, 1)
    typical_size = summed(sizes**2) / divisor  # of the unit that a use is in
    freedom = max(len(cells) - int(np.count_nonzero(counts)), 1)
    reach, columns = t_quantile(0.025, freedom), []
    for sense in range(shape[1]):
        found = np.bincount(cell, senses == sense, len(cells)).astype(float)
        shares = summed(found) / divisor
        # One-way analysis of variance gives the correlation within a unit.
        between = ((found - sizes * shares[period]) ** 2 / sizes).sum() / freedom
        within = (found * (1 - found / sizes)).sum() / max(len(cell) - len(cells), 1)
        variance = max(between - within, 0) * freedom / max((totals - typical_size).sum(), 1e-9)
        alike = variance / (variance + within) if variance + within else 0
        added = reach**2 * (1 + alike * np.maximum(typical_size - 1, 0)) / divisor
        middle, half = shares + added / 2, np.sqrt(added * shares * (1 - shares) + added**2 / 4)
        figures = np.clip([shares, (middle - half) / (1 + added), (middle + half) / (1 + added)], 0, 1).round(9)
        columns.append(
            [
                Share(int(uses), *row) if total else Share(0, None, None, None)
                for uses, total, row in zip(summed(found), totals, figures.T.tolist(), strict=True)
            ]
        )
    return [PeriodShares(int(totals[at]), int(counts[at]), [own[at] for own in columns]) for at in range(shape[0])]
