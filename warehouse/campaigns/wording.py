"""The findings of lists and of the control group, in sentences. The terminal and the report both print these.

Nothing is judged here. Each sentence is chosen by a Finding, which the views decide.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from liftdb.store.session import Session
from liftdb.terms.periods import Period

Row = dict[str, Any]
BASES = {
    "assumption": "a first guess at the effect",
    "learned": "what earlier mailings showed",
    "experiment": "what an experiment showed",
    "own model": "your own model",
}
NO_PROFIT = (
    "It has no profit figure. That needs a Value for each offer, or else --margin and the purchases' amounts. If an "
    "earlier liftdb measured it, `liftdb list results --recount` works the profit out."
)
RUNNING = ("ahead", "behind", "too early to call")
FORECASTS = {
    "kept": "That promise was kept.",
    "within noise": "The list fell short of that promise, but by no more than luck explains.",
    "broken": "The list fell short of that promise by more than chance explains.",
    "too little data": "The list fell short of that promise, but the numbers are too small to judge.",
}


@dataclass(frozen=True)
class Point:
    """An answer in one sentence, the figures behind it, and any sum that leads to it."""

    answer: str
    detail: str = ""
    sum: Sequence[tuple[str, str]] = ()
    is_main: bool = True  # Whether it belongs in a summary.


@dataclass(frozen=True)
class Story:
    """What there is to say of one list."""

    name: str
    days: str
    is_plan: bool
    is_running: bool
    has_holdout: bool
    doubt: str | None
    points: dict[str | None, list[Point]]  # By arm. A list that was not split has the one key None.
    notes: list[str]

    @property
    def title(self) -> str:
        return f"The {'plan' if self.is_plan else 'list'} “{self.name}”"


def stories(session: Session, name: str | None = None) -> list[Story]:
    """Return the story of one list or of all, the newest first."""
    with session.public_views():
        results, looks, offers = (
            session.arrow(f"campaigns/lists.{query}", name=name).to_pylist()
            for query in ("show_newest_first", "show_progress", "show_plan")
        )
    latest = {(look["List"], look["Arm"]): look for look in looks}
    return [
        _story(list(arms), latest, [offer for offer in offers if offer["List"] == list_name])
        for list_name, arms in groupby(results, itemgetter("List"))
    ]


def days_of(row: Row) -> str:
    """Return the days that a list counts, from its row of ListResults and its set's Every."""
    if row["Sent"]:
        return f"{row['Days']} days from {row['Sent']:%Y-%m-%d}"
    every = row["Every"] or "month"
    return f"{row['Period']:%B %Y}" if every == "month" else str(Period(row["Period"], every))


def whole(number: float) -> str:
    return f"{number:z,.0f}"


def interval(low: float, high: float) -> str:
    return f"(95% interval {whole(low)} to {whole(high)})"


def expected_profit(offers: Sequence[Row]) -> str:
    """Return what a plan should earn and what that rests on, from its rows of PlanOffers."""
    gain = sum(offer["ExpectedGain"] for offer in offers)
    bases = " and ".join(dict.fromkeys(BASES[offer["Basis"]] for offer in offers if offer["Customers"]))
    return f"a {'profit' if gain >= 0 else 'loss'} of about {whole(abs(gain))}, going by {bases}"


def of_mailings(row: Row) -> Point:
    """Return what all the mailings added, from a row of ControlResults."""
    days = f"From {row['Since']:%Y-%m-%d} to {row['Through']:%Y-%m-%d}"
    if row["Finding"] == "cannot be measured":
        return Point(f"{days}, too few customers bought to measure what the mailings added.")
    total, low, high = row["TotalRevenue"], row["TotalLow"], row["TotalHigh"]
    if row["Finding"] == "no clear effect":
        answer = f"{days}, the mailings had no clear effect on revenue."
        detail = [f"The best estimate of the change is {whole(total)} {interval(low, high)}."]
    else:
        answer = f"{days}, the mailings {row['Finding']} by about {whole(abs(total))}."
        detail = [f"The 95% interval of the change is {whole(low)} to {whole(high)}."]
    if row["Cost"] is not None:
        discounts = f", including {whole(row['Discounts'])} of discounts" if row["Discounts"] else ""
        detail.append(f"The lists cost {whole(row['Cost'])}{discounts}.")
    if row["ListsWithoutCost"]:
        detail.append(f"No cost is counted for these lists, because none was given: {row['ListsWithoutCost']}.")
    return Point(answer, " ".join(detail))


