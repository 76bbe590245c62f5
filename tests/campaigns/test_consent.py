"""Who must not be contacted: the standing list, and the customer table's own consent."""

import datetime

import pandas as pd
import pytest
from shops import COLUMNS, SHOP

from liftdb import InputError
from liftdb.purchases import erasures

EVERYONE = "from CustomerScores where CategoryCode = '3705'"


def ids(*values):
    return pd.DataFrame({"CustomerId": values})


def test_a_suppressed_customer_is_in_no_lists_file_until_undone(shop, cli, tmp_path):
    def exported(name, query=EVERYONE):
        shop.list.create(name, query, holdout=0.2, output=tmp_path / "out.csv")
        return set(pd.read_csv(tmp_path / "out.csv")["CustomerId"])

    before = exported("old")
    gone, results = min(before), shop.sql("from ListResults")
    ids(gone, "newcomer").to_csv(tmp_path / "no.csv", index=False)
    assert "to the do-not-contact list" in cli("suppress", shop.store.path, "--customers", tmp_path / "no.csv").out
    assert set(shop.sql("from ScoreHistory where Suppressed")["CustomerId"]) == {gone}
    assert exported("old") == before - {gone}
    assert shop.sql("from ListResults").equals(results)
    assert exported("new", "select CustomerId from people") & {gone} == set()
    assert shop.sql("from ListMembers where Suppressed")["List"].tolist() == ["old"]
    with pytest.raises(InputError, match="would still be listed"):
        shop.suppress(ids(max(before).lower()))
    assert shop.suppress(ids(gone), undo=True).values.tolist() == [[0, 1, 1]]
    assert exported("old") == before


def test_suppression_reaches_policies_and_sets_and_outlasts_forgetting(db, monkeypatch):
    monkeypatch.setattr(erasures, "today", lambda: datetime.date(2023, 12, 31))  # Ann buys again after her erasure.
    sales = SHOP.history("2024-01", 4).replace({"CustomerId": {"C0000001": "Zq.Ann@example.com"}})
    db.load("sales", sales)
    db.scores.setup("sales", set="other", **COLUMNS)
    rows = sales.drop_duplicates("CustomerId").assign(Arm=lambda rows: rows.index % 2)
    db.uplift.fit("e", rows, treatment="Arm", control="0", outcome="Amount", id="CustomerId", learner="t", compare=())
    db.uplift.score("e", rows)
    db.uplift.policy("e", value=1, cost=0.1)
    ann = "from ContactList where CustomerId ilike 'zq%'"
    assert len(db.sql(ann)) == 1
    db.load("asked", ids("ZQ.ANN@example.com"))
    assert db.sql(f"call suppress_customers('asked'); {ann}").empty
    db.sql("drop table asked")
    db.forget(ids("zq.ann@example.com"))
    assert b"zq.ann" not in db.store.path.read_bytes().lower()
    db.load("sales", sales, replace=True)
    db.scores.refresh()
    assert set(db.sql("from other.ScoreHistory where Suppressed")["CustomerId"]) == {"Zq.Ann@example.com"}
    db.list.create("a", "from other.CustomerScores")
    assert db.sql("from ListMembers where CustomerId ilike 'zq%'").empty


def test_loading_the_customer_table_again_updates_its_columns(shop, caplog):
    opted_out = "select distinct CustomerId from CustomerScores where OptedOut::boolean"
    size = len(shop.sql("from CustomerScores"))
    for who, kind in [("C0000001", bool), ("C0000002", int)]:
        flags = (SHOP.customers["CustomerId"] == who).astype(kind)
        shop.load("people", SHOP.customers.assign(OptedOut=flags), replace=True)
        assert shop.sql(opted_out)["CustomerId"].tolist() == [who]
    shop.load("people", SHOP.customers[:1].assign(OptedOut=1), append=True)
    assert "out of date" in caplog.text
    assert len(shop.sql("from CustomerScores")) == size


def test_customers_whom_a_new_load_leaves_without_consent_are_counted(shop, caplog):
    shop.load("people", SHOP.customers, replace=True)
    assert "have no row" not in caplog.text
    lost = shop.sql("select distinct CustomerId from CustomerScores limit 3")["CustomerId"]
    shop.load("people", SHOP.customers[~SHOP.customers["CustomerId"].isin(lost)], replace=True)
    assert "3 of the customers in CustomerScores have no row in people, up from 0" in caplog.text


def test_phone_numbers_leave_a_csv_unchanged_and_formulas_harmless(db, cli, tmp_path):
    phones = ["+44 20 7946 0000", "+1 (212) 555-0100", "+49 30/123456"]
    formulas = ["+1+cmd|' /C calc'!A0", "=1+1", "+SUM(1)", "-2+3", "+44 20 7946 0000\n=A1"]
    db.load("t", pd.DataFrame({"text": phones + formulas}))
    assert cli("sql", db.store.path, "from t", "-o", tmp_path / "t.csv").code == 0
    assert pd.read_csv(tmp_path / "t.csv")["text"].tolist() == phones + [f"'{text}" for text in formulas]
