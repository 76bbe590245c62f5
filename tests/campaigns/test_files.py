"""A list's file, when it is first written and when it is written again."""

import pandas as pd
import pytest
import shops

from liftdb import InputError

LEADS = """
    select top 300 CustomerId, CategoryCode, Market as customer_id, ShopSpread from CustomerScores
    where CategoryCode = '3705' and CustomerId not in (from refused) order by LiftScore desc
"""


@pytest.fixture
def db(before_july, tmp_path):
    with shops.held(before_july, tmp_path) as db:
        db.sql("create table refused (id varchar)")
        yield db


def written(db, path):
    """Return a file that the open write has drafted."""
    return db.sql("from read_csv({{ path }}, all_varchar = true)", path=str(path))


def ids(*values):
    return pd.DataFrame({"CustomerId": values})


def test_a_list_only_loses_members_and_keeps_its_columns_and_its_results(db, tmp_path):
    def create(query=LEADS, **options):
        made = db.list.create("a", query, holdout=0.3, arm=["x", "y"], output=tmp_path / "a.csv", **options)
        return made, written(db, tmp_path / "a.csv")

    def without(*customers):
        return first[~first["CustomerId"].isin(customers)].reset_index(drop=True)

    made, first = create()
    assert list(first) == ["CustomerId", "CategoryCode", "customer_id", "Arm"]
    by_query, by_option, opted_out, late = first["CustomerId"][:4]
    db.sql("insert into refused values ({{ id }})", id=by_query)
    db.suppress(ids(opted_out))
    again, file = create(suppress=ids(by_option))
    assert again.equals(made) and file.equals(without(by_query, by_option, opted_out))
    db.sql("delete from refused")
    assert create()[1].equals(file)
    with pytest.raises(InputError, match="did not give"):
        create(LEADS.replace("300", "400"))
    with pytest.raises(InputError, match="none of those to contact"):
        create(LEADS.replace("3705", "3598"))

    db.sql("insert into sales from july; call refresh_scores(); drop table refused")
    measured, file = create(suppress=ids(late))
    assert file.equals(without(by_query, by_option, opted_out, late))
    assert measured["Contacted"].equals(made["Contacted"])
    db.control.start(0.2)
    db.list.export("a", tmp_path / "export.csv")
    file = without(by_query, by_option, opted_out, late, *db.sql("from ControlGroup")["CustomerId"])
    assert written(db, tmp_path / "export.csv").equals(file)
    assert set(db.sql("from ListMembers where MayContact")["CustomerId"]) == set(file["CustomerId"])
    db.list.drop("a")
    assert db.sql("from duckdb_tables() where table_name like 'list_file%'").empty


def test_a_plan_is_not_solved_again(db, tmp_path):
    offer = pd.DataFrame([{"Offer": "x", "CategoryCode": 3705, "Cost": 1, "Value": 90, "Increase": 0.5}])
    options = {
        "query": "from people where CustomerId not in (from refused)",
        "budget": 20,
        "output": tmp_path / "p.csv",
    }
    db.list.plan("p", offer, **options)
    first = written(db, tmp_path / "p.csv")
    db.sql("insert into refused values ({{ id }})", id=first["CustomerId"][0])
    db.list.plan("p", offer, **options)
    assert len(first) == 20 and written(db, tmp_path / "p.csv").equals(first[1:].reset_index(drop=True))


def test_a_target_that_is_an_input_or_cannot_be_replaced_stores_no_list(db, tmp_path):
    (given := tmp_path / "given.csv").write_text("CustomerId\nC0000001\n")
    (link := tmp_path / "link.csv").symlink_to(given)
    (loop := tmp_path / "loop.csv").symlink_to(loop)
    for query, options, message in [
        (LEADS, {"suppress": str(tmp_path / "g*.csv"), "output": given}, "inputs"),
        (f"from '{given}'", {"output": link}, "inputs"),
        (LEADS, {"output": loop}, "Cannot replace"),
    ]:
        with pytest.raises(InputError, match=message):
            db.list.create("a", query, **options)
    assert db.sql("from ListMembers").empty and given.read_text() == "CustomerId\nC0000001\n"
