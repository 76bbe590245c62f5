"""A treatment that lowers the outcome: a survey question asked in two wordings.

The data is a teaching extract of NORC's General Social Survey wording experiment (Green and Kern 2012).
Usage: python examples/welfare.py FOLDER, where FOLDER holds welfare.csv
"""

import sys
import tempfile
from pathlib import Path

import liftdb

with tempfile.TemporaryDirectory() as scratch:
    db = liftdb.connect(Path(scratch) / "welfare.duckdb")
    print(*db.uplift.fit("wording", Path(sys.argv[1]) / "welfare.csv", treatment="D", control=0, outcome="Y").Verdict)
    print("\nWhat the effect depends on:")
    print(db.sql("select Feature, Share from FeatureImportance order by Share desc").to_string(index=False))
    print("\nFrom those whom the wording moves least to those whom it moves most:")
    print(db.sql("select Condition, ActualUplift, Low, High from UpliftTree order by Leaf").to_string(index=False))
