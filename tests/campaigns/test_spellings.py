"""One person, however their id is spelled."""

import pandas as pd
import pytest

from liftdb import InputError

PEOPLE = ["Ann.Lee@Example.com", "ann.lee@example.com", "bo@example.com", "bo+shop@example.com", "K7", "k7", "0042"]
EVERYONE = "select CustomerId from people"


@pytest.fixture
def people(db):
    db.load("people", pd.DataFrame({"CustomerId": PEOPLE}))
    with db.store.write("note") as session:
        session.save_setting("id_columns", [["people", "CustomerId"]])
    return db


def ids(*values):
    return pd.DataFrame({"CustomerId": values})


def listed(db):
    return set(db.sql("from ListMembers")["CustomerId"])


def test_an_address_is_suppressed_and_forgotten_in_every_letter_case(people):
    people.list.create("a", EVERYONE, suppress=ids(" ANN.LEE@example.COM"))
    assert listed(people) == set(PEOPLE[2:])
    found = people.forget(ids("ANN.LEE@example.COM"))
    assert found[["Table", "Rows"]].values.tolist() == [["_liftdb.list_exclusions", 2], ["people", 2]]
    assert b"ann.lee" not in people.store.path.read_bytes().lower()


@pytest.mark.parametrize(
    "typed", ["Bo <BO@example.com>", "mailto:bo@example.com", "bo@example.com;", "42", "'0042", "42.0"]
)
def test_a_near_spelling_that_is_nobodys_stops_the_list(people, typed):
    with pytest.raises(InputError, match="would be listed"):
        people.list.create("a", EVERYONE, suppress=ids(typed))


@pytest.mark.parametrize(("typed", "other"), [("K7", "k7"), ("bo@example.com", "bo+shop@example.com")])
def test_a_near_spelling_that_may_be_another_customer_stays_and_is_named(people, caplog, typed, other):
    people.list.create("a", EVERYONE, suppress=ids(typed))
    assert listed(people) == set(PEOPLE) - {typed}
    assert f"The list has {other!r}, spelled nearly" in caplog.text
    found = people.forget(ids(typed))
    assert ["people", "CustomerId", 1, "near spelling, kept"] in found.values.tolist()
    assert f"Kept {other!r}" in caplog.text


def test_a_uuid_has_no_letter_case(db):
    db.sql(
        "create table people as select 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid as CustomerId union select uuid()"
    )
    db.list.create("a", EVERYONE, suppress=ids("A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"))
    assert len(listed(db)) == 1


def test_a_conversion_is_not_lost_to_a_dropped_zero(people):
    people.list.create("a", EVERYONE)
    with pytest.raises(InputError, match=r"'42' in .* but '0042' is a member"):
        people.list.results("a", source=ids("K7", "42").assign(Clicked="yes"), outcome="Clicked")
    assert people.list.results("a")["MeasuredBy"].tolist() == ["purchases"]


def test_a_near_spelling_that_loses_no_conversion_is_only_named(people, caplog):
    people.list.create("all", EVERYONE)
    people.list.create("a", f"{EVERYONE} where CustomerId != 'k7'")
    clicks = ids("bo@example.com", "k7", "42").assign(Clicked=["yes", "yes", "no"])
    assert people.list.results("a", source=clicks, outcome="Clicked")["ActualConversions"].tolist() == [1]
    assert "'42', 'k7' are spelled nearly" in caplog.text


def test_rows_without_an_id_are_counted(people, caplog):
    rows = ids("0042", None, " ", None).assign(Clicked=["yes", "yes", "no", None])
    people.list.create("a", EVERYONE)
    people.list.results("a", source=rows, outcome="Clicked")
    people.suppress(rows)
    assert caplog.text.count("CustomerId is blank in 2 of the rows") == 2


def test_a_query_that_respells_a_suppressed_id_is_refused(people):
    people.suppress(ids("0042"))
    with pytest.raises(InputError, match="'42', which belongs to no known customer"):
        people.list.create("a", f"select CustomerId::integer as CustomerId from ({EVERYONE}) where CustomerId = '0042'")
