import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from liftdb.store import files

LIFTDB = Path(sys.executable).with_name("liftdb")


@pytest.fixture
def db(db):
    db.sql("create table t as select 1 as n")
    return db


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_gives_one_line_and_leaves_nothing(db, tmp_path, number, code):
    before, started = db.store.path.read_bytes(), tmp_path / "started.csv"
    script = f"copy t to '{started}'; create table u as select sum(hash(range)) from range(1000000000000)"
    with subprocess.Popen(
        [LIFTDB, "sql", db.store.path, script],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job would ignore it.
    ) as process:
        while process.poll() is None and not started.exists():
            time.sleep(0.05)
        time.sleep(0.2)
        process.send_signal(number)
        try:
            printed = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert printed == f"Stopped by {number.name}. Unfinished work was discarded.\n"
    assert (process.returncode, db.store.path.read_bytes() == before) == (code, True)
    assert not Path(f"{db.store.path}.work").exists()


def test_a_signal_waits_for_a_swap_that_has_begun(db, cli, monkeypatch):
    swap = files._swap
    monkeypatch.setattr(files, "_swap", lambda *paths: signal.raise_signal(signal.SIGTERM) or swap(*paths))
    assert cli("sql", db.store.path, "update t set n = 2").code == 143
    assert db.sql("from t")["n"].tolist() == [2]


def test_a_closed_pipe_for_the_messages_undoes_nothing(db, tmp_path):
    (file := tmp_path / "a.csv").write_text("n\n2\n")
    command = [LIFTDB, "sql", db.store.path, f"call load_table('t', '{file}', append := true)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        process.stderr.close()
    assert (process.returncode, db.sql("from t")["n"].tolist()) == (0, [1, 2])
