"""The report's file, its command and its notebook charts. None of this needs a browser."""

import base64
import gzip
import html
import json
import re
from pathlib import Path

import duckdb
import pytest
import shops

import liftdb
from liftdb import InputError
from liftdb.report import page
from liftdb.sql import templates
from liftdb.store import files


def written(db, folder):
    """Return the page's text, and the columns of data packed in it."""
    text = Path(db.report(folder / "report.html").Report[0]).read_text(encoding="utf-8")
    packed = re.search(r'<script id="content"[^>]*>(.*?)</script>', text)[1]
    return text, json.loads(gzip.decompress(base64.b64decode(packed)))["data"]


def test_the_command_writes_beside_the_warehouse_and_leaves_it_alone(cli, shop):
    path = shop.store.path
    before = path.read_bytes()
    with files.writer_lock(path, "another command", 0):
        result = cli("report", path, "--wait", 0)
    assert (result.code, result.out) == (0, f"Wrote {path.with_suffix('.html')}\n")
    assert "Lift scores for July 2024" in path.with_suffix(".html").read_text(encoding="utf-8")
    assert path.read_bytes() == before


def test_a_script_can_write_the_report(shop, tmp_path):
    before = shop.store.path.read_bytes()
    result = shop.sql(f"call write_report(path := '{tmp_path / 'june.html'}')")
    assert result.Bytes[0] == (tmp_path / "june.html").stat().st_size
    assert shop.store.path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("copy.duckdb", "the warehouse itself"),
        ("link.html", "the warehouse itself"),
        ("report.pdf", "ends in .html"),
        ("missing/report.html", "does not exist"),
    ],
)
def test_a_bad_target_is_refused(shop, tmp_path, name, message):
    (tmp_path / "link.html").symlink_to(shop.store.path)
    with pytest.raises(InputError, match=message):
        shop.report(tmp_path / name)


def test_a_warehouse_without_results_has_nothing_to_report(db, tmp_path):
    db.sql("create table sales as select 1 as n")
    duckdb.connect(tmp_path / "plain.duckdb").close()
    for empty in (db, liftdb.connect(tmp_path / "plain.duckdb")):
        with pytest.raises(InputError, match="nothing to report"):
            empty.report()


def test_the_summary_names_the_broken_promise_as_text(awkward, markup, tmp_path):
    text, _ = written(awkward, tmp_path)
    assert markup not in text
    assert f"{html.escape(markup)}</a>" in text
    assert text.count("against a floor of") == len(awkward.sql("from ScoreHealth where Verdict = 'broken'")) == 1


def test_the_page_reads_public_views_and_holds_no_customers(published, tmp_path):
    queries = [(Path(liftdb.sql.__file__).parent / f"{name}.sql").read_text() for name in templates("report")]
    assert queries
    assert not [query for query in queries if "_liftdb" in query or "CustomerId" in query]
    _, data = written(published, tmp_path)
    assert max(len(values) for table in data.values() for values in table.values()) < len(shops.SHOP.customers)


def test_a_long_history_keeps_recent_detail_and_all_its_health(awkward, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "DETAILED_SEGMENTS", 12)
    text, data = written(awkward, tmp_path)
    assert "months before 2024-02 show only their health" in text
    assert set(data["segments"]["Month"]) == {"2024-02", "2024-03", "2024-04"}
    assert min(data["local_lift"]["Month"]) == "2024-02"
    assert min(data["health"]["Month"]) == "2024-01"


def test_notebook_charts_hold_the_chosen_rows_and_save_as_images(awkward, markup, tmp_path):
    charts = awkward.charts(month="2024-02", category="007")
    view = awkward.sql("from LocalLift where Month = '2024-02-01' and CategoryCode = '007' order by PercentileLow")
    assert [row["LocalLift"] for row in charts["local_lift"].to_dict()["datasets"].popitem()[1]] == list(view.LocalLift)
    for name, chart in charts.items():
        chart.save(tmp_path / f"{name}.svg")
        assert "role-mark" in (tmp_path / f"{name}.svg").read_text(encoding="utf-8")
    assert html.escape(markup) in (tmp_path / "effect.svg").read_text(encoding="utf-8")
    charts["lift_curve"].save(tmp_path / "curve.png")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_an_unknown_choice_lists_what_there_is(published):
    with pytest.raises(InputError, match=r"no month '2024-01'\. Found: '2024-06', '2024-07'"):
        published.charts(month="2024-01")
    with pytest.raises(InputError, match=r"no experiment 'email'\. Found: none"):
        published.charts(experiment="email")
