import pytest
import shops


@pytest.fixture(scope="session")
def before_july(published, shared):
    def build(path):
        db = shops.copy(published, path.parent, path.name)
        db.sql(
            "create table july as from sales where Date >= '2024-07-01'; delete from sales where Date >= '2024-07-01'"
        )

    return shared("before_july", build)


@pytest.fixture
def july(before_july, tmp_path_factory):
    """The shop on 1 July, held open as a script holds it. The table `july` has the month's purchases."""
    with shops.held(before_july, tmp_path_factory.mktemp("july")) as db:
        yield db


@pytest.fixture
def july_file(before_july, tmp_path):
    """The same for a test that reads the warehouse's own file, or needs a failure to be undone."""
    return shops.copy(before_july, tmp_path)


@pytest.fixture
def shop(published, tmp_path_factory):
    with shops.held(published, tmp_path_factory.mktemp("shop")) as db:
        yield db
