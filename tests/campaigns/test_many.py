"""Each list stays true beside the others."""

import lzma
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

import liftdb
from liftdb import InputError

TOP = "select top {} * from CustomerScores where CategoryCode = '3705' order by LiftScore desc"
BUY = "insert into sales from july"


def members(db, name):
    return db.sql("from ListMembers where List = {{ name }}", name=name).set_index("CustomerId")


def contacted(db, name):
    return members(db, name).query("not HeldOut").reset_index()[["CustomerId"]]


def doubts(db):
    return db.sql("from ListResults where Doubt is not null").set_index("List")["Doubt"].to_dict()


def test_each_list_has_its_own_draw_whatever_its_seed_and_an_uneven_record_is_doubted(july, caplog):
    for name in "ab":
        july.list.create(name, TOP.format(1500), holdout=0.3, seed=5)
    a, b = members(july, "a")["HeldOut"], members(july, "b")["HeldOut"]
    assert stats.fisher_exact(pd.crosstab(a, b)).pvalue > 0.001
    assert july.sql("from ListResults order by List")["Overlap"].tolist() == [(a & ~b).sum(), (b & ~a).sum()]
    assert not doubts(july)
    made = july.list.record("c", contacted(july, "a"), sent="2024-07-02")
    assert made["Contacted"][0] == (~a).sum()
    assert "The list “c” contacted 0.0% of this list's holdout, but 100.0% of its contacted" in doubts(july)["a"]
    assert "puts the list 'a' in doubt" in caplog.text
    july.list.drop("c")
    assert not doubts(july)


def test_a_new_list_that_would_skip_one_arm_of_a_running_one_leaves_out_both(july, tmp_path, caplog):
    july.list.create("a", TOP.format(600), holdout=0.3, days=14, sent="2024-07-01", output=tmp_path / "a.csv")
    july.list.create("b", TOP.format(1000), suppress=tmp_path / "a.csv")
    assert "one arm of 'a'" in caplog.text and not doubts(july)
    assert len(members(july, "b")) == 400 and members(july, "a").index.intersection(members(july, "b").index).empty
    held = members(july, "a")["HeldOut"].sum()
    after = july.list.create("after", TOP.format(600), suppress=tmp_path / "a.csv", sent="2024-07-15", dry_run=True)
    assert after["Contacted"][0] == held
    half = july.list.create("half", TOP.format(600), suppress=contacted(july, "a")[:200], dry_run=True)
    assert half["Contacted"][0] == 400
    assert july.list.create("few", contacted(july, "a")[:3], dry_run=True)["Contacted"][0] == 3  # It may be chance.


def test_a_dropped_list_leaves_its_doubt_and_its_note_on_a_measured_one(july, cli):
    july.list.create("a", TOP.format(600), holdout=0.3)
    july.list.create("b", TOP.format(2000), holdout=0.3, suppress=contacted(july, "a")[:280])
    july.sql(BUY)
    printed = cli("list", "results", july.store.path).out
    assert "“a”, for July 2024:\n  It is in doubt" in printed and printed.count("customer spent") == 1
    before = july.sql("from ListResults where List = 'a'")
    after = july.list.drop("b")
    assert before["Overlap"][0] == after["Overlap"][0] > 100
    assert before["Note"][0] == after["Note"][0]
    assert "The list “b”, since dropped, contacted" in after["Doubt"][0]
    assert "since dropped" in july.uplift.fit("e", list="a", learner="t", compare=())["Doubt"][0]


def test_a_moved_list_no_longer_muddies_its_neighbour(july):
    for name in "ab":
        july.list.create(name, TOP.format(500), holdout=0.3, seed=1, sent="2024-07-02", days=7)
    july.list.results("b", sent="2024-07-09")
    assert july.sql("from ListResults")[["Doubt", "Overlap"]].fillna("").values.tolist() == [["", 0], ["", 0]]


def test_two_lists_that_an_older_release_drew_together_are_in_doubt(tmp_path):
    stored = (Path(__file__).parents[1] / "formats" / "2.duckdb.xz").read_bytes()
    (path := tmp_path / "old.duckdb").write_bytes(lzma.decompress(stored))
    db = liftdb.connect(path)
    assert "where 20.0% was planned" in doubts(db)["second"]
    db.list.create("sample", "from ListMembers where List = 'sample'", holdout=0.3, output=tmp_path / "again.csv")
    assert set(pd.read_csv(tmp_path / "again.csv")["CustomerId"]) == set(members(db, "sample").query("~HeldOut").index)


def test_resting_leaves_out_a_near_lists_holdout_too_and_a_repeat_keeps_its_exclusions(july, tmp_path):
    july.list.create("a", TOP.format(300), holdout=0.3, sent="2024-07-15")
    recorded = july.sql(TOP.format(400))[["CustomerId"]][300:]
    july.list.record("other tool", recorded, sent="2024-06-25", cost=0.1)
    later = {"query": TOP.format(500), "holdout": 0.2, "sent": "2024-07-05", "rest_days": 10}
    july.list.create("b", **later)
    july.list.create("c", TOP.format(400), sent="2024-07-26", rest_days=10)
    assert (len(members(july, "b")), len(members(july, "c"))) == (100, 400)
    assert members(july, "other tool")["Sent"].unique().tolist() == [pd.Timestamp("2024-06-25")]
    assert july.list.drop("a").set_index("List").loc["other tool", "Cost"] == pytest.approx(10)
    july.list.create("b", **later, output=tmp_path / "b.csv")
    assert len(pd.read_csv(tmp_path / "b.csv")) == (~members(july, "b")["HeldOut"]).sum()
    with pytest.raises(InputError, match="is no customer's, but 'C0000001' is"):
        july.list.record("respelled", pd.DataFrame({"CustomerId": ["c0000001"]}), sent="2024-06-01")


def test_a_contact_file_appears_only_with_its_list(july_file, tmp_path, monkeypatch):
    paths = {"a": str(tmp_path / "a.csv"), "b": str(tmp_path / "b.csv"), "top": TOP.format(50)}
    script = """
        call create_list('a', {{ top }}, holdout := 0.5, output := {{ a }});
        call create_list('b', {{ top }}, suppress := {{ a }}, sent := '2024-08-01', output := {{ b }});
    """
    with pytest.raises(InputError, match="stop"):
        july_file.sql(f"{script} select error('stop')", **paths)
    assert not list(tmp_path.glob("*.csv"))
    swap, at_the_swap = liftdb.store.files._swap, []
    monkeypatch.setattr(
        liftdb.store.files, "_swap", lambda *both: [at_the_swap.extend(tmp_path.glob("b.csv")), swap(*both)]
    )
    july_file.sql(script, **paths)
    assert not at_the_swap
    assert len(pd.read_csv(paths["a"])) + len(pd.read_csv(paths["b"])) == 50


def test_a_note_names_its_arm_and_a_recorded_day_to_come_is_named(july, cli, caplog):
    july.list.create("a", "from CustomerScores", holdout=0.3, arm=["x", "y"])
    july.list.record("other", july.sql("select CustomerId from ListMembers where Arm = 'x' limit 1"), sent="2024-07-02")
    assert "Note: Arm x: " in cli("list", "results", july.store.path, "a").out
    july.list.record("typo", "people", sent="2204-07-02")
    assert "2204-07-02, is still to come" in caplog.text
