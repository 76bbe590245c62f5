"""PolicyComparison and its recommendation, against arithmetic on the rows and against known truth."""

import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import linprog

from liftdb import InputError
from liftdb.uplift.allocation import allocate
from liftdb.uplift.terms import read_terms

ROLES = {
    "treatment": "arm",
    "control": "none",
    "outcome": "bought",
    "id": "id",
    "compare": (),
    "param": {"n_estimators": 30, "eta": 0.25},
}
SIZE = 3_000


def campaign(effects, size=SIZE, seed=0):
    """`effects` gives each treated arm's effect as a function of the rows."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"id": range(size), "age": rng.integers(20, 80, size), "worth": rng.integers(5, 30, size)})
    rows["arm"] = rng.choice(["none", *effects], size)
    rows["bought"] = rng.binomial(1, 0.2 + sum((rows.arm == arm) * effect(rows) for arm, effect in effects.items()))
    return rows


FLAT = campaign({"Email": lambda rows: 0.1, "Catalog": lambda rows: 0.3})
EFFECTS = {"Email": lambda rows: 0.6 * (rows.age < 45), "Catalog": lambda rows: 0.75 * (rows.age > 60)}
VARIED = campaign(EFFECTS, seed=1)


@pytest.fixture(scope="module")
def trials(open_db):
    for name, rows in {"flat": FLAT, "varied": VARIED}.items():
        revenue = rows.worth * (rows.bought | (rows.id % 100 == 0))
        open_db.uplift.fit(name, rows.assign(revenue=revenue), **ROLES, exclude=["revenue"])
        open_db.uplift.score(name, rows)
    return open_db


def decide(db, name, **terms):
    db.uplift.policy(name, **terms)
    return decided(db, name)


def decided(db, name):
    plans = db.sql(f"from PolicyComparison where Experiment = '{name}'")
    assert plans.Recommended.sum() == 1
    listed = db.sql(f"from ContactList where Experiment = '{name}' order by CustomerId::int")
    advised = plans[plans.Recommended].iloc[0]
    assert listed.Contact.sum() == advised.Contacts
    return plans, advised, listed


def test_where_no_one_differs_one_arm_goes_to_all_at_its_average_effect(trials):
    plans, advised, listed = decide(trials, "flat", value=10, cost=0.2)
    rates = FLAT.groupby("arm").bought.mean()
    simple = plans[plans.Policy == "Everyone"].set_index("Arm").Profit
    for arm, profit in simple.items():
        assert profit == pytest.approx(SIZE * (10 * (rates[arm] - rates["none"]) - 0.2))
    assert (advised.Policy, advised.Arm) == ("Everyone", "Catalog")
    assert set(listed.Arm) == {"Catalog"}
    assert f"{(FLAT.arm != 'Email').sum():,} for Catalog" in advised.Basis
    assert advised.Advice.startswith(
        f"Send Catalog to all 3,000 customers, for a profit of about {advised.Profit:,.0f}"
    )
    assert f"That beats Email to everyone (profit {simple['Email']:,.0f}) and contacting no one." in advised.Advice


def test_each_arm_has_its_own_cost(trials):
    costs = {"Email": 0.02, "Catalog": 2.9}
    _, advised, _ = decide(trials, "flat", value=10, cost=costs)
    assert (advised.Arm, advised.Cost) == ("Email", pytest.approx(SIZE * 0.02))
    for typed in (["email=0.02", "Catalog=2.9"], [2.9, "Email=0.02"]):
        assert read_terms(trials.store.session, list(costs), [], [], 10, typed, None).costs == costs


def test_when_nothing_pays_no_one_is_contacted(trials):
    _, advised, listed = decide(trials, "flat", value=10, cost=4)
    assert (advised.Policy, advised.Contacts, advised.Profit) == ("No contact", 0, 0)
    assert listed.Arm.isna().all()


def test_the_best_of_near_equals_is_not_credited_with_its_luck(trials):
    rates = FLAT.groupby("arm").bought.mean()
    cost = {"Email": 0, "Catalog": 10 * (rates["Catalog"] - rates["Email"]) - 0.02}
    plans, advised, _ = decide(trials, "flat", value=10, cost=cost)
    assert (advised.Arm, advised.Allowance) == ("Catalog", pytest.approx(SIZE * 0.01))
    assert advised.Profit >= plans[plans.Policy == "Everyone"].Profit.max()
    assert "too close to call against Email" in advised.Advice


@pytest.mark.parametrize("value", [10, "worth"])
def test_where_customers_differ_the_targeted_plan_is_nearly_the_ideal(trials, value):
    _, advised, listed = decide(trials, "varied", value=value, cost=1)
    gains = pd.DataFrame({arm: VARIED.get(value, value) * effect(VARIED) - 1 for arm, effect in EFFECTS.items()})
    earned = sum(gains[arm][listed.Arm == arm].sum() for arm in EFFECTS)
    assert advised.Policy == "Targeted"
    assert advised.Low < earned < advised.High
    assert earned > 0.9 * gains.max(axis=1).clip(lower=0).sum()


def test_a_budget_is_spent_as_a_linear_programme_would(trials):
    costs, budget = {"Catalog": 0.9, "Email": 0.1}, 375
    _, advised, listed = decide(trials, "varied", value="worth", cost=costs, budget=budget)
    uplift = trials.sql("select CustomerId::int as id, Arm, Uplift from UpliftScores where Experiment = 'varied'")
    gains = uplift.pivot(index="id", columns="Arm", values="Uplift").mul(VARIED.worth, axis=0) - pd.Series(costs)
    limits = sparse.vstack([sparse.kron(sparse.eye(SIZE), [[1, 1]]), np.tile([*costs.values()], SIZE)])
    best = -linprog(-gains.to_numpy().ravel(), limits, [*[1] * SIZE, budget]).fun
    assert advised.Cost == pytest.approx(listed.Arm.map(costs).sum()) and advised.Cost <= budget
    assert listed.ExpectedProfit[listed.Contact].sum() == pytest.approx(best, rel=0.005)


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"value": 10, "cost": "Email=0.1"}, "'Catalog' has no cost"),
        ({"value": 10, "cost": ["Emial=0.1", 1]}, "'Emial', which is not one of the treated arms"),
        ({"value": 10, "cost": "Email=cheap"}, "must be a number"),
        ({"value": "wroth", "cost": 1}, "'wroth' is neither"),
        ({"value": 10, "cost": 1, "budget": -1}, "--budget must be a number, 0 or more"),
    ],
)
def test_bad_terms_name_their_cause(trials, terms, cause):
    with pytest.raises(InputError, match=cause):
        trials.uplift.policy("flat", **terms)


UNLIKE = {
    "halved": VARIED.assign(worth=VARIED.worth / 2),
    "one segment": VARIED[VARIED.age.between(40, 60)],
}


@pytest.fixture(scope="module")
def for_others(trials):
    """What one policy decides as each other table of customers is scored."""
    trials.uplift.policy("varied", value="worth", cost=1)
    results = {}
    for kind, customers in (UNLIKE | {"alike": campaign(EFFECTS, size=500, seed=2), "restored": VARIED}).items():
        trials.uplift.score("varied", customers.drop(columns="arm"))
        results[kind] = decided(trials, "varied")
    return results


@pytest.mark.parametrize("kind", UNLIKE)
def test_unlike_customers_get_their_own_profit_as_a_prediction(for_others, kind):
    customers, (_, advised, listed) = UNLIKE[kind], for_others[kind]
    arms = listed.Arm.to_numpy()
    earned = sum((customers.worth * effect(customers) - 1)[arms == arm].sum() for arm, effect in EFFECTS.items())
    assert advised.Profit == pytest.approx(listed.ExpectedProfit[listed.Contact].sum())
    assert advised.Profit == pytest.approx(earned, rel=0.25)
    assert pd.isna(advised.Low) and "predicted profit" in advised.Advice and "not measured" in advised.Basis


def test_a_test_of_the_likeliest_buyers_is_no_measurement_of_the_rest(open_db):
    db, rows = open_db, FLAT[FLAT.arm != "Email"].assign(bought=lambda rows: rows.bought | (rows.age > 50))
    db.uplift.fit("top", rows[rows.age > 45], **ROLES)
    db.uplift.score("top", rows)
    _, advised, listed = decide(db, "top", value=10, cost=0.01)
    assert "says nothing of customers like them" in advised.Advice
    assert listed.Contact.any() and not listed.Contact[rows.age.to_numpy() < 35].any()


def test_other_customers_of_the_same_kind_keep_the_measured_profit(for_others):
    _, advised, _ = for_others["alike"]
    assert advised.Low < advised.Profit < advised.High


@pytest.mark.parametrize("budget", [0, 0.1])
def test_a_budget_that_pays_for_nothing_is_named_as_the_cause(trials, budget):
    plans, advised, _ = decide(trials, "varied", value=10, cost=0.2, budget=budget)
    assert advised.Advice == "Contact no one: the budget pays for no contact."
    assert not plans.Profit.any()


def test_a_value_recorded_after_the_contact_is_refused_despite_stray_rows(trials):
    with pytest.raises(InputError, match="a result of the campaign"):
        trials.uplift.policy("flat", value="revenue", cost=1)


def test_no_plan_depends_on_the_name_of_its_value(open_db):
    plans = []
    for worth, age in (("margin", "ikä"), ("kate", "price")):
        rows = FLAT[:900].rename(columns={"worth": worth, "age": age})
        open_db.uplift.fit("named", rows, **ROLES | {"learner": "s", "param": {"n_estimators": 3}})
        open_db.uplift.score("named", rows)
        plans.append(decide(open_db, "named", value=worth, cost=1)[0][["Contacts", "Profit", "Low", "High"]])
    pd.testing.assert_frame_equal(*plans)


def test_who_responds_is_said_only_where_targeting_beats_random(trials):
    said = trials.sql("from UpliftVerdicts").set_index(["Experiment", "Arm"]).WhoResponds
    assert said["flat"].isna().all()
    assert said["varied"].str.contains("age").all()


def test_the_fit_command_prints_its_verdict_first_and_its_progress_on_a_terminal(cli, db, monkeypatch):
    monkeypatch.setattr(sys.modules["liftdb.cli.main"]._Printed, "isatty", lambda _: True, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    db.load("results", campaign({"Email": EFFECTS["Email"]}, size=1_500))
    roles = ["--treatment", "arm", "--control", "none", "--outcome", "bought", "--id", "id"]
    run = cli(
        "uplift",
        "fit",
        db.store.path,
        "mail",
        "--from",
        "results",
        *roles,
        "--compare",
        "auto",
        "--param",
        "n_estimators=20",
    )
    said = db.sql("from UpliftVerdicts").WhoResponds[0]
    assert "age under" in said.partition(" respond most to Email")[0] and f"\n{said}\n" in run.out
    assert run.out.startswith("Arm Email raised bought") and "Autoc" not in run.out.partition("The average effect")[0]
    assert "Examining the columns" in run.err


def test_a_stray_label_is_measured_and_in_no_plan_and_arm_leaves_it_out(open_db, caplog):
    rows = FLAT[FLAT.arm != "Catalog"].reset_index(drop=True)
    rows.loc[:59, ["arm", "bought"]] = "$multiple", 1
    verdicts = open_db.uplift.fit("stray", rows, **ROLES | {"param": {"n_estimators": 2}})
    assert verdicts.Arm.tolist() == ["$multiple", "Email"] and "The arm '$multiple' has only 60 rows" in caplog.text
    open_db.uplift.policy("stray", value=20, cost=0.5)
    assert set(open_db.sql("from PolicyComparison where Experiment = 'stray'").Arm.dropna()) == {"Email"}
    assert open_db.uplift.check("stray", rows, arm="email").Treated.sum() == (rows.arm == "Email").sum()


def test_a_budget_that_ends_inside_a_tie_is_spent_exactly(open_db):
    session = open_db.store.session
    offers = session.create(
        "table", "offers", "select range as customer, 'a' as offer, 2.0 as gain, 0.1::double as cost from range(900)"
    )
    assert session.con.sql(f"select count(*) from {allocate(session, offers, 50)}").fetchall() == [(500,)]


def test_several_arms_need_one_named_in_sql(trials):
    with pytest.raises(InputError, match="several arms: 'Catalog', 'Email'"):
        trials.sql("select predict_uplift('flat', t) from (select 30 as age, 9 as worth) t")


@pytest.mark.full
def test_hillstroms_spend_sends_the_mens_email_to_all(db, data):
    roles = {"treatment": "segment", "control": "No E-Mail", "outcome": "spend", "compare": ()}
    db.uplift.fit("spend", data / "hillstrom.csv.gz", **roles, exclude=["visit", "conversion"])
    db.uplift.policy("spend", value=0.4, cost=0.1)
    advised = db.sql("from PolicyComparison where Recommended").iloc[0]
    assert (advised.Plan, round(advised.Profit)) == ("Mens E-Mail to everyone", 13_308)
    assert "42,613 for Mens E-Mail" in advised.Basis
