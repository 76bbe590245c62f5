"""No query that liftdb presents as whom to contact returns a customer who opted out or is in the control group."""

import html
import re
from pathlib import Path

import numpy as np
import pytest
import shops

ROOT = Path(__file__).parents[1]
PRESENTERS = [
    *("README.md", "docs/*.md", "examples/*.py", "examples/*.sql", "examples/dbt/models/*.sql"),
    *("warehouse/cli/*.py", "warehouse/demo/*.py"),
]
NAMES_PEOPLE = re.compile(r"\b(from|join) (\w+\.)?(CustomerScores|UpliftScores|TableScores|ContactList|ScoreFeatures)")
STAND_INS = {
    r"\{\{ source\('liftdb', '(\w+)'\) \}\}": r"\1",
    r"\b(weekly|warehouse)\.(?=CustomerScores)": "",
    r"\{\{ code \}\}": "'3705'",
    r"\{\{ leads \}\}": "people",
}


def presented_queries():
    """Return the queries in quotes, in scripts and in blocks of SQL, with the file that has each."""
    found = {}
    for path in (path for pattern in PRESENTERS for path in ROOT.glob(pattern) if path.name != "reference.md"):
        text = path.read_text()
        for pattern, stand_in in STAND_INS.items():
            text = re.sub(pattern, stand_in, text)
        scripts = [text] if path.suffix == ".sql" else re.findall(r"```sql\n(.*?)```", text, re.S)
        statements = [part for script in scripts for part in re.sub(r"--.*", "", script).split(";")]
        queries = [
            re.sub(r"(?s)^call .*?query := \((.*)\)\)$|^create .*? as\s", r"\1", each.strip()) for each in statements
        ]
        queries += re.findall(r'"((?:select|from) [^"\n]*)"', text)
        found |= {query: path.name for query in queries if NAMES_PEOPLE.search(query)}
    return found


@pytest.fixture(scope="module")
def db(published, tmp_path_factory):
    """A list and a policy came first, and then a third of the customers opted out and a third joined the group."""
    rng, people = np.random.default_rng(0), shops.SHOP.customers
    test = people.assign(Arm=rng.choice(["mail", "none"], len(people)), Age=rng.integers(20, 70, len(people)))
    test["Bought"] = rng.random(len(test)) < 0.1 + 0.3 * (test["Arm"] == "mail")
    with shops.held(published, tmp_path_factory.mktemp("contact")) as db:
        roles = {"treatment": "Arm", "control": "none", "outcome": "Bought", "id": "CustomerId"}
        db.uplift.fit("spring", test[:1500], **roles, learner="t", compare=())
        db.uplift.score("spring", test)
        db.uplift.policy("spring", value=10, cost=0.1)
        db.list.create("june", "from CustomerScores", holdout=0.2)
        db.suppress(people[::3])
        db.control.start(0.3)
        db.scores.fit("model", test[["CustomerId", "Age", "Bought"]], outcome="Bought", id="CustomerId")
        db.scores.score("model", test, id="CustomerId")
        yield db


@pytest.fixture(scope="module")
def barred(db):
    return {*shops.SHOP.customers["CustomerId"][::3], *db.sql("from ControlGroup")["CustomerId"]}


def test_the_queries_of_the_readme_the_manual_the_examples_and_the_demo(db, barred):
    with_people = set()
    for query, file in (presented_queries() | {"from TableScores": "scores.md"}).items():
        cells = set(db.sql(query).astype(str).to_numpy().ravel())
        assert not cells & barred, f"{file}: {query}"
        if cells.intersection(shops.SHOP.customers["CustomerId"]):
            with_people.add(file)
    assert with_people >= {"README.md", "uplift.md", "postgres.sql", "best_offers.sql", "demo.py"}


def test_the_reports_queries(db, barred, tmp_path):
    db.report(tmp_path / "report.html")
    blocks = re.findall(r'<code class="query">(.*?)</code>', (tmp_path / "report.html").read_text(), re.S)
    filled = (re.sub(r'<span data-text="CategoryCode[^>]*>', "CategoryCode = '3705'", block) for block in blocks)
    queries = [html.unescape(re.sub(r'<(?:"[^"]*"|[^>"])*>', "", block)) for block in filled]
    for view in ("CustomerScores", "ContactList", "ListMembers"):
        [query] = [query for query in queries if view in query]
        people = set(db.sql(query)["CustomerId"])
        assert people and not people & barred, query


def test_a_top_is_full_a_policy_counts_its_own_contacts_and_the_history_keeps_everyone(db, barred, published):
    assert len(db.sql("select top 500 * from CustomerScores order by LiftScore desc")) == 500
    contacts = db.sql("select Contacts from PolicyComparison where Recommended").squeeze()
    assert contacts == len(db.sql("from ContactList where Contact")) == len(shops.SHOP.customers) - len(barred)
    history = db.sql("from ScoreHistory order by all")
    assert history["Rank"].equals(published.sql("from ScoreHistory order by all")["Rank"])
    assert (history["Suppressed"] | history["InControlGroup"]).equals(history["CustomerId"].isin(barred))
