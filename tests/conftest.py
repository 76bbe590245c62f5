import os
from pathlib import Path
from types import SimpleNamespace

import duckdb
import filelock
import pytest
import shops

import liftdb
from liftdb.cli import main

# Tests run in parallel, and OpenMP threads that spin while they wait would starve each other.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")


@pytest.fixture
def new(tmp_path):
    """A warehouse that does not exist yet."""
    return liftdb.connect(tmp_path / "test.duckdb")


@pytest.fixture
def db(shared, tmp_path):
    """An empty warehouse. Copying one is quicker than making its views."""

    def build(path):
        liftdb.connect(path).sql("delete from _liftdb.runs")
        with duckdb.connect(path) as con:
            con.execute("delete from _liftdb.runs")

    return shops.copy(shared("empty", build), tmp_path, "test.duckdb")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets. Tests that need it skip when it is absent."""
    folder = Path(os.environ.get("LIFTDB_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("Set LIFTDB_DATA to the folder of public data sets.")
    return folder


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and return its exit code and what it printed."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Return the warehouse of a name, which `build(path)` makes once for all of a run's processes."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder

    def get(name, build):
        path, is_whole = folder / f"{name}.duckdb", folder / f"{name}.whole"
        with filelock.FileLock(folder / f"{name}.building"):
            if not is_whole.exists():
                path.unlink(missing_ok=True)
                build(path)
                is_whole.touch()
        return liftdb.connect(path)

    return get


@pytest.fixture(scope="session")
def published(shared):
    """A simulated shop with two months of scores. Do not change it: `shop` is a copy to change."""
    return shared("shop", shops.build)


@pytest.fixture(scope="session")
def demo(shared):
    """What `liftdb demo` builds. Do not change it."""

    def build(path):
        with pytest.raises(SystemExit) as stop:
            main(["demo", str(path.parent)])
        assert stop.value.code == 0

    return shared("demo", build)


@pytest.fixture
def shop_file(published, tmp_path):
    return shops.copy(published, tmp_path)


@pytest.fixture
def shop(shop_file):
    return shop_file
