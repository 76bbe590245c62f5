import shutil

import pytest

import liftdb
from liftdb.demo.experiment import simulate


@pytest.fixture(scope="session")
def fit():
    """Fit a simulated campaign, with a quick learner unless the test asks for another."""

    def run(db, rows, name="mail", **options):
        roles = {"treatment": "Arm", "control": "Control", "outcome": "Outcome", "id": "CustomerId"}
        return db.uplift.fit(name, rows, **roles | {"learner": "s", "compare": ()} | options)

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
    fit(db, simulate(24_000, seed=1).rows, learner="auto", compare=["s"])
    db.uplift.score("mail", simulate(10_000, seed=2).rows)
    return path


@pytest.fixture
def fitted(_fitted_file, tmp_path):
    """A copy of a warehouse whose experiment 'mail' was fitted on seed 1's customers and has scored seed 2's."""
    return liftdb.connect(shutil.copy(_fitted_file, tmp_path / "fitted.duckdb"), threads=1)
