import shutil

import pytest

import liftdb
from liftdb.demo.experiment import simulate


@pytest.fixture(scope="session")
def fit():
    """Fit a simulated campaign, with a quick learner unless the test asks for another."""

    def run(db, rows, name="mail", **options):
        roles = {"treatment": "Arm", "control": "Control", "outcome": "Outcome", "id": "CustomerId"}
        return db.uplift.fit(
            name, rows, **roles | {"learner": "s", "compare": (), "param": {"n_estimators": 5}} | options
        )

    return run


@pytest.fixture(scope="module")
def open_db(tmp_path_factory):
    """One warehouse held open for a module, which saves making and copying a file for every call."""
    db = liftdb.connect(tmp_path_factory.mktemp("open") / "open.duckdb", threads=1)
    with db.store.write("test"):
        yield db


@pytest.fixture(scope="session")
def _fitted_file(tmp_path_factory, fit):
    path = tmp_path_factory.mktemp("uplift") / "fitted.duckdb"
    db = liftdb.connect(path, threads=1)
    columns = ["CustomerId", "Arm", "Outcome", "Recency", "OpenRate", "Channel", "Visits", "Age", "Tenure"]
    with db.store.write("test"):
        db.load("campaign", simulate(24_000, seed=1).rows[columns])
        db.load("later", simulate(10_000, seed=2).rows[columns])
        fit(db, "campaign", learner="auto", compare=["s"], param={"n_estimators": 40})
        db.uplift.score("mail", "later")
    return path


@pytest.fixture(scope="module")
def fitted(_fitted_file, tmp_path_factory):
    """A warehouse, held open, whose experiment 'mail' was fitted on the table `campaign` and has scored `later`."""
    db = liftdb.connect(shutil.copy(_fitted_file, tmp_path_factory.mktemp("open")), threads=1)
    with db.store.write("test"):
        yield db


@pytest.fixture
def fitted_file(_fitted_file, tmp_path):
    """A closed copy of it, for commands."""
    return liftdb.connect(shutil.copy(_fitted_file, tmp_path), threads=1)
