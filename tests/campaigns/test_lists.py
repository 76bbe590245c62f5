import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats
from shops import SHOP, month

from liftdb import InputError

TOP = "select top 1500 * from CustomerScores where CategoryCode = '3705' order by LiftScore desc"


def members(db, name):
    return db.sql("select * exclude (List, Outcome) from ListMembers where List = {{ name }} order by all", name=name)


def test_suppression_the_limit_and_the_holdout(shop, tmp_path, cli):
    everyone = shop.sql("from CustomerScores")
    banned = everyone["CustomerId"].unique()[:50]
    (tmp_path / "no.csv").write_text("\n".join(banned))  # No header.
    options = ["--suppress", tmp_path / "no.csv", "--max-per-customer", 2, "--holdout", 0.2, "-o", tmp_path / "out.csv"]
    result = cli("list", "create", shop.store.path, "it's {{ x }}", "--query", "from CustomerScores", *options)
    listed = members(shop, "it's {{ x }}")
    best = everyone[~everyone["CustomerId"].isin(banned)].sort_values("Probability").groupby("CustomerId").tail(2)
    keys = ["CustomerId", "CategoryCode"]
    assert sorted(listed[keys].values.tolist()) == sorted(best[keys].values.tolist())
    arms = listed.groupby("CustomerId")["HeldOut"]
    assert arms.nunique().max() == 1
    assert abs(arms.first().mean() - 0.2) < 4 * np.sqrt(0.16 / arms.ngroups)
    exported = pd.read_csv(tmp_path / "out.csv", dtype=str)
    assert sorted(exported[keys].values.tolist()) == sorted(listed.loc[~listed["HeldOut"], keys].values.tolist())
    chances = 1 - (1 - listed.loc[~listed["HeldOut"], "Probability"]).groupby(listed["CustomerId"]).prod()
    assert f"among the contacted: {chances.sum():,.1f}" in result.out
    assert "smallest effect" in result.out


def test_a_list_is_reproducible_frozen_and_measured(shop):
    shop.sql("delete from sales where Date >= '2024-07-01'")
    shop.list.create("a", TOP, holdout=0.3, seed=1)
    before = members(shop, "a")
    shop.list.drop("a")
    for name in "ac":
        made = shop.list.create(name, TOP, holdout=0.3, seed=1)
    assert_frame_equal(members(shop, "a"), before)
    assert made["Overlap"][0] == (members(shop, "c")["HeldOut"] & ~before["HeldOut"]).sum() > 0
    assert "of its held-out customers in the same days" in made["Note"][0]
    shop.list.create("a", TOP, holdout=0.3, seed=1)
    shop.list.drop("c")

    shop.load("sales", SHOP.purchases(month(7)), append=True)
    shop.scores.refresh("2024-08")
    assert_frame_equal(members(shop, "a"), before)
    with pytest.raises(InputError, match="frozen"):
        shop.list.create("a", TOP, holdout=0.3, seed=2)
    bought = before["CustomerId"].isin(SHOP.purchases(month(7)).query("CategoryCode == 3705")["CustomerId"])
    contacted, held = bought[~before["HeldOut"]], bought[before["HeldOut"]]
    result = shop.sql("from ListResults").squeeze()
    assert (result["ActualConversions"], result["HoldoutConversions"]) == (contacted.sum(), held.sum())
    assert result["Effect"] == pytest.approx(contacted.mean() - held.mean())
    assert result["High"] - result["Low"] == pytest.approx(
        3.92 * np.hypot(stats.sem(contacted), stats.sem(held)), rel=0.01
    )
    assert pd.isna(result["Note"])


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("select 1 as n", {}, "no column 'CustomerId'"),
        ("delete from sales", {}, "only reads"),
        ("from CustomerScores", {"suppress": pd.DataFrame({"id": ["c0000001"]})}, "'C0000001' would be listed"),
        (TOP, {"holdout": 10}, "such as 0.1"),
        (TOP, {"suppress": "people"}, "would be empty"),
        ("select 'C0000001' as CustomerId, 'x' as CategoryCode", {}, "'x' is not scored"),
    ],
)
def test_a_faulty_list_is_refused(shop, query, options, message):
    with pytest.raises(InputError, match=message):
        shop.list.create("a", query, **options)


def test_a_list_is_no_experiment_until_it_has_a_holdout_and_outcomes(shop):
    shop.sql(
        """
        delete from sales where Date > '2024-07-10';
        call create_list('whole', {{ top }});
        call create_list('split', query := {{ top }}, holdout := 0.5);
    """,
        top=TOP,
    )
    for name, message in {"whole": "no holdout", "split": "not in yet", "other": "no list 'other'"}.items():
        with pytest.raises(InputError, match=message):
            shop.uplift.fit("e", list=name)


def test_features_as_of_a_date_use_only_earlier_purchases(shop):
    shop.features("before", as_of="2024-05-15")
    shop.sql(
        "delete from sales where Date >= '2024-05-15'; call save_features('after', as_of := timestamp '2024-05-15')"
    )
    features = shop.sql("from before")
    assert_frame_equal(features, shop.sql("from after"))
    last = shop.sql("select max(Date) as Day from sales where CategoryCode = 3705 and CustomerId = 'C0000001'")["Day"][
        0
    ]
    assert (
        features.set_index("CustomerId").loc["C0000001", "DaysSincePurchase 3705"]
        == (pd.Timestamp("2024-05-15") - last).days
    )


def test_lists_that_cannot_measure_a_contact_say_so(shop):
    policy = "select 'x' || range as CustomerId, range < 30 as Contact, 1 as rowid from range(100)"
    shop.list.create("strangers", policy, holdout=0.3)
    shop.sql(
        "call create_list('late', query := (select top 99 * from CustomerScores where StateCode != {{ state }}))",
        state="O'Hio",
    )
    late, strangers = shop.list.results().to_dict("records")
    assert "already in when this list was made" in late["Note"]
    assert (strangers["Contacted"] + strangers["HeldOut"], pd.isna(strangers["Effect"])) == (30, True)
    assert "know none of these customers" in strangers["Note"]


def test_a_list_leaves_the_scripts_threads_as_they_were(shop):
    found = shop.sql("set threads = 3; call create_list('a', {{ top }}); select current_setting('threads')", top=TOP)
    assert found.iloc[0, 0] == 3
