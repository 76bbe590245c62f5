import contextlib

import pandas as pd
import pytest
from shops import COLUMNS, SHOP

from liftdb import InputError
from liftdb.demo.experiment import simulate
from liftdb.store.schema import public_objects

SECRET = "zq~Distinctive~9931"


@pytest.mark.full
def test_a_forgotten_id_is_in_no_view_and_no_byte(db, caplog):
    def renamed(rows, id="C0000001"):
        return rows.replace({"CustomerId": {id: SECRET}})

    db.load("raw", renamed(SHOP.history("2024-01", 6)))
    db.sql("create view sales as from raw where Amount < 1000")
    db.scores.setup("sales", customers=renamed(SHOP.customers), **COLUMNS)
    db.scores.backtest("2024-05", "2024-06")
    db.list.create("vip", f"from CustomerScores where CustomerId = '{SECRET}' or Rank < 9")
    db.features("wide", as_of="2024-06-01")
    db.load("campaign", renamed(simulate(2000).rows, "E0-000001"))
    columns = {"treatment": "Arm", "control": "Control", "outcome": "Outcome", "id": "CustomerId"}
    db.uplift.fit("e", "campaign", learner="t", compare=(), **columns)
    db.uplift.score("e", "campaign")
    db.uplift.policy("e", value=10, cost=0.1)
    with contextlib.suppress(InputError):
        db.sql(f"create table t as select '{SECRET}'::integer")
    db.sql(f"create table notes as select '{SECRET}' as who")
    assert SECRET.encode() in db.store.path.read_bytes()
    others = db.sql(f"from ScoreHistory where CustomerId != '{SECRET}' order by all")

    request = pd.DataFrame({"id": [SECRET]})
    found = db.forget(request)
    assert found.loc[found["Result"] != "erased", "Table"].tolist() == ["notes"]
    assert "backups" in caplog.text
    db.sql("drop table notes")
    db.forget(request)

    assert SECRET.encode() not in db.store.path.read_bytes()
    tables = db.sql(
        "select schema_name || '.' || table_name as name from duckdb_tables() where database_name = 'warehouse'"
    )
    for name in [
        *tables["name"],
        *(name for name in public_objects() if name[0].isupper()),
    ]:  # Bytes may be compressed.
        assert db.sql(f"from {name} t where contains(t::varchar, '{SECRET}')").empty, name
    assert db.sql("from ScoreHistory order by all").equals(others)
    assert db.scores.refresh()["Month"].max() == pd.Timestamp("2024-07-01")


def test_behind_a_view_only_the_customers_own_rows_go(db):
    db.sql("""
        create table orders as select range as id, range % 50 + 7 as buyer,
            date '2024-01-01' + range::integer // 5 as day from range(500);
        create table "The ""people"".1" as select range as id, range % 3 + 11 as store_id from range(60);
        create table stores as select range as id, 'r' as region from range(20);
        create view sales as select buyer as id, day from orders;
        create view shoppers as select p.id, region from "The ""people"".1" p join stores s on s.id = p.store_id;
        create view vip as from "The ""people"".1" where id in (12, 13);
    """)
    db.scores.setup("sales", customer="id", date="day", customers="shoppers")
    found = db.forget(pd.DataFrame({"customer_id": [12], "why": ["asked"]}))
    erased = found.query("Result == 'erased' and not Table.str.startswith('_liftdb')")[["Table", "Column", "Rows"]]
    assert sorted(erased.values.tolist()) == [
        ['The "people".1', "id", 1],
        ["orders", "buyer", 10],
    ]
    assert "vip" in set(found["Table"])


@pytest.mark.parametrize("in_place", [False, True])
def test_rows_that_cannot_be_erased_are_never_read(db, tmp_path, in_place):
    history = SHOP.history("2024-01", 3)
    id, other = "web-" + history["CustomerId"].drop_duplicates().iloc[:2]
    renamed = "select * replace ('web-' || CustomerId as CustomerId) from"
    db.load("raw", history)
    db.load("raw_people", SHOP.customers)
    db.sql(f"create view sales as {renamed} raw; create view people as {renamed} raw_people")
    sales, people = (tmp_path / f"{name}.parquet" if in_place else name for name in ("sales", "people"))
    if in_place:
        db.sql("copy sales to {{ a }}; copy people to {{ b }}", a=sales, b=people)
    db.scores.setup(sales, in_place=in_place, customers=people, **COLUMNS)
    db.forget(pd.DataFrame({"CustomerId": [id]}))
    db.scores.refresh()
    for known in (
        "select CustomerId as id from ScoreHistory",
        "select customer_id as id from _liftdb.customer_numbers",
    ):
        assert {id, other} & set(db.sql(known)["id"]) == {other}
