"""A simulated shop with six offers whose true effects are known, and the rules that learning_plans.py compares."""

import numpy as np
import pandas as pd

from liftdb.demo.shop import simulate_shop

CUSTOMERS, BUDGET, HOLDOUT, STOP_MONTH = 30_000, 6000, 0.1, 6
KINDS = ["never bought", "occasional", "regular"]
OFFERS = pd.DataFrame(
    {
        "Offer": ["coupon", "sample", "voucher", "letter", "gift", "points"],
        "Category": [0, 0, 1, 1, 2, 2],
        "Cost": [0.3, 0.6, 0.3, 0.4, 0.6, 0.3],
        "Value": [40, 40, 30, 30, 25, 25],
        "Discount": [2, 0, 2, 0, 0, 1],
    }
)
CATEGORY, COST, VALUE, DISCOUNT = (OFFERS[name].to_numpy() for name in ("Category", "Cost", "Value", "Discount"))
EACH = np.arange(len(OFFERS))
WRONG_GUESS = 0.3


def with_offer(chances: np.ndarray, log_ratios: np.ndarray) -> np.ndarray:
    return 1 - (1 - chances) ** np.exp(log_ratios)


def gain_of(without: np.ndarray, chances: np.ndarray) -> np.ndarray:
    return (VALUE - DISCOUNT) * chances - VALUE * without - COST


def best_plan(gain: np.ndarray, spend: np.ndarray, is_held: np.ndarray) -> np.ndarray:
    """Give each customer their best offer, at the lowest price of spending that keeps the budget."""
    who = np.flatnonzero((gain > 0).any(axis=1))
    gain, spend = (np.ascontiguousarray(each[who].T, np.float32) for each in (gain, spend))
    gain *= 1 + 1e-3 * np.random.default_rng(0).random(gain.shape, np.float32)  # So that equal scores do not tie.
    counted, low, high = spend * ~is_held[who], 0.0, 1.0

    def at(price: float) -> np.ndarray:
        worth = gain - price * spend
        return worth == worth.max(axis=0).clip(1e-9)

    for _ in range(14):  # Bisect price / (1 + price).
        middle = (low + high) / 2
        low, high = (middle, high) if np.vdot(counted, at(middle / (1 - middle))) > BUDGET else (low, middle)
    plan = np.zeros((CUSTOMERS, len(OFFERS)), bool)
    plan[who] = at(high / (1 - high)).T
    return plan