def _story(arms: Sequence[Row], looks: dict[tuple[str, str | None], Row], offers: Sequence[Row]) -> Story:
    first = arms[0]
    points = {row["Arm"]: list(_points(row, looks.get((row["List"], row["Arm"])), offers)) for row in arms}
    if first["Doubt"]:
        points = {None: [Point("It is in doubt, so no effect is claimed.", first["Doubt"])]}
    if len({row["Note"] for row in arms}) == 1:
        notes = [first["Note"]] if first["Note"] else []
    else:
        notes = [f"Arm {row['Arm']}: {row['Note']}" for row in arms if row["Note"]]
    is_running = first["ActualConversions"] is None and first["Finding"] in (*RUNNING, "in doubt")
    has_holdout = first["HeldOut"] > 0
    return Story(first["List"], days_of(first), bool(offers), is_running, has_holdout, first["Doubt"], points, notes)


def _points(row: Row, look: Row | None, offers: Sequence[Row]) -> Iterator[Point]:
    """A profit comes first, since it is the figure to quote."""
    if row["Finding"] == "in doubt":
        return
    if row["ProfitFinding"]:
        yield _of_profit(row)
    yield _so_far(row, look) if row["Finding"] in RUNNING else _of_conversions(row)
    if row["RevenueFinding"]:
        yield _of_revenue(row)
    for offer in offers:  # A plan that did well as a whole can hide an offer that did not.
        if offer["Finding"] == "lost money":
            answer = f"The offer “{offer['Offer']}” lost money."
            yield Point(answer, "It cost clearly more than its extra conversions were worth.")
    if offers and row["ActualConversions"] is None:
        yield Point("", f"The plan is expected to make {expected_profit(offers)}.")
    elif offers and row["Effect"] is not None and row["Profit"] is None:
        yield Point("", NO_PROFIT, is_main=False)
    if row["ExpectedConversions"] is not None:
        yield _of_forecast(row)


def _of_profit(row: Row) -> Point:
    profit = row["Profit"]
    size = f"a {'profit' if profit >= 0 else 'loss'} of about {whole(abs(profit))}"
    is_clear = row["ProfitFinding"] != "no clear gain or loss"
    answer = f"It made {size}." if is_clear else f"The best estimate is {size}."
    detail = f"The 95% interval of the profit is {whole(row['ProfitLow'])} to {whole(row['ProfitHigh'])}."
    if not is_clear:
        detail += " That range includes zero, so it may have made money or lost it."
    if row["Cost"] is None:
        detail += " No cost was given for the contacts, so none is taken off."
    costs = {
        "Less the cost of the contacts": row["Cost"],
        "Less the discounts that were used": row["Discounts"] or None,
    }
    rounded = {label: round(cost) for label, cost in costs.items() if cost is not None}
    gross = round(profit) + sum(rounded.values())  # GrossProfit, rounded so that the lines add up.
    if row["Margin"] is None:
        lines = [("The extra conversions, each at its offer's Value", gross)]
    else:
        margin = f"What you keep of that, at a margin of {100 * row['Margin']:g}%"
        lines = [("Extra revenue in all categories, after refunds", row["NetRevenue"]), (margin, gross)]
    lines += [*((label, -cost) for label, cost in rounded.items()), ("Profit", round(profit))]
    return Point(answer, detail, [(label, whole(amount)) for label, amount in lines])


