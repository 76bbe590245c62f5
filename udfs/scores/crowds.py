"""Keep a sudden crowd of new customers from inflating a forecast."""

import numpy as np

PERIODS_COMPARED = 3
SUDDEN = 1.5  # First-period customers beyond so many times the most in the last few periods are a crowd,
LEAST_CROWD = 0.1  # if they are at least this share of the other candidates.
CROWD_SHARE, CROWD_ERROR = 0.15, 0.4  # How a crowd that has not been seen yet buys, over the others, and its spread.


def without_crowds(
    customers: np.ndarray, new: np.ndarray, buyers: np.ndarray, new_buyers: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return each period's candidates and the coming one's, with the relative error that a new crowd adds to that.

    A sudden crowd of first-period customers, as after a promotion, is unlike those behind the earlier rates. So each
    of them counts as only the share of an established customer that such crowds have been seen to be.

    All four are by category and period: the candidates, those of them in their first period, and the buyers among
    each. The first two end with the coming period.
    """
    crowd, before, arrivals = np.zeros_like(new), np.zeros(len(new)), np.zeros(new.shape[1], bool)
    for period in range(PERIODS_COMPARED, new.shape[1]):
        usual = SUDDEN * np.where(arrivals[:period], 0, new[:, :period])[:, -PERIODS_COMPARED:].max(axis=1)
        surplus = np.maximum(new[:, period] - usual, 0)
        arrivals[period] = surplus.sum() > LEAST_CROWD * np.nansum(customers[:, period] - new[:, period]) > 0
        if arrivals[period] and not crowd[:, period - 1].any():
            before = np.nan_to_num(customers[:, period] - surplus)
        grown = crowd[:, period - 1] + arrivals[period] * surplus
        crowd[:, period] = np.fmin(grown, np.maximum(customers[:, period] - before, 0))  # An audience may lose them.
    seen = arrivals[:-1]
    if_established = new[:, :-1] * (buyers - new_buyers) / np.maximum(customers - crowd, 1)[:, :-1]
    share = (new_buyers[:, seen].sum() + CROWD_SHARE) / (np.nansum(if_established[:, seen]) + 1)
    counted = customers - (1 - min(share, 1)) * crowd
    error = CROWD_ERROR * arrivals[-1] * (crowd[:, -1] - crowd[:, -2]).sum() / counted[:, -1].sum()
    return counted[:, :-1], counted[:, -1], error
