"""Scoring, the policy and the later check."""

import numpy as np
import pandas as pd
import pytest

from liftdb import InputError
from liftdb.demo.experiment import simulate

NEW, TRUTH = simulate(10_000, seed=2)


def test_scores_follow_the_true_effect(fitted):
    scores = fitted.sql("from UpliftScores order by CustomerId").assign(Truth=TRUTH)
    assert np.sqrt(np.mean((scores.Uplift - TRUTH) ** 2)) < 0.7 * TRUTH.std()  # Predicting the mean scores 1.
    assert scores.sort_values(["Uplift", "CustomerId"], ascending=[False, True]).Rank.tolist() == list(range(1, 10_001))
    np.testing.assert_allclose(scores.Percentile, scores.Uplift.rank(method="min") / 100)
    types = scores.groupby("CustomerType")[["Truth", "Baseline"]].mean()
    assert types.Truth["sleeping dog"] < 0 < TRUTH.mean() < types.Truth["persuadable"]
    assert types.Baseline["sure thing"] > types.Baseline["lost cause"]


def test_a_score_depends_only_on_the_named_features_of_its_own_row(fitted):
    stored = fitted.sql("from UpliftScores").set_index("CustomerId").Uplift
    fitted.load("few", NEW[NEW.Channel == "Phone"][:7].iloc[::-1, ::-1].rename(columns=str.upper))
    rows = fitted.sql(
        "select CustomerId as id, predict_uplift('mail', t) as a, predict_uplift('mail', t, 'Email') as b from few t"
    )
    assert rows.a.tolist() == rows.b.tolist() == stored[rows.id].tolist()


def test_row_numbers_that_stand_in_for_the_fits_ids_are_named_and_recorded(fitted, caplog):
    for rows, are_row_numbers in [(NEW[:50].drop(columns="CustomerId"), True), (NEW[:50], False)]:
        fitted.uplift.score("mail", rows)
        assert fitted.sql("from _liftdb.experiments").ids_are_row_numbers.tolist() == [are_row_numbers]
    assert caplog.text.count("The fit knew customers by 'CustomerId'") == 1


def test_an_unseen_level_counts_as_missing_and_is_reported(fitted, caplog):
    twins = NEW.iloc[[0, 0]].assign(CustomerId=["007", "7"], Channel=["Fax", None])
    fitted.uplift.score("mail", twins)
    scores = fitted.sql("from UpliftScores order by Rank")
    assert scores.CustomerId.tolist() == ["007", "7"] and scores.Uplift.nunique() == 1
    assert "'Channel' has values unseen in training, which count as missing: 'Fax'" in caplog.text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db: db.uplift.score("mail", NEW.drop(columns=["Age", "Visits"])), "needs 'Visits', 'Age'"),
        (lambda db: db.uplift.score("mail", NEW.assign(Age="old")), "'Age' must be a number"),
        (lambda db: db.uplift.score("post", NEW), "no experiment 'post'. Found: 'mail'"),
        (lambda db: db.uplift.policy("mail", value=10, cost=-1), "--cost must be"),
        (lambda db: db.uplift.check("mail", NEW, month="June"), "--month takes a date like"),
        (lambda db: db.uplift.check("mail", NEW.replace({"Arm": {"Email": "Call"}})), "no arm 'Call'"),
        (lambda db: db.sql("select predict_uplift('mail', t, 'Call') from (select 1) t"), "no treated arm 'Call'"),
    ],
)
def test_bad_input_is_named(fitted, call, message):
    with pytest.raises(InputError, match=message):
        call(fitted)