def _of_conversions(row: Row) -> Point:
    finding, counted, contacted = row["Finding"], row["Counted"], row["Contacted"]
    verb = "lapsed" if counted == "lapses" else "converted"
    if finding == "not measured yet":
        return Point("It is not measured yet.")
    if finding == "cannot be measured":
        actual = row["ActualConversions"]
        seen = "" if actual is None else f"Of the {contacted:,} customers contacted, {actual:,} {verb}."
        return Point("Its effect cannot be measured.", seen)
    extra, low, high = (contacted * row[column] for column in ("Effect", "Low", "High"))
    if finding == "no clear effect":
        answer = f"It had no clear effect on {counted}."
    else:
        luck = ", but the evidence is borderline" if finding.startswith("perhaps") else ""
        answer = f"It {finding} by about {whole(abs(extra))}{luck}."
    return Point(
        answer,
        f"Of the {contacted:,} customers contacted, {row['ContactedRate']:.1%} {verb}, against "
        f"{row['HoldoutRate']:.1%} of the {row['HeldOut']:,} who were held out. That is a difference of "
        f"{whole(extra)} {counted} {interval(low, high)}.",
    )


def _of_revenue(row: Row) -> Point:
    each = row["RevenueEffect"]
    total, low, high = (row["Contacted"] * row[column] for column in ("RevenueEffect", "RevenueLow", "RevenueHigh"))
    is_clear = row["RevenueFinding"] != "no clear effect"
    return Point(
        f"It {row['RevenueFinding']} by about {whole(abs(total))}."
        if is_clear
        else "It had no clear effect on revenue.",
        f"Across all categories, each contacted customer spent {abs(each):,.2f} {'more' if each >= 0 else 'less'} "
        f"than a held-out one. That makes {whole(total)} in all {interval(low, high)}.",
        is_main=not row["ProfitFinding"],
    )


def _so_far(row: Row, look: Row | None) -> Point:
    if not look or look["Effect"] is None:
        sizes = f"It has {row['Contacted']:,} customers to contact and {row['HeldOut']:,} held out."
        return Point("It is too early to call.", sizes)
    finding, effect = row["Finding"], look["Effect"]
    days = f"After {look['Days']} of its {row['Days']} days"
    gap = f"{whole(abs(effect * row['Contacted']))} {'more' if effect >= 0 else 'fewer'} {row['Counted']}"
    detail = (
        f"So far, the rate of {row['Counted']} is {abs(100 * effect):.1f} percentage points "
        f"{'higher' if effect >= 0 else 'lower'} among the contacted customers than among those held out."
    )
    if finding == "too early to call":
        return Point(f"{days}, it is too early to call.", f"{detail} That could still be luck.")
    if finding == "ahead":
        detail += " The lead may shrink, because some people may only have bought sooner than they would have."
    return Point(f"{days}, it is clearly {finding}, with about {gap} than without it.", detail)


def _of_forecast(row: Row) -> Point:
    """The fewest lapses are the best case, and so no figure to count on."""
    detail = (
        f"Without any mail, the forecast for these customers was {whole(row['ExpectedConversions'])} {row['Counted']}"
    )
    if row["AtLeast"] is not None and row["Counted"] != "lapses":
        detail += f", with a promise of at least {whole(row['AtLeast'])}"
    detail += "."
    if row["ActualConversions"] is not None:
        detail += f" There were {row['ActualConversions']:,}."
    if row["Verdict"] and row["Counted"] != "lapses":
        detail += f" {FORECASTS[row['Verdict']]}"
    if row["ActualSpend"] is not None and row["ExpectedSpend"] is not None:
        spent, expected = whole(row["ActualSpend"]), whole(row["ExpectedSpend"])
        detail += f" They spent {spent} on the listed categories, where {expected} was expected."
    return Point("", detail, is_main=False)
