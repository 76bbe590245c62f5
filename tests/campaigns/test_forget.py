import contextlib

import pandas as pd
from shops import COLUMNS, SHOP

from liftdb import InputError
from liftdb.demo.experiment import simulate
from liftdb.store.schema import public_objects

SECRET = "zq~Distinctive~9931"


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
