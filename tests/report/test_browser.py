"""The page as a reader sees it. The `visit` fixture also holds every test to a clean console."""

import re
from urllib.parse import urlsplit

import pytest
import shops

from liftdb.report.figure import Chart
from liftdb.report.sections import SECTIONS

pytestmark = pytest.mark.full
CHARTS = {figure.name for section in SECTIONS for figure in section.on_page if isinstance(figure, Chart)}
PHONE, PAPER = 320, 718  # Pixels. The second is A4 with margins of a centimetre.

# The texts that are hidden, shortened, or reach beyond their card or their chart.
CUT_OFF = """() => [...document.querySelectorAll("main :is(th, td, p, dd, h3, select, svg text)")].filter(part => {
    if (!part.checkVisibility()) return part.matches("figure td") && part.closest("figure").checkVisibility();
    const own = part.getBoundingClientRect();
    const room = part.closest("svg.marks, figure, article, section").getBoundingClientRect();
    const isOutside = own.left < room.left - 1 || own.right > room.right + 1 || own.bottom > room.bottom + 1;
    return own.width > 0 && (isOutside || part.textContent.includes("…"));
}).map(part => part.textContent)"""


def settle(page):
    page.evaluate("new Promise(done => setTimeout(done, 50))")  # The browser sends its events after the action.
    page.wait_for_selector("main[aria-busy=false]")


def choose(page, section, **choices):
    for key, value in choices.items():
        page.select_option(f"#{section} select[name={key}]", value=value)
    settle(page)


def chosen(page, section):
    return dict(page.locator(f"#{section} select").evaluate_all("all => all.map(each => [each.name, each.value])"))


def unfold(page):
    for summary in page.locator(".technical > summary").all():
        summary.click()
    settle(page)


def drawn(page):
    """Return the charts that have at least one mark with a size."""
    marks = "[...figure.querySelectorAll('.role-mark > *')].some(mark => mark.getBBox().width > 0)"
    return set(page.locator("figure").evaluate_all(f"all => all.filter(figure => {marks}).map(figure => figure.id)"))


def plotted(page, name, mark, field):
    """Return the values behind a chart's marks."""
    marks = page.locator(f"#{name} .role-mark.mark-{mark} > *")
    return marks.evaluate_all("(marks, field) => marks.map(mark => mark.__data__.datum[field])", field)


def cells(page, name):
    return [row.locator("td").all_text_contents() for row in page.locator(f"#{name} tbody tr").all()]


def number(text):
    return float(text.replace(",", "").replace("−", "-"))


def test_the_demo_draws_its_charts_with_the_figures_of_the_views(visit, demo):
    page = visit(demo)
    assert not drawn(page) & {"decile_uplift", "health"}
    unfold(page)
    assert drawn(page) >= {
        name for name in CHARTS if not name.startswith(("later_", "list_", "programme_"))
    }  # Tested below.

    effect = demo.sql("from ExperimentEffects").iloc[0]
    change = f"+{100 * effect.Effect:#.3g} percentage points (95% interval {100 * effect.Low:#.3g} to"
    assert change in page.inner_text("#uplift")
    checks = demo.sql("from LiftChecks where Month = (select CheckedThrough from Status) and IsDistinct")
    checks, told = checks[checks.MinLiftScore >= 2], page.inner_text("#scores")
    assert f"on average {(checks.ActualLift / checks.PredictedLift).mean():.0%} of the promised" in told
    assert f"{len(checks)} promises, {(checks.ActualLift >= checks.LiftFloor).sum()} met their floor" in told

    deciles = demo.sql("from DecileUplift where Model = (select Model from UpliftModels where Chosen) order by Bin")
    assert plotted(page, "decile_uplift", "rect", "ActualUplift") == pytest.approx(list(deciles.ActualUplift), 1e-5)
    page.locator("#decile_uplift .role-mark.mark-rect > *").first.hover(position={"x": 3, "y": 3})
    shown = re.search(r"Actual uplift\s+([\d.]+)%", page.inner_text("#vg-tooltip-element"))
    assert float(shown[1]) == round(100 * deciles.ActualUplift[0], 2)


