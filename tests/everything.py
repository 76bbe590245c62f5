"""Fill a small warehouse so that every public view has rows."""

import pandas as pd

from liftdb.demo.experiment import simulate


def add_the_rest(db, customers=4000):
    """Add to a shop with July 2024 published what lift scores and uplift alone leave empty."""
    roles = {"treatment": "Arm", "control": "Control", "outcome": "Outcome", "id": "CustomerId"}
    db.load("results", simulate(customers).rows)
    two_offers = "from results select * replace (if(Arm <> 'Control' and hash(CustomerId) % 2 = 0, 'Gift', Arm) as Arm)"
    db.uplift.fit("offers", db.sql(two_offers), **roles, compare=())
    db.uplift.fit("sample", "results", **roles)
    db.uplift.score("sample", "results")
    db.uplift.policy("sample", value=20, cost=1)
    db.uplift.check("sample", simulate(customers, seed=1).rows, month="2024-07")
    db.scores.fit("labelled", "results", outcome="Outcome", id="CustomerId")
    db.scores.score("labelled", "results", id="CustomerId")
    db.list.create("sample", "select top 200 * from CustomerScores order by LiftScore desc", holdout=0.3)
    category = db.sql("select max(CategoryCode) from CustomerScores").iloc[0, 0]
    offer = {"Offer": "tenth off", "CategoryCode": category, "Cost": 0.1, "Value": 20, "Discount": 2, "Increase": 0.5}
    db.list.plan("plan", pd.DataFrame([offer]), budget=100, holdout=0.3, margin=0.4)
    db.list.create("under way", "from CustomerScores", holdout=0.3, sent="2024-07-25", days=60, cost=0.1)
    db.list.results("under way")
    db.control.start(0.1, on="2024-06-01")
    return db
