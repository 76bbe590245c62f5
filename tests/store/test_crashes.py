"""Refreshes under readers, kills and a full disk. LIFTDB_KILLS sets how many kills."""

import contextlib
import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest
from shops import SHOP

pytestmark = pytest.mark.full
LIFTDB = Path(sys.executable).with_name("liftdb")
STATE = """
    select (select Month::varchar from Status), count(distinct Month), min(Month)::varchar,
        count(*) = (select Scores from Status), bit_xor(hash(CustomerId, CategoryCode, LiftScore)),
        (select max(Month) + interval 1 month from LiftChecks) = min(Month)
    from CustomerScores
"""
READER = f"""
import duckdb, os, sys, time
path, stop = sys.argv[1:]
seen = set()
while not os.path.exists(stop):
    with duckdb.connect(path, read_only=True) as con:
        [(status, months, month, is_whole, _, is_checked)] = con.execute({STATE!r}).fetchall()
    assert (months, month, is_whole, is_checked) == (1, status, True, True)
    seen.add(month)
    time.sleep(0.05)  # Still many reads to a refresh, without taking its cores.
print(len(seen))
"""


def state(path):
    with duckdb.connect(path, read_only=True) as con:
        return con.execute(STATE).fetchall()[0]


def test_refreshes_give_no_reader_an_error_or_a_mixed_month(shop, tmp_path):
    shop.load("sales", SHOP.history("2024-08", 3), append=True)
    command = [sys.executable, "-c", READER, shop.store.path, tmp_path / "stop"]
    readers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    try:
        with duckdb.connect(shop.store.path, read_only=True) as dashboard:
            first = dashboard.execute(STATE).fetchall()
            for number in range(7, 11):
                month = f"{2024 + number // 12}-{number % 12 + 1:02}"
                shop.scores.refresh(month)
                assert shop.sql(STATE).iloc[0, 0] == f"{month}-01"
            assert dashboard.execute(STATE).fetchall() == first
    finally:
        (tmp_path / "stop").touch()
        printed = [reader.communicate()[0] for reader in readers]
    assert [reader.returncode for reader in readers] == [0, 0]
    assert min(map(int, printed)) > 2


def test_a_kill_at_any_moment_leaves_one_whole_month(shop):
    path, rng = shop.store.path, random.Random(0)
    command, original, old = [LIFTDB, "scores", "refresh", path], path.read_bytes(), state(path)

    def start():
        path.write_bytes(original)
        process, holder = subprocess.Popen(command, stdout=subprocess.DEVNULL), Path(f"{path}.work/holder")
        while process.poll() is None:  # Moments before it takes the lock would prove nothing.
            with contextlib.suppress(FileNotFoundError):
                if f"process {process.pid} " in holder.read_text():
                    break
            time.sleep(0.01)
        return process, time.monotonic()

    process, began = start()
    assert process.wait() == 0
    duration, new, found = time.monotonic() - began, state(path), []
    for _ in range(int(os.environ.get("LIFTDB_KILLS", 3))):
        process, _ = start()
        time.sleep(rng.uniform(0, duration))
        process.kill()
        process.wait()
        found.append(state(path))
    print(f"old month {found.count(old)}, new month {found.count(new)}")
    assert set(found) <= {old, new}
    shop.scores.refresh()
    assert state(path) == new
    assert not Path(f"{path}.work").exists()


@pytest.mark.parametrize("room", [0.5, 1.0])
def test_running_out_of_room_while_copying_or_committing_changes_nothing(shop, room):
    path, old = shop.store.path, state(shop.store.path)
    with shop.store.write("compact", compact=True):  # No free blocks, so the file has to grow.
        pass
    limit = int(room * path.stat().st_size)
    done = subprocess.run(
        [LIFTDB, "scores", "refresh", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr, state(path)) == (1, False, old)
    shop.sql("create table still_writable as select 1")
