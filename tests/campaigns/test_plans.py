"""`list plan`."""

import numpy as np
import pandas as pd
import pytest
import shops
from scipy import optimize, special

from liftdb import InputError
from liftdb.campaigns.making.offers import read_offers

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


def test_a_plan_keeps_its_limits_for_the_contacted_and_is_measured_by_offer(july_file, cli, tmp_path):
    OFFERS.to_csv(tmp_path / "offers.csv", index=False)
    command = ["list", "plan", july_file.store.path, "p", "--offers", tmp_path / "offers.csv", "--budget", 700]
    command += ["--max-per-customer", 2, "--holdout", 0.3, "--margin", 0.5, "-o", tmp_path / "p.csv"]
    assert "one of this command's inputs" in cli(*command[:-1], tmp_path / "offers.csv").err
    tried = cli(*command, "--dry-run").out
    assert july_file.sql("from PlanOffers").empty and not (tmp_path / "p.csv").exists()
    assert "The budget limits" in tried and "minimum of duty" in tried and "by a first guess" in tried
    assert tried.startswith(cli(*command).out)

    sent = pd.read_csv(tmp_path / "p.csv").merge(valued(july_file))
    offers = july_file.sql("from PlanOffers").set_index("Offer")
    assert sent["Offer"].value_counts().to_dict() == offers["Customers"].to_dict()
    assert offers.loc["duty", ["Customers", "LimitedBy"]].tolist() == [100, "MinCustomers"]
    assert offers.loc["tea 10%", "Customers"] <= 400
    assert 699 < sent["Spend"].sum() <= 700
    assert sent.groupby("Offer")["Gain"].sum().to_dict() == pytest.approx(offers["ExpectedGain"].to_dict(), abs=1e-3)
    assert not sent.duplicated(["CustomerId", "CategoryCode"]).any() and sent["CustomerId"].value_counts().max() == 2
    assert july_file.list.export("p", tmp_path / "again.csv")["Rows"][0] == len(sent)
    assert (tmp_path / "again.csv").read_text() == (tmp_path / "p.csv").read_text()

    july_file.sql("insert into sales from july")
    printed = cli("list", "results", july_file.store.path).out
    assert "offer by offer" in printed
    row, members = july_file.sql("from PlanOffers where Offer = 'tea 10%'").squeeze(), july_file.sql("from ListMembers")
    tea = members[members["Arm"] == "tea 10%"]
    got, held = tea.groupby("HeldOut")["Outcome"].mean()
    assert row[["Effect", "Gain"]].tolist() == pytest.approx(
        [got - held, row["Customers"] * (19 * got - 20 * held - 0.2)]
    )
    odds = special.logit(tea["Probability"])
    chances = special.expit(odds + optimize.brentq(lambda shift: special.expit(odds + shift).mean() - held, -9, 9))
    increase = optimize.brentq(lambda more: 1 - ((1 - chances) ** (1 + more)).mean() - got, -1, 9)
    assert row["Increase"] == pytest.approx(increase, abs=1e-3)

    result, people = july_file.sql("from ListResults").squeeze(), members.query("not HeldOut")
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
    planned = july.list.plan("p", offer, holdout=0).squeeze()
    assert planned[["Basis", "Customers", "ExpectedGain"]].tolist() == [
        "experiment",
        (gains > 0).sum(),
        pytest.approx(gains.clip(0).sum()),
    ]
    assert planned["ExpectedGainLow"] < planned["ExpectedGain"] < planned["ExpectedGainHigh"]

    query = "select CustomerId, 'x' as Offer, row_number() over (order by CustomerId) as Gain, StateCode from people"
    planned = july.list.plan(
        "own", offer[["Offer", "CategoryCode", "Cost"]], query=query, budget=3, holdout=0, output=tmp_path / "o.csv"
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
        ({"Experiment": "e"}, {}, "Row 2 .* Leave one of the two blank"),
        ({"MinCustomers": 9999}, {}, "only .* eligible customers"),
        ({}, {"budget": 120}, "MinCustomers 100 of 'duty', MinCustomers 50 of 'tea gift', --budget 120"),
        ({}, {"query": "select CustomerId, 'y' as Offer from people"}, "'y' is none of the offers"),
        ({}, {"query": "select CustomerId, false as Contact from people"}, "eligible customers are left"),
    ],
)
def test_bad_offers_and_impossible_limits_are_named(july_file, cells, options, message):
    offers = OFFERS.copy()
    for column, value in cells.items():
        offers.loc[1, column] = value
    with pytest.raises(InputError, match=message):
        july_file.list.plan("p", offers, **options)


