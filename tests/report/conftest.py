import os
import shutil
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import shops
from scipy.special import expit

import liftdb

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def mailed(published, tmp_path_factory):
    """A shop with a do-not-contact list, and a list of two offers whose purchases are in."""
    db = shops.copy(published, tmp_path_factory.mktemp("mailed"))
    db.suppress(db.sql("select distinct CustomerId from CustomerScores where Rank % 7 = 0"))
    leads = "from CustomerScores where LiftScore >= 1.5"
    db.list.create("july", leads, holdout=0.3, arm=["coupon", "reminder"], sent="2024-07-03", days=21)
    db.list.results()
    return db


@pytest.fixture(scope="session")
def programme(published, shared):
    """A shop with a control group, a measured plan, a list in doubt, and one that is running."""

    def build(path):
        db, leads = shops.copy(published, path.parent, path.name), "from CustomerScores where CategoryCode = '3705'"
        offer = {"Offer": "tenth off", "CategoryCode": 3705, "Cost": 0.1, "Value": 20, "Discount": 2, "Increase": 0.5}
        with db.store.write("test"), mock.patch("liftdb.campaigns.control.group.new_seed", lambda: "seed"):
            db.control.start(0.2, on="2024-06-01")
            db.list.plan("it's planned", pd.DataFrame([offer]), budget=200, holdout=0.3, margin=0.4)
            db.list.create("twin", leads, holdout=0.3)
            db.list.record("one", db.sql("from ListMembers where List = 'twin' and not HeldOut"), sent="2024-07-01")
            db.list.create("running", leads, holdout=0.3, sent="2024-07-25", days=21)
            db.list.results("running")

    return shared("programme", build)


@pytest.fixture(scope="session")
def markup():
    return "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="session")
def long_name():
    return "Frozen desserts, novelties and toppings for the whole family " + "W" * 45 + "茶" * 45


@pytest.fixture(scope="session")
def awkward(tmp_path_factory, markup, long_name):
    """Every name is markup or long, and the category named `markup` turns its ranking upside down in March."""
    rng = np.random.default_rng(0)
    db = liftdb.connect(tmp_path_factory.mktemp("awkward") / "<b>shop.duckdb")
    categories = [markup, "__proto__", 'it\'s "7" \\ {{ x }} 茶 & #1?', "007", long_name]
    index = [["2024-01", "2024-02", "2024-03", "2024-04"], range(3000), categories]
    scores = pd.MultiIndex.from_product(index, names=["Month", "CustomerId", "CategoryCode"]).to_frame(index=False)
    scores["RawScore"] = rng.normal(0, 1.3, len(scores))
    sign = np.where((scores["CategoryCode"] == markup) & (scores["Month"] == "2024-03"), -1, 1)
    converted = rng.random(len(scores)) < expit(sign * scores["RawScore"] - 3)
    scores["Outcome"] = converted.astype(float).where(scores["Month"] < "2024-04")
    scores["Market"] = f"market {markup}"
    so_far = scores.assign(Outcome=scores["Outcome"].where(scores["Month"] < "2024-03"))
    db.scores.standardize(so_far[so_far["Month"] <= "2024-03"])
    leads = "select top 600 * from CustomerScores where CategoryCode = '007' order by LiftScore desc"
    db.list.create(f"list {markup}", leads, holdout=0.25)
    db.list.create("no holdout", leads.replace("007", "__proto__"))
    db.scores.standardize(scores[scores["Month"] >= "2024-03"])
    db.list.create("waiting", leads, holdout=0.25)

    rows = pd.DataFrame({f"feature {markup}": rng.choice([markup, "plain"], 4000), "Age": rng.integers(18, 80, 4000)})
    rows["Arm"] = rng.choice([f"arm {markup}", long_name, "none"], len(rows))
    moved = (rows["Arm"] != "none") & (rows[f"feature {markup}"] == markup)
    rows[f"spend {markup}"] = rng.normal(20, 3, len(rows)) + 4 * moved
    rows[long_name] = rng.random(len(rows)) < 0.2
    roles = {"treatment": "Arm", "control": "none", "outcome": f"spend {markup}", "also": [long_name]}
    db.uplift.fit(markup, rows, **roles, learner="t", compare=[])
    db.uplift.policy(markup, value=1, cost=1, budget=1000)
    db.uplift.check(markup, rows, month="2024-05")
    return db


@pytest.fixture(scope="session")
def unrandomized(tmp_path_factory):
    """Older customers were mailed more often. The fit `admitted` is told so, and `hidden` is not."""
    rng = np.random.default_rng(0)
    db = liftdb.connect(tmp_path_factory.mktemp("unrandomized") / "shop.duckdb")
    rows = pd.DataFrame({"Age": rng.integers(18, 80, 4000)})
    is_mailed = rng.random(len(rows)) < rows.Age / 100
    rows["Arm"] = np.where(is_mailed, "letter", "none")
    rows["bought"] = rng.random(len(rows)) < rows.Age / 300 + 0.2 * is_mailed
    roles = {"treatment": "Arm", "control": "none", "outcome": "bought", "learner": "t", "compare": []}
    for name, observational in [("admitted", True), ("hidden", False)]:
        db.uplift.fit(name, rows, **roles, observational=observational)
        db.uplift.policy(name, value=10, cost=0.5)
    return db


@pytest.fixture(scope="session")
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        sync_playwright = None
    if not (sync_playwright and (chromium := shutil.which("chromium"))):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("The report's browser tests need the playwright package, and chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a warehouse's report with the network off. Any message, dialog or further request fails the test."""
    context, faults = browser.new_context(offline=True), []
    context.set_default_timeout(40_000)

    def open_report(db, width=1200, fragment=""):
        db.report(path := tmp_path / "report.html")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda request: request.url.startswith((path.as_uri(), "blob:")) or faults.append(request.url)
        )
        page.goto(path.as_uri() + fragment)
        page.wait_for_selector("main[aria-busy=false]")
        return page

    yield open_report
    context.close()
    assert faults == []
