"""Warehouses held open, as a script holds them: opening and swapping the file would cost more than a small refresh.

A test that reads the warehouse's own file, or needs a failure to be undone, takes one that ends in `_file`.
"""

import pytest
import shops

import liftdb


@pytest.fixture(scope="session")
def blank(tmp_path_factory):
    db = liftdb.connect(tmp_path_factory.mktemp("blank") / "blank.duckdb")
    with db.store.write("test"):
        return db


@pytest.fixture
def db_file(blank, tmp_path):
    return shops.copy(blank, tmp_path)


@pytest.fixture
def db(blank, tmp_path_factory):
    with shops.held(blank, tmp_path_factory.mktemp("db")) as db:
        yield db


@pytest.fixture(scope="module")
def published(published):
    with published.store.read():
        yield published


@pytest.fixture
def shop(published, tmp_path_factory):
    with shops.held(published, tmp_path_factory.mktemp("held")) as db:
        yield db