def assert_the_ladder_is_list_forecast(page, db):
    """Click each rung, and give the query that the page offers to `list_forecast`."""
    rungs = cells(page, "ladder")
    assert len(rungs) >= 3
    people, total = 0, 0
    for place, (_, *figures, each_added) in enumerate(rungs):
        page.locator("#ladder tbody tr").nth(place).click()
        card = page.locator("#sizing article:visible")
        card.locator("details").evaluate("fold => fold.open = true")
        [forecast] = db.sql(
            f"with leads as ({card.locator('.query').inner_text()}) from list_forecast('leads')"
        ).itertuples()
        expected = [forecast.Customers, forecast.Expected, forecast.AtLeast]
        headline = card.locator("dd").all_inner_texts()
        assert headline[:2] == figures[:2]
        cautious = forecast.High if "lapses" in card.inner_text() else forecast.AtLeast
        assert number(headline[2]) == round(cautious, 1 if cautious < 100 else 0)
        assert list(map(number, figures)) == [round(value, 1 if value < 100 else 0) for value in expected]
        if forecast.Customers > people:
            shown = number(each_added.rstrip("%")) / (100 if each_added.endswith("%") else 1)
            assert shown == pytest.approx((forecast.Expected - total) / (forecast.Customers - people), abs=0.006)
        people, total = forecast.Customers, forecast.Expected


def test_the_sizing_figures_are_those_of_sql(visit, shop):
    for name, options in {"spend": {"target": "spend"}, "lapse": {"target": "lapse"}}.items():
        shop.scores.setup("sales", customers="people", market="Market", set=name, **options, **shops.COLUMNS)
        shop.scores.refresh("2024-07", set=name)
    page = visit(shop)
    for score_set, market, unit in [("main", "", "buyers"), ("spend", "South", "spend"), ("lapse", "", "lapses")]:
        choose(page, "sizing", ScoreSet=score_set, CategoryCode="3705", Market=market)
        assert f"Expected {unit}" in page.inner_text("#ladder thead")
        assert_the_ladder_is_list_forecast(page, shop)
        query = page.inner_text("#sizing article:visible .query")
        assert f"from {score_set}.CustomerScores" in query and "CategoryCode = '3705'" in query
        assert ("Market = 'South'" in query) == bool(market)
    assert "Allow for as many as" in page.inner_text("#sizing") and "best" not in page.inner_text("#sizing").lower()

    choose(page, "sizing", ScoreSet="main", CategoryCode="3705", Rung="Best 2,000", Market="North")
    assert "There is no list “Best 2,000” here" in page.inner_text("#sizing [role=status]")
    address = page.get_attribute("#summary a[href*='sizing.set=spend']", "href")
    assert chosen(visit(shop, fragment=address), "sizing")["ScoreSet"] == "spend"


def test_an_awkward_name_survives_the_query_and_the_address(visit, awkward):
    page = visit(awkward)
    [category] = awkward.sql("select distinct CategoryCode from ScoreHealth where CategoryCode like 'it%'").CategoryCode
    choose(page, "sizing", CategoryCode=category)
    assert_the_ladder_is_list_forecast(page, awkward)
    page.reload()
    settle(page)
    assert chosen(page, "sizing")["CategoryCode"] == category


def test_a_shared_address_shows_the_same_view(visit, mailed):
    page = visit(mailed)
    at_first = chosen(page, "sizing"), chosen(page, "scores")
    choose(page, "sizing", Market="South", Rung="Best 200")
    choose(page, "scores", Month="2024-06", Market="South", CategoryCode="3705")
    shared = chosen(page, "sizing"), chosen(page, "scores"), page.inner_text("main")
    assert shared[0] != at_first[0] and shared[1] != at_first[1]

    other = visit(mailed, fragment="#" + urlsplit(page.url).fragment)
    page.reload()
    for each in (page, other):
        settle(each)
        assert (chosen(each, "sizing"), chosen(each, "scores"), each.inner_text("main")) == shared
    assert abs(other.locator("#scores").bounding_box()["y"]) < 2

    while urlsplit(page.url).fragment:
        page.go_back()
    settle(page)
    assert (chosen(page, "sizing"), chosen(page, "scores")) == at_first


def test_back_returns_to_the_summary_and_a_broken_promise_lies_on_top(visit, awkward):
    page = visit(awkward)
    for section in ("lists", "scores"):
        page.click(f"#summary a[data-section={section}]")
        assert page.evaluate("scrollY") > 900
        page.go_back()
        settle(page)
        page.wait_for_function("scrollY == 0")
    assert plotted(page, "lift_points", "symbol", "Verdict")[-1] == "broken"


def test_an_address_that_asks_for_what_is_not_there_says_so(visit, mailed):
    page = visit(mailed, fragment="#sizing?sizing.category=gone")
    assert "no category “gone” here" in page.inner_text("#sizing [role=status]")


