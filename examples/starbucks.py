"""A promotion that loses money if everyone gets it: fit on one file, and count the profit on another.

The data is a Starbucks exercise distributed by Udacity, and may be simulated.
Usage: python examples/starbucks.py FOLDER, where FOLDER holds starbucks-train.csv.gz and starbucks-test.csv.gz
"""

import sys
import tempfile
from pathlib import Path

import liftdb

VALUE, COST = 10, 0.15
folder = Path(sys.argv[1])

with tempfile.TemporaryDirectory() as scratch:
    db = liftdb.connect(Path(scratch) / "starbucks.duckdb")
    roles = {"treatment": "Promotion", "control": "No", "outcome": "purchase", "id": "ID"}
    print(*db.uplift.fit("promotion", folder / "starbucks-train.csv.gz", **roles).Verdict)

    db.load("test", folder / "starbucks-test.csv.gz")
    db.uplift.score("promotion", "test")
    print("\nWhat each plan should earn on the test file's customers:")
    db.uplift.policy("promotion", value=VALUE, cost=COST)
    print(db.sql("select Plan, Contacts, Profit, Low, High, Recommended from PolicyComparison").to_string(index=False))

    print("\nWhat the test file's own experiment says that it earns:")
    earned = db.sql(f"""
        create temp view judged as
        select unnest(if(Contact, ['Recommended', 'Everyone'], ['Everyone'])) as Policy, test.*
        from test join ContactList on CustomerId = ID::varchar;

        select Cohort as Policy, Treated + Control as Customers, Customers * ({VALUE} * Effect - {COST}) as Profit,
            Customers * ({VALUE} * Low - {COST}) as ProfitLow, Customers * ({VALUE} * High - {COST}) as ProfitHigh
        from experiment_effect('judged', Promotion::boolean, purchase, grp := Policy)
    """)
    print(earned.to_string(index=False))

    print("\nPredicted against actual uplift there:")
    print(db.uplift.check("promotion", "test").loc[:, "Bin":].to_string(index=False))
