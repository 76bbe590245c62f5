"""Fill a small warehouse so that every public view has rows."""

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
    return db