def test_a_running_list_and_the_control_group_have_their_charts(visit, programme):
    page = visit(programme, fragment="#lists?lists.list=running")
    looks, totals = (
        programme.sql("from ListProgress order by Day"),
        programme.sql("from ControlResults order by Through"),
    )
    assert plotted(page, "list_progress", "symbol", "Effect") == pytest.approx(list(looks.Effect), 1e-5)
    assert plotted(page, "programme_revenue", "symbol", "Revenue") == pytest.approx(list(totals.TotalRevenue), 1e-5)


def test_one_lists_doubt_is_not_written_over_the_table_of_all(visit, programme):
    page = visit(programme, fragment="#lists?lists.list=twin")
    assert "In doubt" in page.text_content("#list_rates .subtitle")
    assert page.text_content("#all_lists .subtitle") == ""


def test_a_saved_chart_is_named_for_its_selection(visit, mailed):
    page = visit(mailed)
    unfold(page)
    choose(page, "scores", Month="2024-06", Market="South", CategoryCode="3491")
    page.click("#lift_curve .vega-embed summary")
    with page.expect_download() as download:
        page.click("#lift_curve >> text=Save as SVG")
    assert download.value.suggested_filename == "lift_curve_main_2024-06_South_3491.svg"


def test_selectors_and_clicks_choose_the_rows_shown(visit, demo):
    page = visit(demo)
    unfold(page)
    first = demo.sql("from LiftChecks order by Month, Market, CategoryCode desc").iloc[0]
    choose(page, "scores", Month=f"{first.Month:%Y-%m}", Market=first.Market, CategoryCode=first.CategoryCode)
    market = demo.sql(f"from LiftChecks where Month = '{first.Month}' and Market = '{first.Market}' and IsDistinct")
    points = plotted(page, "lift_points", "symbol", "ActualLift")
    assert sorted(points) == pytest.approx(sorted(market.ActualLift), 1e-5)
    segment = market[market.CategoryCode == first.CategoryCode].sort_values("MinLiftScore")
    expected = [[f"{row.ActualLift:.2f}", row.Verdict] for row in segment.itertuples()]
    assert [row[3:] for row in cells(page, "promises")] == expected

    page.locator("#lift_points .role-mark.mark-symbol > *").nth(1).dispatch_event("click")
    assert chosen(page, "scores")["CategoryCode"] == market.CategoryCode.min() != first.CategoryCode

    choose(page, "scores", Month=f"{demo.sql('from Status').Month[0]:%Y-%m}")
    assert drawn(page) & {"lift_curve", "lift_points", "local_lift"} == {"lift_curve"}
    assert "none are in" in page.inner_text("#lift_points")


def test_names_show_as_text(visit, awkward, markup):
    page = visit(awkward)
    unfold(page)
    assert {"later_checks", "tree", "features", "lift_points", "health"} <= drawn(page)
    assert f"The experiment “{markup}”" in page.inner_text("#summary")
    for category in awkward.sql("select distinct CategoryCode from ScoreHealth").CategoryCode:
        choose(page, "scores", CategoryCode=category)
        assert page.locator("#scores select[name=CategoryCode] option:checked").text_content() == category
        assert set(plotted(page, "probability_bands", "symbol", "CategoryCode")) == {category}

    page.get_by_role("link", name=markup, exact=True).click()
    settle(page)
    assert chosen(page, "scores")["CategoryCode"] == markup
    assert "broke a promise" in page.inner_text("#scores [role=status]")
    page.locator("#features .role-mark.mark-rect > *").first.hover()
    assert f"feature {markup}" in page.inner_text("#vg-tooltip-element")
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("medium", ["screen", "print"])
@pytest.mark.parametrize("warehouse", ["awkward", "programme"])
def test_nothing_is_cut_off_on_a_phone_or_on_paper(visit, warehouse, medium, long_name, request):
    page = visit(request.getfixturevalue(warehouse), width=PHONE if medium == "screen" else 1200)
    unfold(page)
    if warehouse == "awkward":
        choose(page, "sizing", CategoryCode=long_name)
        choose(page, "scores", CategoryCode=long_name)
        choose(page, "uplift", Arm=long_name)
        for chart in ("effect", "arm_gains", "lift_curve"):
            assert "".join(long_name.split()) in "".join(page.text_content(f"#{chart} svg.marks").split())
    on_screen = page.locator("td:visible").count()
    if medium == "print":  # A browser prints the charts that it has, without drawing them again.
        page.evaluate("setTimeout = () => {}; null")
        page.emulate_media(media="print")
        page.set_viewport_size({"width": PAPER, "height": 900})
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert page.locator("td:visible").count() == on_screen > 50
    assert page.evaluate(CUT_OFF) == []


