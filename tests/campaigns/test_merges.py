"""Ids and codes that change. The shop has July published, and the table `july` has that month's purchases."""

import pandas as pd
import pytest
import shops
from pandas.testing import assert_frame_equal
from shops import SHOP

from liftdb import InputError

OLD, OTHER = map(str, SHOP.codes[::-1][:2])
RENAMED = SHOP.customers[["CustomerId"]][::6].assign(MergedInto=lambda ids: ids["CustomerId"].str.lower())
CODES = pd.DataFrame({"CategoryCode": [OLD], "MergedInto": ["1"]})
IS_RENAMED = "CustomerId[2:]::integer % 6 = 0"
LOAD_JULY = "insert into sales from july"
NEW_IDS = f"update sales set CustomerId = lower(CustomerId) where {IS_RENAMED}"
NEW_CODE = f"update sales set CategoryCode = 1 where CategoryCode = {OLD}"


def pairs(*rows):
    return pd.DataFrame([row.split(">") for row in rows], columns=["CustomerId", "MergedInto"])


def mail(db, name="all", query="select CustomerId, CategoryCode from CustomerScores", **options):
    db.list.create(name, query=query, holdout=0.3, sent="2024-07-01", days=31, **options)


def test_a_renamed_shop_stops_until_it_has_its_maps_and_is_then_the_same_shop(july_file, tmp_path):
    july_file.control.start(0.1, on="2024-07-01")
    july_file.suppress(SHOP.customers[["CustomerId"]][:40])
    mail(july_file)
    july_file.sql(LOAD_JULY)
    renamed = shops.copy(july_file, tmp_path, "renamed.duckdb")
    renamed.sql(f"{NEW_IDS}; {NEW_CODE} and Date >= '2024-07-16'")
    with pytest.raises(InputError, match=r"vanished from sales.* do-not-contact list.*merge --customers"):
        renamed.scores.refresh()
    assert "merge --customers" in renamed.list.results("all")["Note"][0]
    renamed.merge(customers=RENAMED)
    with pytest.raises(InputError, match=rf"'{OLD}' stopped selling on 2024-07-16.*'1'.*merge --categories"):
        renamed.scores.refresh()
    renamed.merge(categories=CODES)

    scores = f"""
        select * replace (upper(CustomerId) as CustomerId, replace(CategoryCode, '{OLD}', '1') as CategoryCode)
        from ScoreHistory order by all
    """
    for retrain in (False, True):
        for db in (july_file, renamed):
            db.scores.refresh("2024-08", retrain=retrain)
        assert_frame_equal(july_file.sql(scores), renamed.sql(scores))
    for view in ("ListResults", "ControlResults"):
        assert_frame_equal(july_file.sql(f"from {view}"), renamed.sql(f"from {view}"))
    assert july_file.sql("from ListResults")["ActualConversions"][0] > 0 < len(july_file.sql("from ControlResults"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (f"{NEW_CODE} and Date >= '2024-07-01'", "stopped selling on 2024-07-01"),
        (NEW_CODE, "now have the code '1'"),
        ("update sales set CustomerId = '+' || CustomerId", "vanished"),
        (f"{NEW_CODE} and Date >= '2024-07-10' and CustomerId[2:]::integer % 2 = 0", None),
        (f"update sales set CategoryCode = day(Date) % 2 where CategoryCode = {OLD} and Date >= '2024-07-01'", None),
        (f"delete from sales where CategoryCode = {OTHER} and Date >= '2024-07-10'", None),
        (f"delete from sales where Date < '2024-02-10' or {IS_RENAMED}", None),
    ],
    ids=["renamed", "recoded", "gained a plus", "split off", "split", "discontinued", "aged out or deleted"],
)
def test_only_a_change_of_name_stops_the_refresh(july, change, cause):
    july.sql(f"{LOAD_JULY}; {change}")
    if cause:
        with pytest.raises(InputError, match=f"{cause}.*liftdb merge"):
            july.scores.refresh()
    else:
        assert july.scores.refresh()["Month"].max() == pd.Timestamp("2024-08-01")


def test_chains_resolve_and_bad_maps_are_refused_by_row(db):
    assert db.merge(customers=pairs("a>b", "b>c", "c>d", "a>d", "e>e", "f>"))["Added"][0] == 3
    assert set(db.sql("from _liftdb.merged_ids")["survivor"]) == {"d"}
    for rows, problem in [
        (["x>y", "d>a"], "Row 2 .* leads back"),
        (["x>y", "y>x"], "Row 2 .* leads back"),
        (["x>y", "p>q", "x>z"], "Row 3 .* row 1 merges it into 'y'"),
        (["a>z"], "Row 1 .* already merged into 'b'"),
        ([">z"], "Row 1 .* no CustomerId"),
    ]:
        with pytest.raises(InputError, match=problem):
            db.merge(customers=pairs(*rows))
    assert db.merge(customers=pairs("b>c"), undo=True).iloc[0].tolist() == ["customers", 0, 1, 2]


