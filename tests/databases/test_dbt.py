import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from shops import SHOP

import liftdb

EXAMPLE = Path(__file__).parents[2] / "examples" / "dbt"


@pytest.mark.full
def test_dbt_builds_the_transactions_and_a_model_on_the_scores(tmp_path):
    project, tools, uv = shutil.copytree(EXAMPLE, tmp_path / "project"), tmp_path / "dbt", [sys.executable, "-m", "uv"]
    subprocess.run([*uv, "venv", "-q", "--python", sys.executable, tools], check=True)
    packages = ["dbt-duckdb", "dbt-core<1.12", f"duckdb=={duckdb.__version__}"]  # 1.12 downloads a parser to install.
    subprocess.run([*uv, "pip", "install", "-q", "--python", tools, *packages], check=True)
    SHOP.history("2024-01", 4).to_csv(project / "sales.csv", index=False)
    path = os.pathsep.join([str(tools / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "DO_NOT_TRACK": "1"}
    subprocess.run(["sh", "run.sh", "sales.csv"], cwd=project, env=environment, check=True)

    db = liftdb.connect(project / "shop.duckdb")
    best = db.sql("select max(LiftScore) as best from CustomerScores group by CustomerId order by CustomerId")["best"]
    assert len(best) > 1000
    assert db.sql("from marts.best_offers order by customer_id")["lift_score"].tolist() == best.tolist()