PLAIN = OFFERS.drop(columns=["MinCustomers", "MaxCustomers"])


def test_a_discount_is_money_and_a_share_is_refused_or_named(july, tmp_path, caplog):
    (file := tmp_path / "offers.csv").write_text(
        "Offer,CategoryCode,Cost,Value,Discount,Increase\na,3705,0.2,20,10%,50%"
    )
    with pytest.raises(InputError, match=r"Row 1 .* column Discount: '10%' must be money"):
        july.list.plan("p", file)
    file.write_text(file.read_text().replace("10%", "$1.00"))
    assert july.list.plan("p", file, holdout=0)["ExpectedGain"][0] == pytest.approx(
        valued(july).query("Offer == 'tea 10%'")["Gain"].clip(0).sum()
    )
    assert "read as money" not in caplog.text
    july.list.plan("q", PLAIN.assign(Discount=0.1))
    assert "'jam' has a Discount of 0.1, which is read as money" in caplog.text


def test_a_query_rules_out_by_contact_but_not_by_category(july, caplog):
    july.list.plan("p", PLAIN, query="select CustomerId, StateCode = 'FL' as Contact from people")
    assert july.sql("select distinct StateCode from ListMembers join people using (CustomerId)").squeeze() == "FL"
    planned = july.list.plan("q", PLAIN, query="from CustomerScores where CategoryCode = '3705'")
    others = planned.query("CategoryCode != '3705'")["Customers"].sum()
    assert f"So {others:,} of the offers" in caplog.text
    with pytest.raises(InputError, match="no customer of the query is left"):
        july.list.plan("r", PLAIN, query="from people where false")


def test_a_stored_plan_is_written_again_only_on_its_own_terms(july, tmp_path):
    first = july.list.plan("p", PLAIN, output=(file := tmp_path / "p.csv"))
    with pytest.raises(InputError, match="was made with other offers"):
        july.list.plan(
            "p", PLAIN.assign(Cost=2 * PLAIN["Cost"], Value=2 * PLAIN["Value"], Discount=2 * PLAIN["Discount"])
        )
    july.suppress(july.sql("select CustomerId from ListMembers where not HeldOut order by all limit 1"))
    assert july.list.plan("p", PLAIN, output=file).equals(first)
    assert len(pd.read_csv(file)) == first["Customers"].sum() - 1


def test_an_offer_that_clearly_lost_is_named_before_the_tables(july, cli):
    july.list.plan("p", OFFERS.replace({"Cost": {1.0: 9.0}}), holdout=0.3)
    july.sql("insert into sales from july")
    words = cli("list", "results", july.store.path).out.partition("\n\n")[0]
    assert "“duty” lost money" in words and "“jam” lost" not in words


def test_an_experiment_on_lapses_gives_no_offer_its_effect(july):
    july.scores.setup("sales", set="lapse", target="lapse", **shops.COLUMNS)
    july.scores.refresh(set="lapse")
    july.list.create("back", "from lapse.CustomerScores", holdout=0.5)
    july.sql("insert into sales from july")
    july.list.results()
    july.uplift.fit("e", list="back", learner="t", compare=())
    july.uplift.score("e", as_of="2024-08-01")
    with pytest.raises(InputError, match="'e' predicts a lapse"):
        july.list.plan("p", PLAIN.assign(Increase=None, Experiment="e"))


