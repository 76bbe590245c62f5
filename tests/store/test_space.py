"""The room that rows take in the file."""

import pytest

from liftdb import InputError

FILL = "insert into numbers select hash(range) from range(500_000)"
CLEAR = "create or replace table numbers (n ubigint)"


def test_new_rows_take_the_place_of_dropped_ones(db):
    db.sql(f"{CLEAR}; {FILL}")
    before = db.store.path.stat().st_size
    with db.store.write("replace") as session:
        session.con.execute(CLEAR)
        session.free_dropped_blocks()
        session.con.execute(FILL)
    assert db.store.path.stat().st_size < 1.3 * before


def test_a_stopped_transaction_gets_its_dropped_rows_back(db):
    db.sql(f"{CLEAR}; {FILL}")
    with db.store.write("replace") as session, pytest.raises(InputError, match="Stop"), session.transaction():
        session.con.execute(CLEAR)
        session.free_dropped_blocks()
        raise InputError("Stop.")
    assert db.sql("select count(*) from numbers").iloc[0, 0] == 500_000
