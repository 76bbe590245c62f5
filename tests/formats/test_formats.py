"""A warehouse of each released format opens whole, and goes on working."""

import lzma
import re
from pathlib import Path

import duckdb
import pytest
from pandas.testing import assert_frame_equal

import liftdb
from liftdb.sql import ident
from liftdb.store.schema import current_format

PRIVATE = """
    select table_name, column_name, data_type from duckdb_columns()
    where schema_name = '_liftdb' and table_name != 'customers' and table_name not like 'list_file_%'
    order by table_name, column_index
"""


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.xz")), ids=lambda path: path.name)
def old(request, tmp_path):
    (path := tmp_path / "old.duckdb").write_bytes(lzma.decompress(request.param.read_bytes()))
    return liftdb.connect(path)


def test_every_format_has_a_sample():
    samples = {path.name for path in Path(__file__).parent.glob("*.xz")}
    assert samples == {f"{number}.duckdb.xz" for number in range(1, current_format() + 1)}


def test_no_migration_calls_a_live_template():
    migrations = sorted((Path(__file__).parents[2] / "sql" / "migrations").glob("*/*.sql"))
    calls = re.compile(r"{%-? *(import|from|include)\b|\blib\.")
    assert migrations and [path.name for path in migrations if calls.search(path.read_text())] == []


def test_reading_leaves_the_file_as_it_was(old, tmp_path):
    stored = old.store.path.read_bytes()
    assert len(old.sql("from CustomerScores")) and len(old.sql("from list_forecast('CustomerScores')"))
    assert old.sql("from CustomerScores where CustomerId in (select CustomerId from ControlGroup)").empty
    old.check()
    old.report(tmp_path / "report.html")
    assert old.store.path.read_bytes() == stored


def test_every_view_keeps_its_columns_and_rows_and_the_tables_match_a_new_file(old, db):
    with duckdb.connect(old.store.path, read_only=True) as con:
        names = con.execute(
            "select view_name from duckdb_views() where not internal and view_name != 'Runs'"
        ).fetchall()
        before = {name: con.sql(f"from {name} order by all").df() for (name,) in names}
    withheld = old.sql(
        "select CustomerId from ScoreHistory where Suppressed union select CustomerId from ControlGroup"
    )["CustomerId"]
    for name in before.keys() & {"CustomerScores", "UpliftScores", "TableScores"}:  # Since format 4, they lack these.
        before[name] = before[name][~before[name]["CustomerId"].isin(withheld)].reset_index(drop=True)
    for warehouse in (old, db):
        warehouse.sql("create table anything (n integer)")
    for name, rows in before.items():
        assert len(rows), name
        after = old.sql(f"select {', '.join(map(ident, rows.columns))} from {name} order by all")
        if name == "ControlResults" and "Discounts" not in rows:  # Since format 4, Cost includes them.
            after["Cost"] -= old.sql("from ControlResults order by all")["Discounts"].fillna(0)
        sentences = rows.columns.intersection(["Note", "Doubt", *["Verdict"] * (name == "UpliftVerdicts")])
        assert_frame_equal(after.drop(columns=sentences), rows.drop(columns=sentences))  # Those may be reworded.
        assert_frame_equal(after[sentences].isna(), rows[sentences].isna())
    assert_frame_equal(old.sql(PRIVATE), db.sql(PRIVATE))


def test_its_models_score_as_they_did_and_the_next_month_follows(old):
    gaps = old.sql("""
        select (select max(abs(predict_uplift('sample', r) - Uplift))
            from results r join UpliftScores using (CustomerId)),
            (select max(abs(predict_probability('scores', f) - Probability))
            from ScoreFeatures f join CustomerScores using (CustomerId, CategoryCode))
    """)
    assert gaps.values.tolist() == [pytest.approx([0, 0], abs=1e-5)]
    assert old.scores.refresh()["Month"].dt.month.tolist() == [7, 8]
    assert old.sql("from ListResults where List not in ('running', 'under way')")["Effect"].notna().all()