def test_a_category_matches_however_its_accent_was_saved(db):
    with db.store.read() as session:
        [terms] = read_offers(session, PLAIN[:1].assign(CategoryCode="the\u0301"), ["th\u00e9"], has_gains=False)
    assert terms.category == "th\u00e9"


def test_a_plan_learns_from_the_last_and_says_what_trying_costs(before_july, tmp_path):
    offers = pd.DataFrame({"Offer": ["dud", "new"], "CategoryCode": [3705, 3598], "Cost": 1, "Value": 20})
    with shops.held(before_july, tmp_path) as db:
        safe = db.list.plan("safe", offers[:1], holdout=0, dry_run=True).squeeze()
        chances = db.sql("from CustomerScores where CategoryCode = '3705'")["Probability"]
        gains = 20 * (1 - (1 - chances) ** 1.2 - chances) - 1  # With no guess at all, Increase is 0.2.
        assert safe[["ExpectedGain", "LearningCost"]].tolist() == pytest.approx([gains.clip(0).sum(), 0])

        first = db.list.plan("july", offers[:1].assign(Increase=1), holdout=0.5).squeeze()
        chances = db.sql("from ListMembers where not HeldOut")["Probability"]
        gains = 20 * (1 - (1 - chances) ** 2 - chances) - 1
        assert first["ExpectedGain"] == pytest.approx(gains.sum())
        assert first["LearningCost"] == pytest.approx(-gains.clip(upper=0).sum()) and first["LearningCost"] > 0

        db.sql("insert into sales from july")  # Nobody got the mail, so it did nothing.
        db.scores.refresh()
        second = db.list.plan("august", offers.assign(Offer=["DUD", "new"], Increase=1)).set_index("Offer")
        assert second["Basis"].to_dict() == {"DUD": "learned", "new": "assumption"}
        assert second.loc["DUD", "ExpectedGain"] < first["ExpectedGain"] / 4
        assert second["HeldOut"].sum() / second["Customers"].sum() == pytest.approx(1 / 9, abs=0.03)
        known = db.sql("from OfferEffects where Kind = 'all'").squeeze()
        assert known["Low"] < 0 < known["High"] < 0.4
        assert known[["Offer", "Lists", "HeldOut"]].tolist() == ["dud", 1, first["HeldOut"]]


def test_an_experiment_speaks_only_for_customers_like_those_that_it_tested(before_july, tmp_path, caplog):
    with shops.held(before_july, tmp_path) as db:
        db.list.plan("july", PLAIN[2:].assign(Value=20, Cost=1, Increase=1), max_per_customer=2, holdout=0.4)
        db.list.record("news", db.sql("select CustomerId from people limit 9"), sent="2024-07-01")
        db.sql("insert into sales from july")
        with pytest.raises(InputError, match="recorded mailing, so nobody was held out"):
            db.uplift.fit("e", list="news", observational=True)
        with pytest.raises(InputError, match="Give --arm with one of 'duty', 'jam'"):
            db.uplift.fit("e", list="july")
        db.uplift.fit("e", list="july", arm="jam", learner="t", compare=(), param={"n_estimators": 5})
        jam = db.sql("from PlanOffers where Offer = 'jam'").squeeze()
        assert db.sql("select Arm, Effect from ExperimentEffects").values.tolist() == [
            ["jam", pytest.approx(jam["Effect"])]
        ]

        db.uplift.score("e", as_of="2024-07-01")
        unknown = db.sql(
            "select CustomerId in (select CustomerId from ListMembers where Arm = 'jam') as tested, "
            "avg((CustomerType = 'unknown')::integer) as share from UpliftScores group by tested order by tested"
        )["share"]
        assert unknown[0] > 0.8 and unknown[1] < 0.03 and "To learn about them" in caplog.text
        db.list.plan("tested", PLAIN[2:3].assign(Increase=None, Experiment="e", MinCustomers=100))
        types = db.sql("from ListMembers join UpliftScores using (CustomerId) where List = 'tested'")["CustomerType"]
        assert len(types) and "unknown" not in set(types)
