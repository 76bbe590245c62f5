"""The demo, the examples and the manual's commands do what they say."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer
from pandas.testing import assert_frame_equal
from shops import SHOP, copy, month

import liftdb
from liftdb.cli.app import app
from liftdb.demo.experiment import simulate
from liftdb.scripts.calls import WORKFLOWS

ROOT = Path(__file__).parents[1]
MANUAL = "".join(path.read_text() for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def blocks(text):
    return re.findall(r"```sh\n(.*?)```", text, re.S)


def test_every_command_option_and_call_is_in_the_manual():
    def leaves(command, words):
        children = getattr(command, "commands", {})
        return [leaf for name, child in children.items() for leaf in leaves(child, [*words, name])] or [
            (words, command)
        ]

    missing = [name for name in WORKFLOWS if name not in MANUAL]
    for words, command in leaves(typer.main.get_command(app), []):
        missing += [] if " ".join(words) in MANUAL else [words]
        options = [option.opts for option in command.params if option.opts[0].startswith("-")]
        missing += [names for names in options if not any(name in MANUAL for name in names)]
    assert missing == []


def test_help_imports_nothing_heavy():
    code = "import sys, liftdb.cli; print({'duckdb', 'numpy', 'pandas', 'pyarrow', 'pyspark'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_query_imports_nothing_heavy(db):
    db.sql("create table t as select 1 as n")
    code = f"""
import atexit, sys, liftdb.cli
atexit.register(lambda: print({{'numpy', 'pandas', 'pyarrow'}} & set(sys.modules)))
liftdb.cli.main(['sql', {str(db.store.path)!r}, 'from t'])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["n", "─", "1", "set()"]


def test_a_month_by_the_monthly_script_equals_one_by_the_commands(db, cli, tmp_path):
    db.scores.setup(SHOP.history("2024-01", 5), date="Date", category="CategoryCode")
    db.scores.refresh()
    db.suppress(opted_out := SHOP.customers[::2])
    by_script, file = copy(db, tmp_path), tmp_path / "june's sales.csv"
    SHOP.purchases(month(6)).to_csv(file, index=False)
    assert cli("load", db.store.path, "transactions", file, "--append").code == 0
    assert cli("scores", "refresh", db.store.path).code == 0
    variables = ["--var", f"file={file}", "--var", f"leads={tmp_path / 'leads.parquet'}"]
    assert (
        cli("sql", by_script.store.path, "-f", ROOT / "examples" / "monthly.sql", *variables).code == 4
    )  # 2024 is past.
    assert_frame_equal(*(each.sql("from ScoreHistory order by all") for each in (db, by_script)), check_exact=True)
    leads = pd.read_parquet(tmp_path / "leads.parquet")
    assert len(leads) == len(db.sql("from CustomerScores where LiftScore >= 5")) > 0
    assert not leads["CustomerId"].isin(opted_out["CustomerId"]).any()


@pytest.mark.full
def test_the_demo_answers_the_four_queries(demo, cli, tmp_path):
    db = copy(demo, tmp_path, "demo.duckdb")
    assert "are simulated" in cli("demo", tmp_path).out
    florida = "select top 500 * from CustomerScores where StateCode = 'FL' and CategoryCode = '3491'"
    by_lift, by_raw = (db.sql(f"{florida} order by {score} desc") for score in ("LiftScore", "RawScore"))
    assert len(by_lift) == 500
    assert_frame_equal(by_lift[["RawScore", "LiftScore"]], by_raw[["RawScore", "LiftScore"]])
    assert len(db.sql("select top 500 * from CustomerScores where Probability between 0.7 and 0.85"))
    assert len(db.sql(f"{florida} and LiftScore >= 10"))


@pytest.mark.full
def test_the_tutorial(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    printed = shell("\n".join(blocks((ROOT / "docs" / "tutorial.md").read_text())), tmp_path)
    profits = [float(each.replace(",", "")) for each in re.findall(r"truly added a profit of (\S+)\.", printed)]
    assert len(profits) == 4 and min(profits[2:]) > 2 * profits[0]
    assert (tmp_path / "loop.html").exists()


@pytest.mark.full
def test_the_readmes_commands_on_your_own_data(tmp_path):
    SHOP.history("2025-01", 6).to_csv(tmp_path / "sales.csv", index=False)
    simulate(5000).rows.to_csv(tmp_path / "results.csv", index=False)
    simulate(500, seed=1).rows.to_csv(tmp_path / "customers.csv", index=False)
    commands = blocks((ROOT / "README.md").read_text().split("## On your own data")[1])[0]
    shell(commands.replace("check shop.duckdb", "check shop.duckdb --as-of 2025-07-02"), tmp_path)
    assert (tmp_path / "shop.html").exists()


@pytest.mark.full
@pytest.mark.parametrize("name", ["hillstrom", "starbucks", "welfare"])
def test_the_uplift_examples(name, data, tmp_path):
    assert "95% interval" in shell(f"python '{ROOT}/examples/{name}.py' '{data}'", tmp_path)


@pytest.mark.full
def test_complete_journey_in_all_its_categories(tmp_path):
    shell(f"python '{ROOT}/examples/complete_journey.py'", tmp_path)
    db = liftdb.connect(tmp_path / "journey.duckdb")
    top = """
        select CategoryCode, CustomerId from CustomerScores
        qualify row_number() over (partition by CategoryCode order by {} desc, CustomerId) <= 100 order by all
    """
    assert_frame_equal(db.sql(top.format("LiftScore")), db.sql(top.format("RawScore")))
    checks = db.sql("from LiftChecks where MinLiftScore >= 2 and IsDistinct and ActualLift is not null")
    assert (checks["Month"].nunique(), db.sql("from CustomerScores")["CategoryCode"].nunique() > 290) == (3, True)
    assert (checks["ActualLift"] >= checks["LiftFloor"]).mean() > 0.88
