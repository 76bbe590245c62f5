"""The report's file, its command and its notebook charts. None of this needs a browser."""

import base64
import gzip
import html
import json
import lzma
import re
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import shops

import liftdb
from liftdb import InputError
from liftdb.demo.experiment import simulate
from liftdb.report import shown
from liftdb.sql import templates
from liftdb.store import files


def written(db, folder):
    """Return the page's HTML, and the tables packed in it."""
    text = Path(db.report(folder / "report.html").Report[0]).read_text(encoding="utf-8")
    packed = re.search(r'<script id="content"[^>]*>(.*?)</script>', text)[1]
    data = json.loads(gzip.decompress(base64.b64decode(packed)))["data"]
    return text, {query: pd.DataFrame(dict(map(unpacked, table.items()))) for query, table in data.items()}


def unpacked(item):
    name, column = item
    return name, [column["values"][code] for code in column["codes"]] if "codes" in column else column["values"]


def words(markup):
    """Return what a reader sees of some HTML, on one line."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def section(text, name):
    return words(re.search(f'<section id="{name}">(.*?)</section>', text, re.S)[1])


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
    assert not [query for query in queries if "_liftdb" in query]
    text, data = written(published, tmp_path)
    ids = set(published.sql("from CustomerScores").CustomerId)
    assert not ids & {value for table in data.values() for value in table.to_numpy().ravel()}
    assert not ids & set(section(text, "sizing").split())
    assert data["ladder"].Customers.min() >= 10


def test_the_first_list_ends_where_the_ranking_falls_to_the_average(mailed, tmp_path):
    ladder = written(mailed, tmp_path)[1]["ladder"]
    scores = mailed.sql("from CustomerScores order by LiftScore desc, CustomerId")
    for rung in ladder[ladder.IsDefault & (ladder.Market == "")].itertuples():
        chances = scores.Probability[scores.CategoryCode == rung.CategoryCode]
        assert rung.Customers == rung.Size == (chances - chances.mean()).cumsum().argmax() + 1


def test_every_rung_is_list_forecast_of_its_rows(mailed, tmp_path):
    ladder = written(mailed, tmp_path)[1]["ladder"]
    assert set(ladder.Market) == {"", *mailed.sql("from ScoreHealth").Market}
    assert {"Score 2 or more", "Best 100", "Everyone"} <= set(ladder.Rung)

    assert set(ladder.Rung[ladder.IsDefault]) == {"Above average"}

    def rows_of(rung):
        market = f"and Market = '{rung.Market}'" if rung.Market else ""
        score = f"and LiftScore >= {rung.MinScore}" if pd.notna(rung.MinScore) else ""
        limit = f"limit {rung.Size:.0f}" if pd.notna(rung.Size) else ""
        return f"""(
            select {rung.Index} as Rung, * from scores where CategoryCode = '{rung.CategoryCode}' {market} {score}
            order by LiftScore desc, CustomerId {limit}
        )"""

    expected = mailed.sql(f"""
        with scores as materialized (from CustomerScores),
        rungs as materialized ({" union all ".join(map(rows_of, ladder.itertuples()))})
        from list_forecast('rungs', grp := Rung)
    """)
    exact = ["Customers", "AtLeast", "Low", "High"]
    assert ladder[exact].to_numpy().tolist() == expected[exact].to_numpy().tolist()
    assert list(ladder.Expected) == [round(value, 1 if value < 100 else 0) for value in expected.Expected]
    assert ladder.groupby(["CategoryCode", "Market"]).Customers.is_monotonic_increasing.all()


def test_a_list_is_told_by_arm_in_conversions_and_money(mailed, tmp_path):
    told = section(written(mailed, tmp_path)[0], "lists").replace("−", "-")
    results = mailed.sql("from ListResults order by Arm")
    assert list(results.Arm) == ["coupon", "reminder"]
    for arm in results.itertuples():
        own = told.partition(f" {arm.Arm} ")[2]

        def total(*each, arm=arm):
            return [f"{round(value * arm.Contacted):,}" for value in each]

        assert f"Of the {arm.Contacted:,} customers contacted, {arm.ContactedRate:.1%} converted" in own
        assert (
            "difference of {} conversions (95% interval {} to {})".format(*total(arm.Effect, arm.Low, arm.High)) in own
        )
        assert (
            "{} in all (95% interval {} to {})".format(*total(arm.RevenueEffect, arm.RevenueLow, arm.RevenueHigh))
            in own
        )


def test_the_page_tells_a_plan_a_running_list_a_doubt_and_the_whole_programme(programme, tmp_path):
    text, data = written(programme, tmp_path)
    offers, total = programme.sql("from PlanOffers"), programme.sql("from ControlResults order by Through").iloc[-1]
    profit = programme.sql("from ListResults").Profit.max()
    assert re.search(
        f"work\\? The best estimate is a (profit|loss) of about {abs(profit):,.0f}", section(text, "lists")
    )
    assert "at a margin of 40%" in text and "Less the discounts" in text
    assert data["offers"][["CategoryCode", "Finding"]].equals(offers[["CategoryCode", "Finding"]])
    assert "no named offer in category 3705 has no clear effect" in section(text, "offers")
    assert "from ListMembers where List = 'it''s planned' and MayContact" in section(text, "lists")
    assert "is still running. After 7 of its 21 days, it is too early to call." in section(text, "summary")
    assert f"{total.TotalLow:,.0f} to {total.TotalHigh:,.0f}" in section(text, "programme").replace("−", "-")
    doubted = data["lists"].query("List == 'twin'").squeeze()
    assert doubted[["Extra", "Revenue"]].isna().all() and doubted.Finding == "in doubt"


def test_the_summary_has_a_running_list_in_doubt_and_a_plan_with_no_early_look(shop, tmp_path):
    offer = {"Offer": "tea", "CategoryCode": 3705, "Cost": 0.1, "Value": 20}
    with shop.store.write("test"):
        shop.list.create("twin", "select top 900 * from CustomerScores", holdout=0.3, sent="2024-07-25", days=21)
        shop.list.record("other", shop.sql("from ListMembers where not HeldOut"), sent="2024-07-26")
        shop.list.plan("next", pd.DataFrame([offer]), sent="2024-08-01")
    told = section(written(shop, tmp_path)[0], "summary")
    assert "“twin” (21 days from 2024-07-25) is still running. It is in doubt" in told
    assert re.search(r"“next” \(.*?\) is still running. It is too early to call. The plan is expected to make", told)


def test_the_summary_says_when_a_plan_or_an_offer_lost_money(shop, tmp_path):
    offer = {"Offer": "dear", "CategoryCode": 3705, "Cost": 50, "Value": 5, "Increase": 0.1, "MinCustomers": 300}
    shop.list.plan("p", pd.DataFrame([offer]), holdout=0.3, margin=0.1)
    profit = shop.list.results()["Profit"][0]
    told = section(written(shop, tmp_path)[0], "summary")
    assert f"It made a loss of about {-profit:,.0f}." in told and "“dear” lost money." in told


def test_the_customers_value_counts_everyone(mailed, tmp_path):
    text, data = written(mailed, tmp_path)
    values = mailed.sql("from ValueHistory qualify Period = max(Period) over () order by ExpectedSpend desc")
    total, at_risk = values.ExpectedSpend.sum(), (values.PastSpend * (1 - values.ReturnChance)).sum()
    top = values.ExpectedSpend[: -(-len(values) // 10)].sum() / total
    assert values.Suppressed.any()
    for figure in (
        f"{len(values):,} customers are expected to spend {total:,.0f}",
        f"{top:.0%} of",
        f"{at_risk:,.0f} is",
    ):
        assert figure in section(text, "summary")
    checks = mailed.sql("from ValueChecks qualify Months = max(Months) over ()")
    assert f"and they spent {checks.Actual.sum():,.0f}." in section(text, "value")
    assert list(data["value_held"].Verdict) == list(checks.sort_values("Tenth").Verdict)


def test_a_link_names_its_set_and_period_and_each_period_has_its_verdict(awkward, tmp_path):
    text, _ = written(awkward, tmp_path)
    assert 'href="#scores?scores.set=main&amp;scores.month=2024-03"' in text
    told = section(text, "scores")
    assert "February 2024 kept? Yes" in told and "March 2024 kept? No, not all" in told
    assert "April 2024 kept? It is too early" in told


def test_an_experiment_has_one_decision_from_policy_comparison(awkward, tmp_path):
    text, data = written(awkward, tmp_path)
    plans = awkward.sql("from PolicyComparison order by Recommended desc, Profit desc, Plan")
    assert set(plans.Policy) == {"No contact", "Random", "Targeted"}
    assert plans.Advice[0] in section(text, "summary") and plans.Advice[0] in section(text, "uplift")
    assert f"worth 1, and that a contact costs 1. The budget is 1,000. {plans.Basis[0]}" in section(text, "uplift")
    assert list(data["plans"].Plan) == list(plans.Plan)
    assert list(data["plans"].Profit) == pytest.approx(list(plans.Profit), 1e-5)
    with_profit = [query for query, table in data.items() if any("Profit" in column for column in table)]
    assert [query for query in with_profit if not query.startswith("list")] == ["plans"]
    who_responds = awkward.sql("from UpliftVerdicts").WhoResponds
    assert len(who_responds) == 2 and all(sentence in section(text, "uplift") for sentence in who_responds)


def test_a_targeted_plan_says_when_the_test_of_the_ranking_disagrees(awkward, tmp_path):
    db = shops.copy(awkward, tmp_path)
    assert "the two disagree" not in section(written(db, tmp_path)[0], "uplift")
    with duckdb.connect(db.store.path) as con:
        con.execute("update _liftdb.uplift_arms set targeting_p_value = 0.5")
    assert "the two disagree" in section(written(db, tmp_path)[0], "uplift")


def test_a_doubt_is_in_the_headline_and_no_profit_is_quoted(unrandomized, tmp_path):
    text, data = written(unrandomized, tmp_path)
    [doubt] = unrandomized.sql("from UpliftVerdicts where Experiment = 'hidden'").Doubt
    headline = section(text, "summary").partition("The experiment “hidden”. ")[2]
    assert headline.startswith("It is in doubt, so do not act on it yet. Its groups do not look random")
    assert "profit" not in headline
    assert doubt in section(text, "uplift")
    assert set(data["plans"].Experiment) == set(data["effects"].Experiment) == {"admitted"}


def test_a_caveat_goes_with_the_findings_and_with_each_saved_chart(unrandomized, tmp_path):
    text, _ = written(unrandomized, tmp_path)
    [caveat] = unrandomized.sql("from UpliftVerdicts where Experiment = 'admitted'").Caveat
    assert [section(text, name).count(caveat) for name in ("summary", "uplift")] == [1, 1]
    assert "It seems to have raised “bought”" in section(text, "uplift")
    charts = unrandomized.charts(experiment="admitted")
    assert {"plans", "effect", "profit"} <= set(charts)
    assert all(chart.title.subtitle[-1].startswith("Not randomized") for chart in charts.values())


def test_an_experiment_without_a_policy_says_what_it_did(db, tmp_path):
    rows = simulate(4000).rows.rename(columns={"Outcome": "renewed"})
    roles = {"treatment": "Arm", "control": "Control", "outcome": "renewed", "id": "CustomerId"}
    db.uplift.fit("spring", rows, **roles, learner="t", compare=[])
    text, _ = written(db, tmp_path)
    assert section(text, "summary").startswith("The experiment “spring”. It raised “renewed” by about ")
    assert "not worked out yet" in section(text, "uplift")


def test_a_policy_of_format_1_asks_to_be_run_again(tmp_path):
    sample = Path(__file__).parents[1] / "formats" / "1.duckdb.xz"
    (path := tmp_path / "old.duckdb").write_bytes(lzma.decompress(sample.read_bytes()))
    db = liftdb.connect(path)
    assert "Run liftdb uplift policy again." in section(written(db, tmp_path)[0], "uplift")
    db.uplift.policy("sample", value=20, cost=1)
    [advice] = db.sql("from PolicyComparison where Recommended").Advice
    assert advice in section(written(db, tmp_path)[0], "summary")


def test_an_excluded_period_is_marked_and_breaks_no_promise(awkward, tmp_path):
    db = shops.copy(awkward, tmp_path)
    assert "fell clearly short in 1 of 5 categories" in section(written(db, tmp_path)[0], "summary")
    db.scores.exclude("2024-03")
    text, data = written(db, tmp_path)
    assert "The scores for March 2024 are not judged" in section(text, "summary")
    assert "against a floor of" not in text
    for table in (data["checks"], data["health"]):
        assert set(table.Verdict[table.Month == "2024-03"]) == {"excluded"}
    assert data["segments"].Month[0] == "2024-02"


def test_the_summary_is_in_plain_words(awkward, tmp_path):
    summary = section(written(awkward, tmp_path)[0], "summary")
    assert not re.findall(r"Outcome|ContactList|learner|one-sided|p-value|Autoc|AUC|0\.0000|None|nan", summary)


def test_a_long_history_keeps_recent_detail_and_all_its_health(awkward, tmp_path, monkeypatch):
    monkeypatch.setattr(shown, "SEGMENT_PERIODS_IN_DETAIL", 15)
    text, data = written(awkward, tmp_path)
    assert "The periods to choose from start with February 2024." in text
    assert set(data["segments"]["Month"]) == {"2024-02", "2024-03", "2024-04"}
    assert min(data["local_lift"]["Month"]) == "2024-02"
    assert min(data["health"]["Month"]) == "2024-01"


def test_too_many_segments_leave_those_that_need_attention(awkward, markup, tmp_path, monkeypatch):
    monkeypatch.setattr(shown, "SEGMENT_PERIODS_IN_DETAIL", 4)
    text, data = written(awkward, tmp_path)
    assert "They cover 2 of the 5 categories" in section(text, "scores")
    assert markup in set(data["checks"].CategoryCode) and data["checks"].CategoryCode.nunique() == 2


def test_too_many_rungs_leave_out_single_markets_first(mailed, tmp_path, monkeypatch):
    whole = written(mailed, tmp_path)[1]["ladder"]
    all_markets = whole[whole.Market == ""]
    monkeypatch.setattr(shown, "RUNGS", len(all_markets))
    text, data = written(mailed, tmp_path)
    assert list(data["ladder"].AtLeast) == list(all_markets.AtLeast)
    assert "9 choices of category and market are left out" in section(text, "sizing")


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
