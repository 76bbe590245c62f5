import duckdb
import pytest

from liftdb import InputError
from liftdb.store.session import Session
from liftdb.store.sources import Source

NUMBERS = [str(number) for number in range(100)]


def require_numbers(cells):
    session = Session(duckdb.connect())
    session.con.execute("create table t as select unnest(?) as Spend", [cells])
    Source("t", "t", session.columns("t"), "t").require_numbers(session, ["spend"])


@pytest.mark.parametrize(
    "cells",
    [[*NUMBERS, "NA", "NA", "oops"], ["1,5", "2,5", "$3", "oops"], [*NUMBERS, *["oops"] * 40]],
    ids=["one cell", "few rows", "one word often"],
)
def test_a_spoiled_column_of_numbers_is_reported(cells):
    with pytest.raises(InputError, match=r"'Spend'.*'oops'"):
        require_numbers(cells)


@pytest.mark.parametrize("cells", [[*NUMBERS, "007"], ["a", "b", "1"], NUMBERS, ["1", "2", "3+"] * 9])
def test_codes_and_labels_are_not_spoiled_numbers(cells):
    assert require_numbers(cells) is None
