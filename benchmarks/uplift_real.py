"""Held-out figures on public experiments, beside the peers trained and judged on the same rows.

Usage: python benchmarks/uplift_real.py FOLDER, where FOLDER holds the files that examples/ names
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from uplift_peers import PEERS, numbers

import liftdb

VALUE, COST = 10, 0.15  # Of a Starbucks sale and contact.


def contest(db, name, rows, control, test=None):
    """Print every model's figures. `rows` has Id, Arm, Outcome and features. With `test` rows, they are the judge."""
    db.uplift.fit(name, rows, treatment="Arm", control=control, outcome="Outcome", id="Id", compare=())
    everyone = pd.concat([rows, test], ignore_index=True)
    predicted = "UpliftHoldout" if test is None else "UpliftScores"  # The model that scores has seen the held-out rows.
    if test is not None:
        db.uplift.score(name, test)
    held_out = db.sql(f"select distinct CustomerId::int as Id from UpliftHoldout where Experiment = '{name}'").Id
    for arm, scores in db.sql(f"from {predicted} where Experiment = '{name}'").groupby("Arm"):
        pair = everyone[everyone.Arm.isin([arm, control])]
        judging = pair.Id.isin(held_out if test is None else test.Id).to_numpy()
        training = ~judging
        x = numbers(pair.drop(columns=["Id", "Arm", "Outcome"]), training)
        treated, y, ids = (pair.Arm == arm).to_numpy(int), pair.Outcome.to_numpy(float), pair.Id[judging].astype(str)
        uplift = {"auto": scores.set_index("CustomerId").Uplift[ids].to_numpy()}
        uplift |= {
            model: peer(x[training], treated[training], y[training], x[judging]) for model, peer in PEERS.items()
        }
        judged = {model: pd.DataFrame({"s": s, "t": treated[judging], "y": y[judging]}) for model, s in uplift.items()}
        db.load("judged", pd.concat(judged, names=["model"]).reset_index(level=0), replace=True)
        table = db.sql("from uplift_metrics('judged', s, t, y, grp := model)").set_index("Cohort").loc[list(uplift)]
        if test is not None:
            db.uplift.policy(name, value=VALUE, cost=COST)
            lists = {model: VALUE * s > COST for model, s in uplift.items()}
            lists["policy"] = db.sql("from ContactList").set_index("CustomerId").Contact[ids].to_numpy()
            lists["everyone"] = np.full(len(ids), True)
            print({model: profit(judged["auto"][chosen]) for model, chosen in lists.items()})
        columns = ["GainOverRandom", "Autoc", "AutocLow", "AutocHigh"]
        print(f"{name}, {arm}, {judging.sum():,} rows\n{table[columns].round(4).to_string()}\n", flush=True)


def profit(contacted):
    if contacted.empty:
        return "no contacts"
    arms = contacted.groupby("t").y.agg(["mean", "sem"]).reindex([0, 1])
    earned, margin = VALUE * (arms["mean"][1] - arms["mean"][0]) - COST, 1.96 * VALUE * np.hypot(*arms["sem"])
    return f"{len(contacted):,} contacts earn {len(contacted) * earned:.0f} ± {len(contacted) * margin:.0f}"


def main(folder: Path) -> None:
    hillstrom = pd.read_csv(folder / "hillstrom.csv.gz").rename(columns={"segment": "Arm"}).reset_index(names="Id")
    names = {"ID": "Id", "Promotion": "Arm", "purchase": "Outcome"}
    train, test = (pd.read_csv(folder / f"starbucks-{part}.csv.gz").rename(columns=names) for part in ("train", "test"))
    welfare = pd.read_csv(folder / "welfare.csv", index_col=0, dtype={"D": str}).reset_index(names="Id")
    with tempfile.TemporaryDirectory() as scratch:
        db = liftdb.connect(Path(scratch) / "real.duckdb", threads=1)
        contest(db, "Starbucks", train, "No", test)
        for outcome in ("visit", "spend"):
            rows = hillstrom.assign(Outcome=hillstrom[outcome]).drop(columns=["visit", "conversion", "spend"])
            contest(db, f"Hillstrom {outcome}", rows, "No E-Mail")
        contest(db, "welfare", welfare.rename(columns={"D": "Arm", "Y": "Outcome"}), "0")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
