"""Other DuckDB releases and real clients, none of which has liftdb, read a renamed copy of a warehouse."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import shops
from everything import add_the_rest

from liftdb.store.schema import public_objects

pytestmark = pytest.mark.full
MACROS = [
    "experiment_effect('results', Arm = 'Email', Outcome, grp := Channel)",
    "decile_uplift('results', Recency, Arm = 'Email', Outcome, bins := 5)",
    "cumulative_gain('results', Recency, Arm = 'Email', Outcome)",
    "uplift_metrics('results', Recency, Arm = 'Email', Outcome)",
    "cumulative_lift('results', Recency, Outcome)",
    "list_forecast('ScoreHistory', grp := Month, outcome := Outcome)",
    "(select sample_size(0.1, 0.02, holdout := 0.1)::double as Customers)",
]
PYTHON = """
import duckdb, json, sys
path, queries = json.load(sys.stdin)
con = duckdb.connect(path, read_only=True) if sys.argv[1] == "direct" else duckdb.connect()
if sys.argv[1] == "alias":
    con.execute(f"attach '{path}' as other (read_only); use other")
print(json.dumps([con.execute(query).fetchall()[0] for query in queries]))
"""
NODE = """
import { DuckDBInstance } from "@duckdb/node-api";
import { readFileSync } from "node:fs";
const [path, queries] = JSON.parse(readFileSync(0));
const con = await (await DuckDBInstance.create(path, { access_mode: "READ_ONLY" })).connect();
const rows = [];
for (const query of queries) rows.push((await con.runAndReadAll(query)).getRows()[0]);
console.log(JSON.stringify(rows));
"""


@pytest.fixture(scope="module")
def filled(published, tmp_path_factory):
    """The file, and for each view and macro a query that reads every column, with its answer."""
    folder = tmp_path_factory.mktemp("clients")
    db = add_the_rest(shops.copy(published, folder))
    db.suppress(db.sql("select top 9 CustomerId from ListMembers order by all"))
    assert {macro.removeprefix("(select ").split("(")[0] for macro in MACROS} == {
        name for name in public_objects() if name[0].islower()
    }
    queries = []
    for relation in [*MACROS, *(name for name in public_objects() if name[0].isupper())]:
        columns = db.sql(f"describe from {relation}")[["column_name", "column_type"]].values
        parts = [f'coalesce(sum("{c}"), 0)' if kind == "DOUBLE" else f'count(distinct "{c}")' for c, kind in columns]
        queries.append(f"select {', '.join(f'{part}::double' for part in ['count(*)', *parts])} from {relation}")
    answers = [db.sql(query).iloc[0].tolist() for query in queries]
    assert all(answer[0] for answer in answers)
    return db.store.path.rename(folder / "renamed copy.db"), queries, [pytest.approx(a, rel=1e-6) for a in answers]


def ask(command, filled, **options):
    done = subprocess.run(
        command, input=json.dumps([str(filled[0]), filled[1]]), text=True, capture_output=True, **options
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("release", ["==1.1.3", "==1.4.*", "==1.5.*", ">=2"])
def test_duckdb_releases(filled, release, tmp_path):
    install = [sys.executable, "-m", "uv", "pip", "install", "-q", "--python", sys.executable, "--target", tmp_path]
    subprocess.run([*install, f"duckdb{release}"], check=True)
    for way in ("direct", "alias"):  # -S leaves out this environment's packages.
        assert ask([sys.executable, "-S", "-c", PYTHON, way], filled, cwd=tmp_path) == filled[2]


def test_duckdbs_own_command_line(filled):
    command = [Path(sys.executable).with_name("duckdb"), "-readonly", "-csv", "-noheader", filled[0]]
    printed = subprocess.run(command, input=";\n".join(filled[1]), text=True, capture_output=True, check=True).stdout
    assert [list(map(float, line.split(","))) for line in printed.splitlines()] == filled[2]


def test_node(filled, tmp_path):
    (tmp_path / "package.json").write_text("{}")
    subprocess.run([shutil.which("npm"), "install", "--silent", "@duckdb/node-api"], cwd=tmp_path, check=True)
    assert ask(["node", "--input-type=module", "-e", NODE], filled, cwd=tmp_path) == filled[2]


def test_sqlalchemy_as_superset_uses_it(filled):
    import sqlalchemy

    engine = sqlalchemy.create_engine(f"duckdb:///{filled[0]}?access_mode=read_only", poolclass=sqlalchemy.NullPool)
    assert "CustomerScores" in sqlalchemy.inspect(engine).get_view_names()
    with engine.connect() as con:
        assert [list(con.exec_driver_sql(query).one()) for query in filled[1]] == filled[2]


def test_the_documented_engine_reaches_the_new_month_while_another_connection_stays_open(shop):
    manual = (Path(__file__).parents[2] / "docs" / "sharing.md").read_text()
    exec(
        re.search(r"```python\n(.*?)```", manual, re.S)[1].replace("/data/shop.duckdb", str(shop.store.path)),
        found := {},
    )
    with found["engine"].connect() as early:
        assert early.exec_driver_sql("select month(Month) from Status").scalar() == 7
        shop.scores.refresh()
        with found["engine"].connect() as late:
            assert late.exec_driver_sql("select month(Month) from Status").scalar() == 8
