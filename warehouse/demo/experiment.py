"""A simulated randomized e-mail campaign whose true effect is known for every customer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

Formula = Callable[[pd.DataFrame], pd.Series]


@dataclass(frozen=True)
class World:
    """How customers behave: their mean outcome left alone, and with the e-mail."""

    alone: Formula
    contacted: Formula
    treated_share: float = 0.5
    is_amount: bool = False


class Experiment(NamedTuple):
    rows: pd.DataFrame  # CustomerId, the features, Arm ('Email' or 'Control') and Outcome.
    uplift: np.ndarray  # Each row's true effect.


def _interest(c: pd.DataFrame) -> pd.Series:
    """The log-odds of buying anyway."""
    return -1.3 - 0.06 * c.Recency + 0.35 * np.log(c.PastSpend / 150) + 0.12 * c.Visits + 0.3 * (c.Channel == "Store")


def _openness(c: pd.DataFrame) -> pd.Series:
    """What the e-mail adds to those log-odds. Keen, young readers respond; some others are put off."""
    return 0.3 + 1.6 * (c.OpenRate - 0.4) - 0.35 * np.tanh((c.Age.fillna(45) - 45) / 12) + 0.2 * np.sin(c.Recency / 4)


def _steps(c: pd.DataFrame) -> pd.Series:
    return 0.02 + 0.12 * ((c.Recency > 12) & (c.OpenRate > 0.3)) + 0.06 * (c.Channel == "Web") - 0.1 * (c.Visits > 4)


def _spend(c: pd.DataFrame) -> pd.Series:
    return 15 + 2 * np.sqrt(c.PastSpend) + 3 * c.Visits


WORLDS = {
    "smooth": World(lambda c: expit(_interest(c)), lambda c: expit(_interest(c) + _openness(c))),
    "stepwise": World(lambda c: expit(_interest(c)), lambda c: (expit(_interest(c)) + _steps(c)).clip(0, 1)),
    "rare": World(lambda c: expit(_interest(c) - 3), lambda c: expit(_interest(c) - 2.8 + _openness(c))),
    "constant": World(lambda c: 0.9 * expit(_interest(c)), lambda c: 0.9 * expit(_interest(c)) + 0.05),
    "lopsided": World(lambda c: expit(_interest(c)), lambda c: expit(_interest(c) + _openness(c)), treated_share=0.9),
    "amount": World(_spend, lambda c: _spend(c) * (1 + 0.15 * _openness(c)) + 40 * _steps(c), is_amount=True),
}


def simulate(customers: int = 20_000, *, world: str = "stepwise", seed: int = 0) -> Experiment:
    """Return a campaign's results. Another seed gives other customers, with other ids."""
    rng, rules = np.random.default_rng(seed), WORLDS[world]
    rows = pd.DataFrame(
        {
            "CustomerId": [f"E{seed}-{number:06}" for number in range(customers)],
            "Recency": rng.integers(1, 25, customers),
            "PastSpend": rng.lognormal(5, 0.8, customers).round(2),
            "Visits": rng.poisson(3, customers),
            "OpenRate": rng.beta(2, 3, customers).round(3),
            "Age": np.where(rng.random(customers) < 0.1, np.nan, rng.integers(18, 80, customers)),
            "Channel": rng.choice(["Web", "Store", "Phone"], customers, p=[0.5, 0.3, 0.2]),
            # The rest have no bearing on anything.
            "Region": rng.choice(["North", "South", "East", "West"], customers),
            "Tenure": rng.integers(1, 120, customers),
            "Distance": rng.exponential(12, customers).round(1),
            "HasApp": rng.random(customers) < 0.35,
        }
    )
    alone, contacted = rules.alone(rows).to_numpy(), rules.contacted(rows).to_numpy()
    treated = rng.random(customers) < rules.treated_share
    mean = np.where(treated, contacted, alone)
    rows["Arm"] = np.where(treated, "Email", "Control")
    rows["Outcome"] = rng.gamma(2, mean / 2).round(2) if rules.is_amount else rng.binomial(1, mean)
    return Experiment(rows, contacted - alone)
