"""A refresh on one Spark worker, on two, and in DuckDB alone; and the driver's memory at ten times the customers."""

import os
import shutil
from pathlib import Path

import pyspark
from refresh_scale import measured, write_purchases

import liftdb
from liftdb.demo.shop import simulate_shop

os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_HOME=str(Path(pyspark.__file__).parent), SPARK_SCALA_VERSION="2.13")


def spark(folder: Path, fewest: int = 100_000) -> None:
    """Every run uses one model, trained on the smaller shop, and both rehearses last month and publishes this one."""
    trained = liftdb.connect(folder / "trained.duckdb")
    for customers, engines in {fewest: [2], 10 * fewest: [2, 1, 0]}.items():
        purchases = write_purchases(simulate_shop(customers, 10), folder, 6)
        trained.scores.setup(purchases, date="Date", category="CategoryCode", amount="Amount", in_place=True)
        if trained.sql("from ScoreModels").empty:
            trained.scores.refresh()
            trained.scores.withdraw("2023-07")
        for workers in engines:
            path = shutil.copy(trained.store.path, folder / "run.duckdb")
            options = ["--spark", f"local-cluster[{workers},1,1024]", "--store", folder / "store"] if workers else []
            seconds, python, java = measured("scores", "refresh", path, *options)
            scores = liftdb.connect(path).sql("select Scores from Status").iloc[0, 0]
            size = sum(file.stat().st_size for file in folder.glob("store/scores/**/*.parquet"))
            engine = (
                f"{workers} workers, driver's JVM {java:.2f} GB, {size / scores:.1f} bytes a score"
                if workers
                else "DuckDB"
            )
            print(f"{scores:,} scores in {seconds:.0f} s, liftdb's peak {python:.2f} GB: {engine}", flush=True)
            shutil.rmtree(folder / "store", ignore_errors=True)
