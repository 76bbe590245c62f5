import contextlib
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pyarrow as pa
import pytest

import liftdb
from liftdb import InputError


@pytest.fixture
def db(db):
    db.sql("create table t as select 1 as n")
    return db


@contextlib.contextmanager
def program(code, path):
    """Run code in another process until it has printed a line, and kill it afterwards."""
    process = subprocess.Popen(
        [sys.executable, "-c", f"import duckdb, liftdb, sys\npath = sys.argv[1]\n{code}", path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    with process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


def total(db):
    return db.sql("select sum(n) from t").iloc[0, 0]


def test_a_connected_reader_blocks_nothing_and_keeps_its_data(db):
    reader = (
        "con = duckdb.connect(path, read_only=True); print(flush=True); input(); print(con.sql('from t').fetchall())"
    )
    with program(reader, db.store.path) as process:
        db.sql("update t set n = 2")
        assert process.communicate("\n")[0] == "[(1,)]\n"
    assert total(db) == 2


def test_the_api_sees_new_data_past_this_process_own_stale_connection(db):
    with duckdb.connect(db.store.path, read_only=True):
        for expected in (2, 3):
            db.sql("update t set n = n + 1")
            assert total(db) == expected


def test_a_second_writer_waits_then_names_the_first(db):
    writer = "with liftdb.connect(path).store.write('scores refresh'): print(flush=True); input()"
    with program(writer, db.store.path) as process:
        assert total(db) == 1
        with pytest.raises(InputError, match=rf"`scores refresh` \(process {process.pid} .* 0.2 s"):
            liftdb.connect(db.store.path, wait=0.2).sql("delete from t")
    db.sql("update t set n = 5")  # The killed writer left its folder behind.
    assert sorted(path.name for path in db.store.path.parent.iterdir()) == ["test.duckdb", "test.duckdb.lock"]


def test_a_program_that_writes_is_never_swapped_under_and_its_log_survives(db):
    writer = "con = duckdb.connect(path); con.execute('insert into t values (10)'); print(flush=True); input()"
    with program(writer, db.store.path), pytest.raises(InputError, match=r"open for writing. Close it"):
        db.sql("delete from t")
    assert db.store.path.with_suffix(".duckdb.wal").exists()
    db.sql("insert into t values (100)")
    assert total(db) == 111
    assert not db.store.path.with_suffix(".duckdb.wal").exists()


def test_a_connection_for_writing_in_this_process_is_noticed(db):
    with duckdb.connect(db.store.path), pytest.raises(InputError, match="open for writing"):
        db.sql("delete from t")


def test_a_write_that_slips_in_during_ours_is_kept(db):
    with pytest.raises(InputError, match="meanwhile"), db.store.write("slow"), duckdb.connect(db.store.path) as con:
        con.execute("insert into t values (10)")
    assert total(db) == 11


def test_a_file_that_cannot_be_replaced_is_unchanged(db, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr("pathlib.Path.replace", refuse)
    with pytest.raises(InputError, match=r"would not replace .* close the programs"):
        db.sql("delete from t")
    assert total(db) == 1


def test_permissions_and_symlinks_survive(db, tmp_path):
    db.store.path.chmod(0o640)
    (link := tmp_path / "link.duckdb").symlink_to(db.store.path)
    liftdb.connect(link).sql("update t set n = 2")
    assert link.is_symlink()
    assert (total(db), stat.S_IMODE(db.store.path.stat().st_mode)) == (2, 0o640)


def test_a_failed_first_command_leaves_no_file(tmp_path):
    with pytest.raises(InputError):
        liftdb.connect(tmp_path / "new.duckdb").sql("create table t as from nowhere")
    assert not (tmp_path / "new.duckdb").exists()


def test_any_user_can_take_the_lock(db):
    with db.store.write("test"):
        assert stat.S_IMODE(Path(f"{db.store.path}.lock").stat().st_mode) == 0o666


def test_a_write_that_the_disk_cannot_hold_is_refused_before_any_work(db, monkeypatch):
    room = SimpleNamespace(free=1.5 * db.store.path.stat().st_size)
    monkeypatch.setattr("shutil.disk_usage", lambda _: room)
    with pytest.raises(InputError, match="free disk for two copies"), db.store.write("forget", compact=True):
        pytest.fail("The work began.")
    db.sql("update t set n = 2")
    assert total(db) == 2


@pytest.mark.parametrize("value", ["time_ns '10:00'", "[{'a': now()::timestamptz_ns}]"])
def test_a_type_that_old_readers_cannot_open_is_refused(db, value):
    with pytest.raises(InputError, match=r"'x' of u is .*_NS"):
        db.sql(f"create table u as select {value} as x")


def test_nanosecond_times_load_as_times(db):
    assert db.load("u", pa.table({"x": pa.array([1000], pa.time64("ns"))}))["Type"].tolist() == ["TIME"]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("create table u as select 1::variant as x", "'x' of u is VARIANT"),
        (
            "create table u (id int primary key, boss int references u); "
            "insert into u values (1, null); insert into u values (2, 1)",
            "points at itself: 'u'",
        ),
    ],
)
def test_a_users_file_that_cannot_be_rewritten_says_why_and_can_be_put_right(tmp_path, sql, message):
    with duckdb.connect(path := tmp_path / "own.duckdb", config={"storage_compatibility_version": "latest"}) as con:
        con.execute(sql)
    with pytest.raises(InputError, match=message):
        liftdb.connect(path).sql("create table t as select 1")
    assert len(liftdb.connect(path).sql("create or replace table u as select columns(*)::varchar from u; from u"))