class World:
    """Arrays are by customer and offer. The true log ratios are by offer and kind.

    They average 0.25, and differ by 0.25 between offers and 0.2 within them. One offer does nothing, and one harms.
    """

    def __init__(self, scenario: str, seed: int) -> None:
        self.scenario, self.shop, self.rng = scenario, simulate_shop(CUSTOMERS, 3, seed), np.random.default_rng(seed)
        self.log_ratios = self.rng.normal(0.25, 0.25, (len(OFFERS), 1)) + self.rng.normal(0, 0.2, (len(OFFERS), 3))
        self.log_ratios[self.rng.choice(EACH, 2, replace=False)] = [[0], [-0.1]]
        self.log_ratios *= scenario != "nothing"
        self.guesses = np.expm1(self.log_ratios.mean(axis=1)) if scenario == "right" else np.full(6, WRONG_GUESS)
        self.without, self.best_offer, self.sizes = self.shop.chances[:, CATEGORY], 0, np.zeros(len(OFFERS))

    def offers_file(self) -> pd.DataFrame:
        return OFFERS.assign(CategoryCode=self.shop.codes[CATEGORY], Increase=self.guesses).drop(columns="Category")

    @staticmethod
    def kinds_of(purchases: np.ndarray) -> np.ndarray:
        usual = [np.median(own[own > 0]) for own in purchases.T]
        return (purchases > 0).astype(int) + (purchases > usual)

    def begin(self, month: int, scores: np.ndarray, kinds: np.ndarray) -> None:
        """In the scenario `stops`, the offer that was sent most stops working."""
        if self.scenario == "stops" and month == STOP_MONTH:
            self.log_ratios[self.best_offer] = 0
        self.month, self.scores, self.kinds = month, scores[:, CATEGORY], kinds[:, CATEGORY]
        self.with_offer = with_offer(self.without, self.of_customers(self.log_ratios))

    def of_customers(self, by_kind: np.ndarray) -> np.ndarray:
        return by_kind[EACH, self.kinds]

    def gains(self, sent: np.ndarray) -> np.ndarray:
        return gain_of(self.without, self.with_offer).sum(axis=0, where=sent)

    def account(self, sent: np.ndarray) -> dict[str, float]:
        if self.month < STOP_MONTH:
            self.best_offer = int(sent.sum(axis=0).argmax())
        return {"liftdb": self.gains(sent).sum(), "best offer": sent[:, self.best_offer].sum()}

    def chances_after(self, sent: np.ndarray) -> np.ndarray:
        chances, (who, offer) = self.shop.chances.copy(), np.nonzero(sent)
        chances[who, CATEGORY[offer]] = self.with_offer[who, offer]
        return chances

    def mail(self, gain: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return who was sent what, who was held out of what, and who then bought."""
        is_held, luck = self.rng.random((2, CUSTOMERS, 1))
        is_held = is_held < HOLDOUT
        plan = best_plan(
            np.where(np.isnan(self.scores), -1, gain), np.nan_to_num(COST + DISCOUNT * chances), is_held[:, 0]
        )
        return plan & ~is_held, plan & is_held, luck < np.where(is_held, self.without, self.with_offer)

    def mail_by(self, log_ratios: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        chances = with_offer(self.scores, log_ratios)
        return self.mail(gain_of(self.scores, chances), chances)


class Ideal:
    """The same plan, told the true effects."""

    def __init__(self, world: World) -> None:
        self.world, self.log_ratios = world, np.log1p(world.guesses)

    def play(self) -> float:
        return self.world.gains(self.world.mail_by(self.world.of_customers(self.world.log_ratios))[0]).sum()


class FixedGuess(Ideal):
    def play(self) -> float:
        return self.world.gains(self.world.mail_by(self.log_ratios)[0]).sum()


class LastMonth(Ideal):
    """Each offer's Increase is the one at which last month's holdout would have bought as its contacts did."""

    def play(self) -> float:
        sent, held, bought = self.world.mail_by(self.log_ratios)
        for offer in np.flatnonzero(sent.any(axis=0) & (held & bought).any(axis=0)):
            contacted, holdout = (self._log_rate(offer, arm[:, offer], bought[:, offer]) for arm in (sent, held))
            self.log_ratios[offer] = contacted - holdout
        return self.world.gains(sent).sum()

    def _log_rate(self, offer: int, members: np.ndarray, bought: np.ndarray) -> float:
        tried = np.linspace(-2, 2, 81)
        rates = with_offer(self.world.scores[members, offer, None], tried).mean(axis=0)
        return np.interp(bought[members].mean(), rates, tried)


class Thompson(Ideal):
    """For each offer and kind, draw a conversion rate from its beta posterior, and send what earns most at it."""

    def __init__(self, world: World) -> None:
        self.world, self.buyers, self.others = world, np.ones((len(OFFERS), 3)), np.ones((len(OFFERS), 3))

    def play(self) -> float:
        rates = self.world.of_customers(self.world.rng.beta(self.buyers, self.others))
        sent, _, bought = self.world.mail(gain_of(np.zeros(1), rates), rates)
        for counts, members in ((self.buyers, sent & bought), (self.others, sent & ~bought)):
            np.add.at(counts, (np.nonzero(members)[1], self.world.kinds[members]), 1)
        return self.world.gains(sent).sum()


RIVALS = {"ideal": Ideal, "fixed guess": FixedGuess, "last month's Increase": LastMonth, "Thompson": Thompson}
