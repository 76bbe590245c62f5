"""The files that users ask for: who may read them, and what they may replace."""

import os
import stat
import subprocess
import sys

import pytest


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def db(db):
    before = os.umask(0o022)
    db.store.path.chmod(0o640)
    yield db
    os.umask(before)


@pytest.mark.parametrize(
    "command",
    [
        ["select 'Ann' as CustomerId", "-o", "{}"],
        ["copy (select 'Ann' as CustomerId) to '{}'"],
        ["call create_list('a', query := (select 'Ann' as CustomerId), output := '{}')"],
    ],
)
def test_a_file_keeps_its_permissions_and_its_link_and_a_new_one_takes_the_warehouses(db, cli, tmp_path, command):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    for target in (link, new := tmp_path / "new.csv"):
        assert cli("sql", db.store.path, *(word.format(target) for word in command)).code == 0
    assert link.is_symlink() and real.read_text() == new.read_text() == "CustomerId\nAnn\n"
    assert (mode(real), mode(new)) == (0o600, 0o640)


def test_the_work_folder_is_no_more_open_than_the_warehouse(db):
    with db.store.write("test"):
        assert mode(db.store.path.with_suffix(".duckdb.work")) == 0o750


def test_a_query_does_not_overwrite_what_it_reads(db, cli, tmp_path):
    (file := tmp_path / "a.csv").write_text("n\n1\n2\n")
    for query in (f"from '{file}' limit 1", f"from read_csv(['{tmp_path}/*.csv']) limit 1"):
        assert "one of this command's inputs" in cli("sql", db.store.path, query, "-o", file).err
    assert file.read_text() == "n\n1\n2\n"
    assert cli("sql", db.store.path, f"select 1, '{file}' as File", "-o", file).code == 0


def run_after(setup, *arguments):
    """It writes no bytecode, which a limit on files' size would cut short."""
    code = f"import sys; sys.dont_write_bytecode = True; {setup}; from liftdb.cli import main; main(sys.argv[1:])"
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("rows", [1, 5000], ids=["as it is zipped", "as its rows are written"])
def test_a_workbook_that_finds_no_room_ends_in_one_line(db, tmp_path, rows):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    done = run_after(limit, "sql", db.store.path, f"from range({rows})", "-o", tmp_path / "a.xlsx")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "File too large" in done.stderr and not (tmp_path / "a.xlsx").exists()


def test_a_user_needs_no_home_folder(db):
    homeless = "import os, pwd; os.environ.clear(); pwd.getpwuid = {}.__getitem__"
    done = run_after(
        f"{homeless}; import atexit; atexit.register(__import__, 'altair')", "sql", db.store.path, "select 7"
    )
    assert (done.returncode, done.stderr, done.stdout.split()[-1]) == (0, "", "7")
