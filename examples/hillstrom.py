"""Two e-mails against none: who should get which?

The data is from Kevin Hillstrom's MineThatData e-mail challenge (2008).
Usage: python examples/hillstrom.py FOLDER, where FOLDER holds hillstrom.csv.gz
"""

import sys
import tempfile
from pathlib import Path

import liftdb

ROLES = {"treatment": "segment", "control": "No E-Mail"}

with tempfile.TemporaryDirectory() as scratch:
    db = liftdb.connect(Path(scratch) / "hillstrom.duckdb")
    db.load("campaign", Path(sys.argv[1]) / "hillstrom.csv.gz")

    verdicts = db.uplift.fit("visit", "campaign", **ROLES, outcome="visit", also=["conversion", "spend"])
    print(*verdicts.Verdict, *verdicts.WhoResponds.dropna(), sep="\n")
    print(db.sql("select Outcome, Arm, Effect, Low, High from OutcomeEffects order by all").to_string(index=False))

    print("\nIf 40% of spend is margin and an e-mail costs 0.10:")
    db.uplift.fit("spend", "campaign", **ROLES, outcome="spend", exclude=["visit", "conversion"])
    db.uplift.score("spend", "campaign")
    db.uplift.policy("spend", value=0.4, cost=0.1)
    plans = db.sql("from PolicyComparison order by Recommended desc, Profit desc")
    print(plans[["Plan", "Contacts", "Profit", "Low", "High"]].to_string(index=False), plans.Advice[0], sep="\n")