def test_someone_drawn_twice_leaves_the_results_until_the_merge_is_undone(july):
    july.control.start(0.2, on="2024-07-01")
    mail(july)
    july.sql(LOAD_JULY)
    results = "select Contacted + HeldOut as people, ActualConversions, Note from ListResults"
    july.list.results("all")
    before, control = july.sql(results), july.control.results().iloc[0]
    a, b, c = july.sql("select distinct CustomerId from ListMembers order by all")["CustomerId"][:3]
    held = july.sql("from ControlGroup where CustomerId in (select CustomerId from ScoreHistory)")["CustomerId"][0]
    july.merge(customers=(merges := pairs(f"{a}>{b}", f"{held}>{c}")))
    after, now = july.sql(results).iloc[0], july.sql("from ControlResults").iloc[0]
    assert after["people"] == before["people"][0] - 2 and "1 customers are on it under more" in after["Note"]
    assert (now["Customers"], now["HeldOut"]) == (control["Customers"] - 3, control["HeldOut"] - 1)
    assert july.sql(f"from CustomerScores where CustomerId = '{c}'").empty
    july.merge(customers=merges, undo=True)
    assert_frame_equal(july.sql(results), before)
    assert july.sql("from ControlResults")["TotalRevenue"][0] == pytest.approx(control["TotalRevenue"])


def test_opt_outs_rests_and_erasures_hold_under_every_id(july):
    a, b, c, d, e, f, g = july.sql("select distinct CustomerId from CustomerScores order by all")["CustomerId"][:7]
    july.suppress(pd.DataFrame({"CustomerId": [a]}))
    july.forget(pd.DataFrame({"CustomerId": [c]}))
    july.list.create("first", query=f"select '{e}' as CustomerId", holdout=0, sent="2024-07-01", days=7)
    july.merge(customers=pairs(f"{a}>{b}", f"{c}>{d}", f"{e}>{f}"))
    assert july.sql(f"from sales where CustomerId = '{d}'").empty
    query = f"select unnest({[b, f, g]}) as CustomerId"
    july.list.create("next", query=query, holdout=0, sent="2024-07-09", days=7, rest_days=30)
    assert july.sql("from ListMembers where List = 'next'")["CustomerId"].tolist() == [g]
    july.forget(pd.DataFrame({"CustomerId": [b]}))
    assert july.sql(f"from sales where CustomerId = '{a}'").empty
    assert set(july.sql("from _liftdb.merged_ids")["customer_id"]) == {e, f}
    assert len(july.sql("from _liftdb.suppressed")) == 2


def test_results_that_were_forced_past_a_guard_follow_a_merge(july):
    july.control.start(0.2, on="2024-07-01")
    mail(july)
    july.sql("insert into sales select * replace (100 * Amount as Amount) from july")
    july.sql(f"{NEW_IDS} and Date >= '2024-07-01'")
    assert july.list.results("all")["ActualConversions"].isna().all()
    listed, control = july.list.results("all", force=True), july.control.results(force=True)
    july.merge(customers=RENAMED)
    assert july.sql("from ListResults")["ActualConversions"][0] > listed["ActualConversions"][0]
    assert july.sql("from ControlResults")["TotalRevenue"][0] != control["TotalRevenue"][0]


def test_an_id_that_only_the_map_has_is_known_and_lends_its_row(july):
    old, new = july.sql("select min(CustomerId) from CustomerScores").iloc[0, 0], "pat@example.org"
    july.sql(f"update people set CustomerId = '{new}', StateCode = 'new' where CustomerId = '{old}'")
    july.merge(customers=pairs(f"{old}>{new}"))
    assert set(july.sql(f"from CustomerScores where CustomerId = '{old}'")["StateCode"]) == {"new"}
    july.sql(f"delete from people where CustomerId = '{new}'")
    july.suppress(pd.DataFrame({"CustomerId": [new]}))
    assert july.sql(f"from CustomerScores where CustomerId = '{old}'").empty


def test_a_recorded_mailing_does_not_bring_an_erased_id_back(july):
    mailed = july.sql("select distinct CustomerId from CustomerScores order by all limit 3")
    july.list.record("before", mailed, sent="2024-07-02")
    july.forget(mailed[:1])
    for name in ("before", "after"):
        july.list.record(name, mailed, sent="2024-07-02")
    assert set(july.sql("from ListMembers")["CustomerId"]) == set(mailed["CustomerId"][1:])


def test_a_category_may_be_an_expression(july):
    july.scores.setup("sales", set="pairs", date="Date", category=f"CategoryCode = {OLD}")
    july.scores.refresh(set="pairs")
    assert set(july.sql("from pairs.CustomerScores")["CategoryCode"]) == {"true", "false"}
