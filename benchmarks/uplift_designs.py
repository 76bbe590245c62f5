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


def second_wave(rng: Rng, size: int = 2_000) -> pd.DataFrame:
    """After an even split, a second wave of likelier buyers had no control. It is 2% to 40% of the rows."""
    is_late = rng.random(size) < np.exp(rng.uniform(np.log(0.02), np.log(0.4)))
    treated, rate = is_late | (rng.random(size) < 0.5), 0.08 + is_late * rng.uniform(0, 0.25)
    return customers(rng, treated, rng.random(size) < rate, wave=is_late.astype(int))


def opened(rng: Rng, size: int = 2_000) -> pd.DataFrame:
    """A sound, even trial that records a fifth who opened, an offer and a send date. Only the openers are moved."""
    treated, keen = rng.random(size) < 0.5, rng.random(size) < 0.2
    return customers(
        rng,
        treated,
        rng.random(size) < 0.08 + keen * (0.1 + treated * rng.uniform(0, 0.3)),
        opened=(treated & keen).astype(int),
        offer=np.where(treated, rng.choice(["A10", "B20"], size), "sin oferta"),
        sent=np.where(treated, FIRST_SEND + days(rng.integers(3, size=size)), np.datetime64("NaT", "D")),
    )


def by_age(rng: Rng, share: float, rate: float, effect: float, size: int = 3_000) -> pd.DataFrame:
    """The old buy far more, at `rate` on average, and the `share` who are treated all gain the same `effect`."""
    age, treated = rng.integers(18, 80, size), rng.random(size) < share
    return customers(rng, treated, rng.random(size) < 3 * rate * ((age - 18) / 61) ** 2 + effect * treated, age=age)


def store_traits(rng: Rng, count: int) -> pd.DataFrame:
    """As `clusters`, with a feature that is the same for a whole store."""
    rows = clusters(rng, count)
    return rows.assign(floor_space=rng.normal(size=count)[rows.store])


def wide(rng: Rng, size: int = 1_000) -> pd.DataFrame:
    noise = {f"noise {number}": rng.normal(size=size) for number in range(150)}
    return customers(rng, rng.random(size) < 0.5, rng.random(size) < 0.2, **noise)


def varied(rng: Rng, is_chosen: bool, size: int = 800) -> pd.DataFrame:
    """The mean effect is 1, and varies more than the outcome does. If `is_chosen`, the features bore on the contact."""
    habit, taste = rng.normal(size=(2, size))
    treated = rng.random(size) < 1 / (1 + np.exp(-0.5 * is_chosen * (habit + taste)))
    return customers(rng, treated, rng.normal(habit + treated * (1 + 2 * taste)), age=habit, tenure=taste)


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
SECOND_WAVE = Design(second_wave)  # Its option leaves only the first wave, which is a plain trial.

# Designs in which the effect is the same for all, so that targeting cannot help.
EVEN_EFFECTS = DESIGNS | {
    "8 clusters": Design(lambda rng: store_traits(rng, 8), cluster="store"),
    "200 clusters": Design(lambda rng: store_traits(rng, 200), cluster="store"),
    "even arms": Design(lambda rng: by_age(rng, 0.5, 0.2, 0.1)),
    "rare, 95% treated": Design(lambda rng: by_age(rng, 0.95, 0.02, 0)),
    "3% treated": Design(lambda rng: by_age(rng, 0.03, 0.1, 0.25)),
    "150 features": Design(wide),
}
