"""Two e-mails against none: who should get which?

The data is from Kevin Hillstrom's MineThatData e-mail challenge (2008).
Usage: python examples/hillstrom.py FOLDER, where FOLDER holds hillstrom.csv.gz
"""

import sys
import tempfile
from pathlib import Path

import liftdb

OUTCOMES = {"visit", "conversion", "spend"}

with tempfile.TemporaryDirectory() as scratch:
    db = liftdb.connect(Path(scratch) / "hillstrom.duckdb")
    db.load("campaign", Path(sys.argv[1]) / "hillstrom.csv.gz")
    for outcome in ("visit", "spend"):
        others = sorted(OUTCOMES - {outcome})  # Each outcome gives the others away.
        roles = {"treatment": "segment", "control": "No E-Mail", "outcome": outcome}
        print(*db.uplift.fit(outcome, "campaign", **roles, exclude=others).Verdict, sep="\n")

    print("\nWhose visits does the women's e-mail raise?")
    leaves = "select Condition, ActualUplift, Low, High from UpliftTree where Experiment = 'visit' and Arm like 'W%'"
    print(db.sql(leaves + " order by Leaf").to_string(index=False))

    print("\nIf a visit is worth 2 and an e-mail costs 0.12:")
    db.uplift.score("visit", "campaign")
    print(db.uplift.policy("visit", value=2, cost=0.12).to_string(index=False))
    print(db.sql("select Arm, count(*) as Customers from ContactList group by Arm order by Arm").to_string(index=False))