def test_the_plans_stand_side_by_side_and_the_arms_share_a_chart(visit, awkward):
    page = visit(awkward)
    plans = awkward.sql("from PolicyComparison order by Recommended desc, Profit desc, Plan")
    shown = cells(page, "plan_figures")
    assert [row[0] for row in shown] == [f"{plans.Plan[0]} (recommended)", *plans.Plan[1:]]
    figures = plans[["Contacts", "Cost", "Profit"]].round().to_numpy().tolist()
    assert [list(map(number, row[1:])) for row in shown] == figures
    assert plotted(page, "plans", "symbol", "Low") == pytest.approx(list(plans.Low), 1e-5)
    assert set(plotted(page, "arm_gains", "symbol", "Arm")) == set(awkward.sql("from UpliftVerdicts").Arm)
    assert len(cells(page, "outcomes")) == len(awkward.sql("from OutcomeEffects")) == 4
    assert len(cells(page, "arm_pairs")) == len(awkward.sql("from ArmComparisons")) == 2


def test_every_figure_of_an_unrandomized_campaign_says_so(visit, unrandomized):
    page = visit(unrandomized)
    unfold(page)
    for experiment, proviso in [("admitted", "Not randomized"), ("hidden", "May mislead")]:
        choose(page, "uplift", Experiment=experiment)
        figures = page.locator("#uplift :is(svg.marks, .table):visible").all_text_contents()
        assert len(figures) > 7 and all(proviso in figure for figure in figures)
        assert drawn(page) & {"plans", "effect", "tree"} == (
            {"plans", "effect", "tree"} if experiment == "admitted" else set()
        )


def test_lists_show_each_arm_in_conversions_and_money(visit, mailed):
    page = visit(mailed)
    arms = mailed.sql("from ListResults order by Arm")
    assert plotted(page, "list_effects", "symbol", "Extra") == pytest.approx(list(arms.Effect * arms.Contacted), 1e-5)
    revenue = arms.RevenueEffect * arms.Contacted
    assert plotted(page, "list_revenue", "symbol", "Revenue") == pytest.approx(list(revenue), 1e-5)
    rows = cells(page, "all_lists")
    assert [row[0] for row in rows] == ["july: coupon", "july: reminder"]
    assert [number(row[6].split()[0]) for row in rows] == list(revenue.round())


def test_lists_show_expected_actual_and_holdout_rates(visit, awkward, markup):
    page = visit(awkward)
    result = awkward.sql("from ListResults where List like 'list %'").iloc[0]
    rates = [result.ExpectedConversions / result.Contacted, result.ContactedRate, result.HoldoutRate]
    assert plotted(page, "list_rates", "rect", "Value") == pytest.approx(rates, 1e-5)
    counts = [f"{count:,}" for count in result[["Contacted", "HeldOut"]]]
    assert cells(page, "all_lists")[0][:5] == [f"list {markup}", "2024-03", result.Finding, *counts]

    choose(page, "lists", List="waiting")
    assert plotted(page, "list_rates", "rect", "Series") == ["Expected"]
    page.locator("#list_rates .role-mark.mark-rect > *").first.hover()
    tooltip = page.inner_text("#vg-tooltip-element").split()
    assert tooltip[:2] == ["Contacted", str(awkward.sql("from ListResults where List = 'waiting'").Contacted[0])]
    assert "null" not in tooltip
    assert "not in yet" in page.inner_text("#lists article:visible")


def test_one_job_alone_gives_only_its_section(visit, awkward, tmp_path):
    db = shops.copy(awkward, tmp_path)
    for name in db.sql("from ListResults").List:
        db.list.drop(name)
    db.scores.drop(before="2025-01")
    page = visit(db)
    assert page.locator("nav a").all_inner_texts() == ["Experiments"]
    assert "per customer (95% interval" in page.inner_text("#uplift")


def test_a_first_month_says_that_it_is_too_early(visit, db):
    db.load("sales", shops.SHOP.history("2024-01", 5))
    db.scores.setup("sales", **shops.COLUMNS)
    db.scores.refresh("2024-06")
    page = visit(db)
    unfold(page)
    assert page.locator("nav a").all_inner_texts() == ["This period", "Customer value", "Score checks"]
    assert drawn(page) == {"lift_curve", "value_shares"}
    assert "too early to say." in page.inner_text("#scores")
    assert "out of date" in page.inner_text("#summary")
