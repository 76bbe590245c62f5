import duckdb
import pytest

import liftdb
from liftdb import InputError
from liftdb.store import schema


def test_a_newer_format_is_refused_untouched(db):
    db.sql("update _liftdb.settings set value = '99' where name = 'format'")
    before = db.store.path.read_bytes()
    for query in ("select 1", "create table t (n integer)"):
        with pytest.raises(InputError, match=r"format 99.*Upgrade liftdb"):
            db.sql(query)
    assert db.store.path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    (path := tmp_path / "sales.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="as a DuckDB file"):
        liftdb.connect(path).sql("create table t (n integer)")
    assert path.read_text() == "a,b\n1,2\n"


def test_a_users_own_file_becomes_a_warehouse_and_keeps_everything(new, caplog):
    db = new
    with duckdb.connect(db.store.path) as con:
        con.execute("""
            create schema mine; create table mine.t (n integer primary key); insert into mine.t values (7);
            create view v as from mine.t; create macro twice(x) as 2 * x;
            create table models as select 'T-Ford' as name; create view status as select 'mine' as s;
        """)
    for _ in range(2):
        db.sql("create or replace table new (n integer)")
    assert db.sql("select twice(n), name, s from v, models, status").values.tolist() == [[14, "T-Ford", "mine"]]
    assert "Your own Models hides" in caplog.text
    tags = db.sql("select tags['storage_version'] from duckdb_databases() where database_name = 'warehouse'")
    assert tags.iloc[0, 0].startswith("v1.0.0")
    assert len(db.sql("from Runs")) == 2


def test_migrations_run_in_order_and_once(db, monkeypatch):
    db.sql("create table t as select 1 as n")
    following = schema.current_format() + 1
    steps = {
        f"migrations/{following}": "update t set n = n + 1",
        f"migrations/{following + 1}": "update t set n = n * 10",
    }
    real_templates, real_render = schema.templates, liftdb.sql.render
    monkeypatch.setattr(schema, "templates", lambda folder: [folder] if folder in steps else real_templates(folder))
    monkeypatch.setattr("liftdb.store.session.render", lambda name, /, **p: steps.get(name) or real_render(name, **p))
    for _ in range(2):
        db.sql("create or replace table other (n integer)")
    assert db.sql("from t")["n"].tolist() == [20]


def test_public_names_have_comments_and_plain_types(db):
    db.sql("create table t (n integer)")
    columns = db.sql("""
        select table_name, column_name, data_type, c.comment, v.comment as about
        from duckdb_columns() c join duckdb_views() v on v.view_oid = c.table_oid
        where c.database_name = 'warehouse' and c.schema_name = 'main'
    """)
    assert set(columns["table_name"]) == {name for name in schema.public_objects() if name[0].isupper()}
    assert columns[columns["comment"].isna() | columns["about"].isna()].values.tolist() == []
    assert columns["column_name"].str.fullmatch("[A-Z][A-Za-z0-9]*").all()
    plain = {"VARCHAR", "BOOLEAN", "INTEGER", "BIGINT", "FLOAT", "DOUBLE", "DATE", "TIMESTAMP"}
    assert columns[~columns["data_type"].isin(plain)].values.tolist() == []
