"""Scoring, the policy and the later check."""

import re

import numpy as np
import pandas as pd
import pytest

from liftdb import InputError
from liftdb.demo.experiment import simulate

NEW, TRUTH = simulate(10_000, seed=2)


@pytest.fixture
def rescored(fitted):
    """The shared warehouse, for a test that scores other customers."""
    yield fitted
    fitted.uplift.score("mail", "later")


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


def test_row_numbers_that_stand_in_for_the_fits_ids_are_named_and_recorded(rescored, caplog):
    for rows, are_row_numbers in [(NEW[:50].drop(columns="CustomerId"), True), (NEW[:50], False)]:
        rescored.uplift.score("mail", rows)
        assert rescored.sql("from _liftdb.experiments").ids_are_row_numbers.tolist() == [are_row_numbers]
    assert caplog.text.count("The fit knew customers by 'CustomerId'") == 1


def test_an_unseen_level_counts_as_missing_and_is_reported(rescored, caplog):
    twins = NEW.iloc[[0, 0]].assign(CustomerId=["007", "7"], Channel=["Fax", None])
    rescored.uplift.score("mail", twins)
    scores = rescored.sql("from UpliftScores order by Rank")
    assert scores.CustomerId.tolist() == ["007", "7"] and scores.Uplift.nunique() == 1
    assert "'Channel' has values unseen in training, which count as missing: 'Fax'" in caplog.text


def test_an_absent_or_spoiled_feature_is_named(rescored):
    with pytest.raises(InputError, match="needs 'Visits', 'Age'"):
        rescored.uplift.score("mail", NEW[:9].drop(columns=["Age", "Visits"]))
    with pytest.raises(InputError, match="'Age' must be a number"):
        rescored.uplift.score("mail", NEW[:9].assign(Age="old"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db: db.uplift.score("post", "later"), "no experiment 'post'. Found: 'mail'"),
        (lambda db: db.uplift.policy("mail", value=10, cost=-1), "--cost must be"),
        (lambda db: db.uplift.check("mail", "later", month="June"), "--month takes a date like"),
        (lambda db: db.uplift.check("mail", NEW[:300].replace({"Arm": {"Email": "Call"}})), "no arm 'Call'"),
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


def test_a_budget_binds_and_a_new_scoring_renews_the_list(rescored):
    rescored.uplift.policy("mail", value=10, cost=0.1, budget=30)
    assert 250 < rescored.sql("from ContactList").Contact.sum() <= 300
    rescored.uplift.score("mail", NEW[:2000])
    contacts = rescored.sql("from ContactList order by Rank")
    assert len(contacts) == 2000 and 250 < contacts.Contact.sum() <= 300 and contacts.Contact.is_monotonic_decreasing


def test_a_check_tells_a_model_that_holds_from_one_that_has_gone_stale(fitted):
    held = fitted.uplift.check("mail", "later", month="2025-05")
    assert (held.Verdict == "as predicted").sum() >= 8
    stale = (
        simulate(10_000, world="constant", seed=3)
        .rows[fitted.sql("from later limit 0").columns]
        .assign(Sent="2025-06-17")
    )
    verdicts = fitted.uplift.check("mail", stale, date="Sent").Verdict
    assert (verdicts.iloc[0], verdicts.iloc[-1]) == ("below prediction", "above prediction")
    by_id = fitted.uplift.check("mail", NEW[["CustomerId", "Arm", "Outcome"]], month="2025-05")
    pd.testing.assert_frame_equal(by_id, held)
    assert len(fitted.sql("from UpliftChecks")) == 20


def test_a_failed_refit_keeps_the_experiment_and_dropping_gives_the_space_back(fitted_file, fit, cli):
    with pytest.raises(InputError):
        fit(fitted_file, NEW[:30])
    assert len(fitted_file.sql("from UpliftScores")) == 10_000
    fitted_file.sql("drop table later")
    path = fitted_file.store.path
    before = path.stat().st_size
    assert cli("uplift", "drop", path, "mail").code == 0
    assert path.stat().st_size < before and b"E2-000" not in path.read_bytes()


def test_the_commands_print_their_answer_and_then_a_table(fitted_file, cli, tmp_path):
    path = fitted_file.store.path
    NEW[:500].to_csv(file := tmp_path / "june.csv", index=False)
    scored = cli("uplift", "score", path, "mail", "--from", file).out
    assert scored.startswith("Of 500 customers, Email is predicted to raise") and "persuadable" in scored
    planned = cli("uplift", "policy", path, "mail", "--value", 10, "--cost", 0.5).out
    assert planned.startswith("Send Email to") and "No contact" in planned
    checked = cli("uplift", "check", path, "mail", "--from", file, "--month", "2025-06").out
    assert checked.startswith("Email, 2025-06: ") and "2025-06-01" in checked
    assert not re.search(r"\d\.\d{5}|\de-\d", scored + planned + checked)


def test_a_tiny_p_value_is_not_printed_as_zero(db, cli, tmp_path):
    NEW[:400].assign(Outcome=lambda rows: (rows.Arm == "Email") | (rows.index % 3 == 0)).to_csv(tmp_path / "sure.csv")
    roles = ["--treatment", "Arm", "--control", "Control", "--outcome", "Outcome", "--param", "n_estimators=2"]
    printed = cli("uplift", "fit", db.store.path, "sure", "--from", tmp_path / "sure.csv", *roles, "--learner", "s").out
    assert "  <0.001\n" in printed