def test_the_policy_earns_what_it_says_where_contacting_everyone_loses(fitted):
    policies = fitted.uplift.policy("mail", value=10, cost=0.9).set_index("Policy")
    profit, contact = 10 * TRUTH - 0.9, fitted.sql("from ContactList order by CustomerId").Contact
    for name, earned in [("targeted", profit[contact].sum()), ("contact everyone", profit.sum())]:
        assert abs(policies.ExpectedProfit[name] - earned) < policies.High[name] - policies.Low[name]
    assert profit.sum() < 0 < 0.7 * profit.clip(0).sum() < profit[contact].sum()
    assert policies.Customers.tolist() == [pytest.approx(contact.sum(), rel=0.1), 10_000, 0]


def test_a_budget_binds_and_a_new_scoring_renews_the_list(fitted):
    fitted.uplift.policy("mail", value=10, cost=0.1, budget=30)
    assert 250 < fitted.sql("from ContactList").Contact.sum() <= 300
    fitted.uplift.score("mail", NEW[:2000])
    contacts = fitted.sql("from ContactList order by Rank")
    assert len(contacts) == 2000 and 250 < contacts.Contact.sum() <= 300 and contacts.Contact.is_monotonic_decreasing


def test_a_cost_that_nothing_repays_contacts_no_one(fitted):
    assert fitted.uplift.policy("mail", value=1, cost=1).Customers[0] == 0
    assert fitted.sql("from ContactList").Arm.isna().all()


def test_with_several_arms_each_customer_gets_the_best_or_none(db, fit):
    rng = np.random.default_rng(4)
    likes = rng.choice(["Call", "Email", "nothing"], 6000)
    arm = rng.choice(["Call", "Email", "Control"], 6000, p=[0.2, 0.5, 0.3])
    rows = pd.DataFrame({"Likes": likes, "Arm": arm, "Outcome": rng.normal(3 * (arm == likes))})
    fit(db, rows, id=None)
    db.uplift.score("mail", rows)
    targeted = db.uplift.policy("mail", value=1, cost=1).iloc[0]
    assert db.sql("from ContactList order by CustomerId::int").Arm.fillna("nothing").tolist() == likes.tolist()
    assert abs(targeted.ExpectedProfit - 2 * np.sum(likes != "nothing")) < targeted.High - targeted.Low
    db.uplift.policy("mail", value=1, cost=1, budget=500)  # The budget ends inside a tie.
    assert db.sql("from ContactList").Contact.sum() == 500
    with pytest.raises(InputError, match="several arms: 'Call', 'Email'"):
        db.sql("select predict_uplift('mail', t) from (select 'Call' as Likes) t")


def test_a_check_tells_a_model_that_holds_from_one_that_has_gone_stale(fitted):
    held = fitted.uplift.check("mail", NEW, month="2025-05")
    assert (held.Verdict == "as predicted").sum() >= 8
    stale = simulate(10_000, world="constant", seed=3).rows.assign(Sent="2025-06-17")
    verdicts = fitted.uplift.check("mail", stale, date="Sent").Verdict
    assert (verdicts.iloc[0], verdicts.iloc[-1]) == ("below prediction", "above prediction")
    by_id = fitted.uplift.check("mail", NEW[["CustomerId", "Arm", "Outcome"]], month="2025-05")
    pd.testing.assert_frame_equal(by_id, held)
    assert len(fitted.sql("from UpliftChecks")) == 20


def test_dropping_gives_the_space_back(fitted, cli):
    before = fitted.store.path.stat().st_size
    assert cli("uplift", "drop", fitted.store.path, "mail").code == 0
    assert fitted.store.path.stat().st_size < before and b"E2-000" not in fitted.store.path.read_bytes()


def test_the_commands_print_their_results(fitted, cli, tmp_path):
    NEW[:500].to_csv(file := tmp_path / "june.csv", index=False)
    assert "persuadable" in cli("uplift", "score", fitted.store.path, "mail", "--from", file).out
    assert "No contact" in cli("uplift", "policy", fitted.store.path, "mail", "--value", 10, "--cost", 0.5).out
    assert "2025-06-01" in cli("uplift", "check", fitted.store.path, "mail", "--from", file, "--month", "2025-06").out
