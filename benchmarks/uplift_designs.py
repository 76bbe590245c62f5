"""Simulated campaigns with no effect, in designs that mislead a plain comparison of the arms."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

Rng = np.random.Generator
FIRST_SEND = np.datetime64("2025-10-01")


def days(count: np.ndarray) -> np.ndarray:
    return count.astype("timedelta64[D]")


def customers(rng: Rng, treated: np.ndarray, outcome: np.ndarray, **columns: np.ndarray) -> pd.DataFrame:
    """Return a campaign's rows, with two features that bear on nothing unless `columns` replaces them."""
    size = len(treated)
    features = {"age": rng.integers(18, 80, size), "tenure": rng.integers(1, 120, size)} | columns
    return pd.DataFrame({**features, "arm": np.where(treated, "mail", "none"), "outcome": outcome * 1.0})


def waves(rng: Rng, size: int = 2_000) -> pd.DataFrame:
    """Three sends, each with its own split and base rate."""
    wave = rng.integers(3, size=size)
    treated, rate = rng.random(size) < np.take([0.4, 0.5, 0.6], wave), np.take([0.05, 0.12, 0.2], wave)
    return customers(rng, treated, rng.random(size) < rate, sent=FIRST_SEND + days(14 * wave))


def clusters(rng: Rng, count: int, size: int = 2_000) -> pd.DataFrame:
    """Half of the stores were treated. They differ in size and in base rate."""
    weights = rng.lognormal(0, 0.4, count)
    store = rng.choice(count, size, p=weights / weights.sum())
    treated, rate = rng.permutation(count) < count / 2, rng.beta(3, 15, count)
    return customers(rng, treated[store], rng.random(size) < rate[store], store=store)


def repeated(rng: Rng, count: int = 400) -> pd.DataFrame:
    """A join has given each customer one to eight rows."""
    once = customers(rng, rng.random(count) < 0.5, rng.random(count) < 0.2, customer=np.arange(count))
    return once.loc[once.index.repeat(rng.integers(1, 9, count))].reset_index(drop=True)


def tiny_control(rng: Rng, size: int = 3_000) -> pd.DataFrame:
    """A control of 100, which expects from 0.1 to 5 conversions."""
    rate = np.exp(rng.uniform(np.log(0.001), np.log(0.05)))
    return customers(rng, np.arange(size) >= 100, rng.random(size) < rate)


def heavy_tail(rng: Rng, size: int = 3_000) -> pd.DataFrame:
    """A tenth buy, for a lognormal amount, and a tenth are held out."""
    return customers(rng, rng.random(size) < 0.9, (rng.random(size) < 0.1) * rng.lognormal(3, 1.5, size))


def clean(rng: Rng, size: int = 2_000) -> pd.DataFrame:
    """A sound experiment with a real effect, whose columns look like a design and are none."""
    treated = rng.random(size) < rng.choice([0.5, 0.8, 0.9])
    return customers(
        rng,
        treated,
        rng.random(size) < 0.1 + 0.05 * treated,
        signed_up=FIRST_SEND - days(rng.integers(1, 1500, size)),
        postcode=np.char.add("P", (rng.zipf(1.3, size) % 600).astype(str)),
        offer=np.where(treated, rng.choice(["SAVE10", "FREESHIP"], size), rng.choice(["NONE", None])),
        sent=np.where(treated, FIRST_SEND + days(rng.integers(3, size=size)), np.datetime64("NaT", "D")),
    )


class Design(NamedTuple):
    simulate: Callable[[Rng], pd.DataFrame]
    strata: str | None = None
    cluster: str | None = None


DESIGNS = {
    "waves": Design(waves, strata="sent"),
    "8 clusters": Design(lambda rng: clusters(rng, 8), cluster="store"),
    "200 clusters": Design(lambda rng: clusters(rng, 200), cluster="store"),
    "repeated rows": Design(repeated, cluster="customer"),
    "tiny control": Design(tiny_control),
    "heavy-tailed amount": Design(heavy_tail),
}
