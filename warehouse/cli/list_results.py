"""Put a list's plan and results into words."""

from typing import TYPE_CHECKING

from liftdb.cli.output import show

if TYPE_CHECKING:
    import pandas as pd

BASES = {
    "assumption": "assumed effects",
    "learned": "learned effects",
    "experiment": "tested effects",
    "own model": "your own model",
}
# The forecast's verdict says nothing of whether the contact worked, so it is not put as "kept".
FORECASTS = {"kept": "reached", "within noise": "nearly", "broken": "missed", "too little data": "too few to tell"}
EFFECT, MONEY = ("Effect", "Low", "High"), ("ExpectedGain", "Gain", "GainLow", "GainHigh")
PROMISED = ("ExpectedGainLow", "ExpectedGainHigh")
FORMATS = (
    dict.fromkeys(EFFECT, "+.2%")
    | dict.fromkeys([*MONEY, "ExpectedConversions", "Cost", "BudgetUsed"], ",.0f")
    | dict.fromkeys([*PROMISED, "LearningCost"], ",.0f")
    | dict.fromkeys(["Increase", "RevenueEffect", "RevenueLow", "RevenueHigh"], ".2f")
)


def name_of(row: "pd.Series") -> str:
    return f"{row['List']}, arm {row['Arm']}" if "Arm" in row else row["List"]


def print_notes(rows: "pd.DataFrame") -> None:
    for name, doubt in rows[["List", "Doubt"]].dropna().drop_duplicates().to_numpy():
        print(f"{name} is in doubt, so no effect is claimed. {doubt}")
    for name, arms in rows.dropna(subset="Note").groupby("List", sort=False):
        is_shared = arms["Note"].nunique() == 1
        for _, row in arms.drop_duplicates("Note").iterrows():
            print(f"{name if is_shared else name_of(row.dropna())}: {row['Note']}")


def print_first_notes(rows: "pd.DataFrame") -> None:
    """For a list that was just made, whose doubt can still be put right."""
    print_notes(rows)
    if rows["Doubt"].notna().any():
        print("If it is not sent yet, drop it and make it again: another name, with no --seed, gives another draw.")


def print_plan(offers: "pd.DataFrame", budget: float | None) -> None:
    gains = offers.groupby("Basis")["ExpectedGain"].sum()
    parts = " and ".join(f"{gain:,.2f} by {BASES[str(basis)]}" for basis, gain in gains.items())
    total = parts if len(gains) == 1 else f"{gains.sum():,.2f}: {parts}"
    print(f"{offers['Customers'].sum():,} offers to send. Expected added profit, after their cost, is {total}.")
    spend = f"They cost {offers['BudgetUsed'].sum():,.2f}, with the expected discounts"
    if (price := offers["BudgetPrice"].fillna(0).iloc[0]) > 0:
        print(f"{spend}. The budget binds: one more unit of it would earn {price:,.2f}.")
    else:
        print(f"{spend}." + (" More budget would earn nothing." if budget is not None else ""))
    if (learning_cost := offers["LearningCost"].sum()) > 0:
        print(
            f"It gives up {learning_cost:,.2f} to try offers whose effect is uncertain, so that later plans earn more."
        )
    for offer in offers[offers["ExpectedLoss"] > 0].itertuples():
        print(f"Reaching the minimum of {offer.Offer} takes contacts that lose {offer.ExpectedLoss:,.2f}.")
    if not offers["HeldOut"].any():
        print(
            "With nobody held out, the offers' effects cannot be measured, so later plans learn nothing from this one."
        )
    print_first_notes(offers.assign(Note=None))
    print()
    columns = ["Offer", "Basis", "Customers", "HeldOut", "Cost", "BudgetUsed", "ExpectedGain", *PROMISED, "LimitedBy"]
    _show_known(offers[columns])


