import duckdb
import pytest
import shops

from liftdb import loader


@pytest.fixture
def db(shared, tmp_path):
    """A copy of an empty warehouse, which is quicker than making one."""
    return shops.copy(shared("blank", shops.build_blank), tmp_path, "test.duckdb")


@pytest.fixture
def read(tmp_path):
    """Read text, bytes or anything that the loader takes, and return the table."""
    con = duckdb.connect(config={"temp_directory": str(tmp_path / "spill")})

    def run(data, name="file.csv", **options):
        if isinstance(data, str | bytes):
            (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
            data = tmp_path / name
        loader.read(con, data, "t", loader.Options(**options))
        return con.table("t")

    return run
