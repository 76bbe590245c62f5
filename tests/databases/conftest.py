import pytest
import shops


@pytest.fixture
def db(shared, tmp_path):
    """A copy of an empty warehouse, which is quicker than making one."""
    return shops.copy(shared("blank", shops.build_blank), tmp_path, "test.duckdb")