def print_results(rows: "pd.DataFrame", looks: "pd.DataFrame", offers: "pd.DataFrame", *, day_by_day: bool) -> None:
    """Say what each list did, then show the figures. `looks` are rows of ListProgress, and `offers` of PlanOffers."""
    if rows.empty:
        print("There is no list yet. `liftdb list create` makes one.")
        return
    looks, offers = looks[looks["Standing"] != "in doubt"], offers[offers["Doubt"].isna()].dropna(subset="Effect")
    for name, arms in rows.groupby("List", sort=False):
        for _, row in arms[arms["Doubt"].isna()].iterrows():
            _print_effects(row.dropna(), is_plan=name in offers["List"].to_numpy())
        _print_losses(offers[offers["List"] == name])
        if len(days := looks[looks["List"] == name]):
            _print_progress(arms.iloc[0], days)
        print_notes(arms)
    print()
    shown = rows.assign(Forecast=rows["Verdict"].map(FORECASTS))
    shown.loc[rows["Doubt"].notna(), list(EFFECT)] = None
    columns = ["List", "Arm", "Sent", "Days", "Period", "Contacted", "HeldOut", "ActualConversions"]
    _show_known(shown[[*columns, "HoldoutConversions", *EFFECT, "ExpectedConversions", "AtLeast", "Forecast"]])
    if shown["Forecast"].notna().any():
        print("Forecast says whether the conversions reached AtLeast, and not whether the contact worked.")
    for name, own in offers.groupby("List"):
        _show_known(own[["Offer", "Customers", *EFFECT, "Increase", *MONEY]], f"{name}, offer by offer")
    if offers["Gain"].notna().any():
        print("Gain counts each extra conversion at its offer's Value. A plan's profit counts all spend, at --margin.")
    if day_by_day and len(looks):
        _show_known(looks.drop(columns=["List", "Days"]), "Day by day")


def _show_known(rows: "pd.DataFrame", title: str | None = None) -> None:
    show(rows.dropna(axis=1, how="all"), title, FORMATS)


def _print_effects(row: "pd.Series", *, is_plan: bool) -> None:
    name = name_of(row)
    if "Low" in row:
        effect, low, high = 100 * row[list(EFFECT)]
        finding = "no clear effect on" if low <= 0 <= high else "raised" if effect > 0 else "lowered"
        print(f"{name}: {finding} {row['Unit']}, {effect:+.2f} points (95% interval {low:+.2f} to {high:+.2f}).")
    if "AdjustedLow" in row:
        effect, low, high = 100 * row[["AdjustedEffect", "AdjustedLow", "AdjustedHigh"]]
        print(f"{name}: adjusted for the scores, {effect:+.2f} points (95% interval {low:+.2f} to {high:+.2f}).")
    if "RevenueLow" in row:
        total, low, high = row["Contacted"] * row[["RevenueEffect", "RevenueLow", "RevenueHigh"]]
        each = f"{row['RevenueEffect']:,.2f} a customer over every category"
        print(f"{name}: extra revenue of {each}, {total:,.0f} in all {_money_interval(low, high)}.")
    if "ProfitLow" in row:
        profit, low, high = row[["Profit", "ProfitLow", "ProfitHigh"]]
        cost = f"after a cost of {row['Cost']:,.0f}" if "Cost" in row else "with no cost given"
        discounts = " and any discounts" if is_plan else ""
        print(f"{name}: extra profit of {profit:,.0f}, {cost}{discounts} {_money_interval(low, high)}.")


def _print_losses(offers: "pd.DataFrame") -> None:
    """A plan that did well as a whole can hide an offer that clearly did not."""
    for _, row in offers[offers["GainHigh"] < 0].iterrows():
        loss, least, most = -row[["Gain", "GainHigh", "GainLow"]]
        print(f"{row['List']}: {row['Offer']} lost about {loss:,.0f} {_money_interval(least, most)}.")


def _money_interval(low: float, high: float) -> str:
    return f"(95% interval {low:,.0f} to {high:,.0f})" + (", which could be luck" if low <= 0 <= high else "")


def _print_progress(planned: "pd.Series", days: "pd.DataFrame") -> None:
    latest = days[days["Day"] == days["Day"].max()]
    for _, whole in latest.iterrows():
        row = whole.dropna()
        standing = row["Standing"] if row["Standing"].startswith("too") else f"clearly {row['Standing']}"
        so_far = f" So far, {100 * row['Effect']:+.2f} points of {planned['Unit']}." if "Effect" in row else ""
        print(f"{name_of(row)}, after {row['Days']} of {planned['Days']} days: {standing}.{so_far}")
    if (latest["Standing"] == "ahead").any():
        print("An early gain may be purchases brought forward, which the later days would take back.")
