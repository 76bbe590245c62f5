"""`list plan`."""

import numpy as np
import pandas as pd
import pytest
import shops
from scipy import optimize, special

from liftdb import InputError

OFFERS = pd.DataFrame(
    [
        ("tea 10%", 3705, 0.2, 20, 1, 0.5, None, 400),
        ("tea gift", 3705, 0.9, 20, 0, 0.6, 50, None),
        ("jam", 3598, 0.1, 25, 1, 0.5, None, None),
        ("duty", 3491, 1.0, 5, 0, 0.1, 100, None),
    ],
    columns=["Offer", "CategoryCode", "Cost", "Value", "Discount", "Increase", "MinCustomers", "MaxCustomers"],
)


def valued(db):
    rows = db.sql("select * replace (CategoryCode::integer as CategoryCode) from CustomerScores").merge(OFFERS)
    with_offer = 1 - (1 - rows["Probability"]) ** (1 + rows["Increase"])
    rows["Spend"] = rows["Cost"] + rows["Discount"] * with_offer
    return rows.assign(Gain=rows["Value"] * (with_offer - rows["Probability"]) - rows["Spend"])


def test_a_plan_keeps_its_limits_for_the_contacted_and_is_measured_by_offer(july, cli, tmp_path):
    OFFERS.to_csv(tmp_path / "offers.csv", index=False)
    command = ["list", "plan", july.store.path, "p", "--offers", tmp_path / "offers.csv", "--budget", 700]
    command += ["--max-per-customer", 2, "--holdout", 0.3, "--margin", 0.5, "-o", tmp_path / "p.csv"]
    tried = cli(*command, "--dry-run").out
    assert july.sql("from PlanOffers").empty and not (tmp_path / "p.csv").exists()
    assert "The budget binds" in tried and "minimum of duty" in tried and "by assumed effects" in tried
    assert tried.startswith(cli(*command).out)

    sent = pd.read_csv(tmp_path / "p.csv").merge(valued(july))
    offers = july.sql("from PlanOffers").set_index("Offer")
    assert sent["Offer"].value_counts().to_dict() == offers["Customers"].to_dict()
    assert offers.loc["duty", ["Customers", "LimitedBy"]].tolist() == [100, "MinCustomers"]
    assert offers.loc["tea 10%", "Customers"] <= 400
    assert 699 < sent["Spend"].sum() <= 700
    assert sent.groupby("Offer")["Gain"].sum().to_dict() == pytest.approx(offers["ExpectedGain"].to_dict(), abs=1e-3)
    assert not sent.duplicated(["CustomerId", "CategoryCode"]).any() and sent["CustomerId"].value_counts().max() == 2
    assert july.list.export("p", tmp_path / "again.csv")["Rows"][0] == len(sent)
    assert "Offer" in pd.read_csv(tmp_path / "again.csv")

    july.sql("insert into sales from july")
    assert "offer by offer" in cli("list", "results", july.store.path).out
    row, members = july.sql("from PlanOffers where Offer = 'tea 10%'").squeeze(), july.sql("from ListMembers")
    tea = members[members["Arm"] == "tea 10%"]
    got, held = tea.groupby("HeldOut")["Outcome"].mean()
    assert row[["Effect", "Gain"]].tolist() == pytest.approx(
        [got - held, row["Customers"] * (19 * got - 20 * held - 0.2)]
    )
    odds = special.logit(tea["Probability"])
    chances = special.expit(odds + optimize.brentq(lambda shift: special.expit(odds + shift).mean() - held, -9, 9))
    increase = optimize.brentq(lambda more: 1 - ((1 - chances) ** (1 + more)).mean() - got, -1, 9)
    assert row["Increase"] == pytest.approx(increase, abs=1e-3)

    result, people = july.sql("from ListResults").squeeze(), members.query("not HeldOut")
    discounts = (people["Outcome"] * people["Arm"].map(OFFERS.set_index("Offer")["Discount"])).sum()
    assert result["Profit"] == pytest.approx(
        0.5 * result["RevenueEffect"] * result["Contacted"] - sent["Cost"].sum() - discounts
    )


def test_gains_may_come_from_an_experiment_or_the_users_own_model(july, tmp_path):
    rng = np.random.default_rng(0)
    test = shops.SHOP.customers.assign(Arm=rng.choice(["mail", "none"], 4000), Age=rng.integers(20, 70, 4000))
    test["Bought"] = rng.random(4000) < 0.1 + 0.3 * ((test["Arm"] == "mail") & (test["Age"] > 45))
    july.uplift.fit(
        "e", test, treatment="Arm", control="none", outcome="Bought", id="CustomerId", learner="t", compare=()
    )
    offer = pd.DataFrame(
        [{"Offer": "x", "CategoryCode": 3705, "Cost": 1, "Value": 10, "Discount": 2, "Experiment": "e"}]
    )
    with pytest.raises(InputError, match="has scored no customers"):
        july.list.plan("p", offer)
    july.uplift.score("e", test)
    scores = july.sql("from UpliftScores semi join CustomerScores using (CustomerId)")
    gains = 8 * (scores["Baseline"] + scores["Uplift"]) - 10 * scores["Baseline"] - 1
    planned = july.list.plan("p", offer).squeeze()
    assert planned[["Basis", "Customers", "ExpectedGain"]].tolist() == [
        "experiment",
        (gains > 0).sum(),
        pytest.approx(gains.clip(0).sum()),
    ]

    query = "select CustomerId, 'x' as Offer, row_number() over (order by CustomerId) as Gain, StateCode from people"
    planned = july.list.plan(
        "own", offer[["Offer", "CategoryCode", "Cost"]], query=query, budget=3, output=tmp_path / "o.csv"
    )
    assert planned[["Basis", "ExpectedGain"]].values.tolist() == [["own model", 3997 + 3998 + 3999]]
    assert list(pd.read_csv(tmp_path / "o.csv")) == ["CustomerId", "Offer", "CategoryCode", "Gain", "StateCode"]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ({"CategoryCode": 1}, {}, r"Row 2 \('tea gift'\) .* column CategoryCode: '1' is not scored"),
        ({"Offer": "TEA 10%"}, {}, "Row 2 .* column Offer: row 1 has this name"),
        ({"Cost": -1}, {}, "Row 2 .* column Cost"),
        ({"MaxCustomers": 10}, {}, "Row 2 .* column MinCustomers: 50 is above"),
        ({"Increase": None}, {}, "Row 2 .* needs one effect"),
        ({"MinCustomers": 9999}, {}, "only .* eligible customers"),
        ({}, {"budget": 120}, "MinCustomers 100 of 'duty', MinCustomers 50 of 'tea gift', --budget 120"),
        ({}, {"query": "select CustomerId, 'y' as Offer from people"}, "'y' is none of the offers"),
    ],
)
def test_bad_offers_and_impossible_limits_are_named(july, cells, options, message):
    offers = OFFERS.copy()
    for column, value in cells.items():
        offers.loc[1, column] = value
    with pytest.raises(InputError, match=message):
        july.list.plan("p", offers, **options)
