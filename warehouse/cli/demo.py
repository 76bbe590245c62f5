"""`liftdb demo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from liftdb.api import connect
from liftdb.cli.app import app
from liftdb.cli.list_results import print_story
from liftdb.cli.output import show
from liftdb.sql import InputError

LEADS = "from CustomerScores where StateCode = 'FL' and CategoryCode = '3491' order by LiftScore desc"
SCORES = {
    "Lift scores: the best leads in Florida for category 3491": (
        f"select top 5 CustomerId, Probability, LiftScore, LiftFloor, BaseRate {LEADS}"
    ),
    "Last month's promise for them, against what happened": """
        select MinLiftScore, Customers, PredictedLift, LiftFloor, ActualLift, Verdict from LiftChecks
        where Month = (select CheckedThrough from Status) and Market = 'South' and CategoryCode = '3491'
            and MinLiftScore in (2, 5, 10) order by MinLiftScore""",
}
FORMATS = (
    dict.fromkeys(["Probability", "BaseRate"], ".1%")
    | dict.fromkeys(["LiftScore", "LiftFloor", "PredictedLift", "ActualLift"], ".2f")
    | dict.fromkeys(["Increase", "Low", "High"], "+z.0%")
    | dict.fromkeys(["Customers", "SpentLastYear", "ExpectedSpend"], ",.0f")
)
WORTH = """
    select count(*) as Customers, sum(PastSpend) as SpentLastYear, sum(ExpectedSpend) as ExpectedSpend
    from CustomerValue"""
TAUGHT = """
    select Offer, CategoryCode, Increase, Low, High, Finding from OfferEffects where Kind = 'all' order by Offer"""
QUERIES = [
    f"select top 500 * {LEADS}",
    "select * from CustomerScores where LiftScore >= 10",
    "select top 20 * from UpliftScores order by Uplift desc",
]


@app.command()
def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to write demo.duckdb.")] = Path("liftdb-demo"),
) -> None:
    """Build a warehouse from simulated data, and show it."""
    from liftdb.campaigns.wording import stories
    from liftdb.demo import build_demo

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Choose another.") from None
    db = connect(path := folder / "demo.duckdb")
    if path.exists():
        if (
            db.sql("from duckdb_views() where view_name = 'Runs'").empty
            or db.sql("from Runs where Command = 'demo'").empty
        ):
            raise InputError(f"{path} exists and was not made by `liftdb demo`. Choose another folder.")
        print(f"Showing the demo already in {path}. Delete that file to build it anew.")
    else:
        build_demo(db)
    print("\nThe shop and the e-mail experiment below are simulated.")
    print("A LiftScore is a promise: customers scored 10 or more buy at 10 times the average rate, the BaseRate.")
    print("LiftFloor is a more cautious figure, which they should reach nine times in ten.")
    for title, query in SCORES.items():
        show(db.sql(query), title, FORMATS)
    print("\nLast month, liftdb chose who got which offer. It held out some customers at random, to compare with.")
    with db.store.read() as session:
        for story in stories(session):
            print_story(story)
    print("The next plan will use what that taught. Increase is how much more often customers buy with the offer.")
    show(db.sql(TAUGHT), formats=FORMATS)
    show(db.sql(WORTH), "What the customers are expected to spend in the next twelve months", FORMATS)
    print("\nThe e-mail experiment:", *db.sql("from UpliftVerdicts")["Verdict"])
    print(*db.sql("from PolicyComparison where Recommended")["Advice"])
    print("\nThe report, with charts of all this:", db.report(folder / "report.html")["Report"][0])
    print("\nTry next:", *(f'  liftdb sql {path} "{query}"' for query in QUERIES), f"  liftdb check {path}", sep="\n")
