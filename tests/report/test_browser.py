"""The page as a reader sees it. The `visit` fixture also holds every test to a clean console."""

import re

import pytest
import shops

from liftdb.report.figure import Chart
from liftdb.report.sections import SECTIONS

pytestmark = pytest.mark.full
CHARTS = {figure.name for section in SECTIONS for figure in section.figures if isinstance(figure, Chart)}


def choose(page, **choices):
    for key, value in choices.items():
        page.select_option(f"select[name={key}]", value=value)
    page.wait_for_selector("main[aria-busy=false]")


def drawn(page):
    """Return the charts that have at least one mark with a size."""
    marks = "[...figure.querySelectorAll('.role-mark > *')].some(mark => mark.getBBox().width > 0)"
    return set(page.locator("figure").evaluate_all(f"all => all.filter(figure => {marks}).map(figure => figure.id)"))


def plotted(page, name, mark, field):
    """Return the values behind a chart's marks."""
    marks = page.locator(f"#{name} .role-mark.mark-{mark} > *")
    return marks.evaluate_all("(marks, field) => marks.map(mark => mark.__data__.datum[field])", field)


def cells(page, name):
    return [row.split("\t") for row in page.locator(f"#{name} tbody tr").all_inner_texts()]


def test_the_demo_draws_its_charts_with_the_figures_of_the_views(visit, demo):
    page = visit(demo)
    assert drawn(page) >= CHARTS - {"later_checks", "list_rates"}  # The awkward warehouse has these.

    summary = page.inner_text("#summary")
    effect = demo.sql("from ExperimentEffects").iloc[0]
    assert f"+{100 * effect.Effect:#.3g} percentage points (95% interval {100 * effect.Low:#.3g} to" in summary
    policy = demo.sql("from TargetingPolicy where Chosen").iloc[0]
    assert f"expected profit of {policy.ExpectedProfit:,.0f} (95% interval {policy.Low:,.0f} to" in summary
    checks = demo.sql("from LiftChecks where Month = (select CheckedThrough from Status) and IsDistinct")
    checks = checks[checks.MinLiftScore >= 2]
    assert (
        f"lift of {checks.PredictedLift.mean():.1f} on average, and reached {checks.ActualLift.mean():.1f}" in summary
    )
    assert f"{len(checks)} groups, {(checks.ActualLift >= checks.LiftFloor).sum()} met their floor" in summary

    deciles = demo.sql("from DecileUplift where Model = 'auto' order by Bin")
    assert plotted(page, "decile_uplift", "rect", "ActualUplift") == pytest.approx(list(deciles.ActualUplift), 1e-5)
    page.locator("#decile_uplift .role-mark.mark-rect > *").first.hover(position={"x": 3, "y": 3})
    shown = re.search(r"ActualUplift\s+([\d.]+)%", page.inner_text("#vg-tooltip-element"))
    assert float(shown[1]) == round(100 * deciles.ActualUplift[0], 2)


def test_selectors_and_clicks_choose_the_rows_shown(visit, demo):
    page = visit(demo)
    first = demo.sql("from LiftChecks order by Month, Market, CategoryCode desc").iloc[0]
    choose(page, Month=f"{first.Month:%Y-%m}", Market=first.Market, CategoryCode=first.CategoryCode)
    market = demo.sql(f"from LiftChecks where Month = '{first.Month}' and Market = '{first.Market}' and IsDistinct")
    assert sorted(plotted(page, "lift_points", "symbol", "ActualLift")) == pytest.approx(
        sorted(market.ActualLift), 1e-5
    )
    segment = market[market.CategoryCode == first.CategoryCode].sort_values("MinLiftScore")
    expected = [[row.Verdict, f"{row.ActualLift:.2f}", f"{row.Customers:,}"] for row in segment.itertuples()]
    assert [[row[1], row[4], row[7]] for row in cells(page, "promises")] == expected

    page.locator("#lift_points .role-mark.mark-symbol > *").nth(1).dispatch_event("click")
    assert page.input_value("select[name=CategoryCode]") == market.CategoryCode.min() != first.CategoryCode

    choose(page, Month=f"{demo.sql('from Status').Month[0]:%Y-%m}")
    assert drawn(page) & {"lift_curve", "lift_points", "local_lift"} == {"lift_curve"}
    assert "none are in" in page.inner_text("#lift_points")


def test_names_show_as_text_and_fit_a_phone(visit, awkward, markup):
    page = visit(awkward, width=375)
    assert {"later_checks", "profit", "tree", "features", "lift_points", "health"} <= drawn(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert f"Experiment: {markup}" in page.inner_text("#summary")
    assert "Not all of them." in page.inner_text("#summary")
    assert f"'{markup}'" in "".join(plotted(page, "tree", "rect", "Condition"))
    for category in awkward.sql("select distinct CategoryCode from ScoreHealth").CategoryCode:
        choose(page, CategoryCode=category)
        assert page.locator("select[name=CategoryCode] option:checked").text_content() == category
        assert set(plotted(page, "probability_bands", "symbol", "CategoryCode")) == {category}

    page.get_by_role("link", name=markup, exact=True).click()
    choose(page)
    assert page.input_value("select[name=CategoryCode]") == markup
    assert "broke a promise" in page.inner_text("#scores .alert")
    page.locator("#features .role-mark.mark-rect > *").first.hover()
    assert f"feature {markup}" in page.inner_text("#vg-tooltip-element")
    assert page.locator("img").count() == 0


def test_lists_show_expected_actual_and_holdout_conversions(visit, awkward, markup):
    page = visit(awkward)
    result = awkward.sql("from ListResults where List like 'list %'").iloc[0]
    rates = [result.ExpectedConversions / result.Contacted, result.ContactedRate, result.HoldoutRate]
    assert plotted(page, "list_rates", "rect", "Value") == pytest.approx(rates, 1e-5)
    counts = result[["Contacted", "ExpectedConversions", "ActualConversions", "HeldOut", "HoldoutConversions"]]
    assert cells(page, "all_lists")[0][:7] == [f"list {markup}", "2024-03", *(f"{count:,.0f}" for count in counts)]
    assert f"{result.Contacted} customers contacted, {result.ActualConversions} converted" in page.inner_text(
        "#summary"
    )

    choose(page, List="waiting")
    assert plotted(page, "list_rates", "rect", "Series") == ["Expected"]
    assert "not in yet" in page.inner_text("#lists .alert")


def test_one_job_alone_gives_only_its_section(visit, awkward, tmp_path):
    db = shops.copy(awkward, tmp_path)
    for name in db.sql("from ListResults").List:
        db.list.drop(name)
    db.scores.drop(before="2025-01")
    page = visit(db)
    assert page.locator("nav a").all_inner_texts() == ["Experiments"]
    assert "per customer (95% interval" in page.inner_text("#summary")


def test_a_first_month_says_that_it_is_too_early(visit, db):
    db.load("sales", shops.SHOP.history("2024-01", 5))
    db.scores.setup("sales", **shops.COLUMNS)
    db.scores.refresh("2024-06")
    page = visit(db)
    assert page.locator("nav a").all_inner_texts() == ["Lift scores"]
    assert drawn(page) == {"lift_curve"}
    assert "Too early to say." in page.inner_text("#summary")
    assert "out of date" in page.inner_text("#summary")
