"""A workflow is declared once."""

import duckdb
import pytest

from liftdb import InputError
from liftdb.sql import InternalError
from liftdb.workflow import WORKFLOWS


def test_every_argument_is_documented():
    arguments = [(name, argument) for name, flow in WORKFLOWS.items() for argument in flow.arguments.values()]
    assert [f"{name}: {argument.name}" for name, argument in arguments if not argument.about] == []


def test_the_command_and_the_call_give_the_same_row_in_runs(shop, cli):
    assert cli("scores", "exclude", shop.store.path, "2024-02").code == 0
    shop.sql("call exclude_month('2024-02', undo := 'true')")
    runs = shop.sql("select Command, Subject from Runs where Command like '%exclude'")
    assert runs.values.tolist() == 2 * [["scores exclude", "2024-02"]]


def test_a_wrong_statement_of_ours_is_not_the_users_mistake_but_their_broken_view_is(db):
    with pytest.raises(InternalError, match="fault in liftdb") as raised, db.store.write("test") as session:
        session.con.execute("select no_such_column")
    assert isinstance(raised.value.__cause__, duckdb.BinderException)
    db.sql("create table t (n integer); create view sales as from t; drop table t")
    with pytest.raises(InputError, match="sales cannot be read"):
        db.scores.setup("sales", date="Date")
