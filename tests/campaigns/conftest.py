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
def july(before_july, tmp_path):
    """The shop on 1 July. The table `july` has the month's purchases."""
    return shops.copy(before_july, tmp_path)
