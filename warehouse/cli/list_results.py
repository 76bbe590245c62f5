"""Put a list's plan and results into words."""

import datetime
from typing import TYPE_CHECKING

from liftdb.cli.output import show

if TYPE_CHECKING:
    import pandas as pd

BASES = {"assumption": "assumed effects", "experiment": "tested effects", "own model": "your own model"}


def name_of(row: "pd.Series") -> str:
    return f"{row['List']}, arm {row['Arm']}" if "Arm" in row else row["List"]


def print_notes(rows: "pd.DataFrame") -> None:
    for name, doubt in rows[["List", "Doubt"]].dropna().drop_duplicates().to_numpy():
        print(f"{name} is in doubt, so no effect is claimed. {doubt}")
    for name, note in rows[["List", "Note"]].dropna().drop_duplicates().to_numpy():
        print(f"{name}: {note}")


def print_plan(offers: "pd.DataFrame", budget: float | None) -> None:
    money = offers[["Cost", "BudgetUsed", "ExpectedGain"]].map("{:,.2f}".format)
    show(offers[["Offer", "Basis", "Customers", "HeldOut"]].join(money).join(offers["LimitedBy"]))
    gains = offers.groupby("Basis")["ExpectedGain"].sum()
    parts = " and ".join(f"{gain:,.2f} by {BASES[str(basis)]}" for basis, gain in gains.items())
    total = parts if len(gains) == 1 else f"{gains.sum():,.2f}: {parts}"
    print(f"\n{offers['Customers'].sum():,} offers to send. Expected added profit, after their cost, is {total}.")
    spend = f"They cost {offers['BudgetUsed'].sum():,.2f}, with the expected discounts"
    if (price := offers["BudgetPrice"].fillna(0).iloc[0]) > 0:
        print(f"{spend}. The budget binds: one more unit of it would earn {price:,.2f}.")
    else:
        print(f"{spend}." + (" More budget would earn nothing." if budget is not None else ""))
    for offer in offers[offers["ExpectedLoss"] > 0].itertuples():
        print(f"Reaching the minimum of {offer.Offer} takes contacts that lose {offer.ExpectedLoss:,.2f}.")
    if not offers["HeldOut"].any():
        print("With no --holdout, the offers' effects cannot be measured.")
    print_notes(offers.assign(Note=None))


def print_results(rows: "pd.DataFrame", looks: "pd.DataFrame", offers: "pd.DataFrame", *, day_by_day: bool) -> None:
    """`looks` are the lists' rows of ListProgress, and `offers` those of PlanOffers."""
    shown = rows.copy()
    shown.loc[rows["Doubt"].notna(), ["Effect", "Low", "High"]] = None
    names = ["List", *(column for column in ("Arm", "Sent", "Days") if rows[column].notna().any()), "Period"]
    counts = ["Contacted", "HeldOut", "ExpectedConversions", "AtLeast", "ActualConversions", "Verdict"]
    show(shown[[*names, *counts, "HoldoutConversions", "Effect", "Low", "High"]])
    if rows["Verdict"].notna().any():
        print("Verdict is on the forecast: was AtLeast reached? Effect, from Low to High, is what the contact added.")
    for _, row in rows[rows["Doubt"].isna()].iterrows():
        _print_effects(row.dropna())
    for name, measured in offers[offers["Effect"].notna() & offers["Doubt"].isna()].groupby("List"):
        columns = ["Offer", "Customers", "Effect", "Low", "High", "Increase", "ExpectedGain", "Gain", "GainLow"]
        show(measured[[*columns, "GainHigh"]], f"{name}, offer by offer")
    for name, days in looks[looks["Standing"] != "in doubt"].groupby("List"):
        _print_progress(rows[rows["List"] == name].iloc[0], days, day_by_day)
    print_notes(rows)


def _print_effects(row: "pd.Series") -> None:
    name = name_of(row)
    if "AdjustedLow" in row:
        effect, low, high = 100 * row[["AdjustedEffect", "AdjustedLow", "AdjustedHigh"]]
        print(f"{name}: adjusted for the scores, {effect:+.2f} points (95% interval {low:+.2f} to {high:+.2f}).")
    if "RevenueLow" in row:
        total, low, high = row["Contacted"] * row[["RevenueEffect", "RevenueLow", "RevenueHigh"]]
        each = f"{row['RevenueEffect']:,.2f} a customer over every category"
        print(f"{name}: extra revenue of {each}, {total:,.0f} in all (95% interval {low:,.0f} to {high:,.0f}).")
    if "ProfitLow" in row:
        profit, low, high = row[["Profit", "ProfitLow", "ProfitHigh"]]
        cost = f"after a cost of {row['Cost']:,.0f}" if "Cost" in row else "with no cost given"
        print(f"{name}: extra profit of {profit:,.0f}, {cost} (95% interval {low:,.0f} to {high:,.0f}).")


def _print_progress(planned: "pd.Series", days: "pd.DataFrame", day_by_day: bool) -> None:
    if day_by_day:
        show(days.drop(columns=["List", "Days"]).dropna(axis=1, how="all"), f"{planned['List']}, so far")
    latest = days[days["Day"] == days["Day"].max()]
    for _, whole in latest.iterrows():
        row = whole.dropna()
        standing = row["Standing"] if row["Standing"].startswith("too") else f"clearly {row['Standing']}"
        print(f"{name_of(row)}, after {row['Days']} of {planned['Days']} days: {standing}.")
    if (latest["Standing"] == "ahead").any():
        print("An early gain may be purchases brought forward, which the later days would take back.")
    last_day = planned["Sent"] + datetime.timedelta(days=int(planned["Days"]) - 1)
    print(f"The final result is due once the purchases through {last_day:%Y-%m-%d} are loaded.")
