"""Drafts, the cache, and the places where they cannot be written."""

import os
import subprocess
import sys
import tempfile
from unittest import mock

import pytest

import liftdb
from liftdb.sql.cache import cached
from liftdb.store.scratch import PREFIX, scratch

KILLED = """
import os, pathlib, sys
from liftdb.store.scratch import scratch
with scratch(pathlib.Path(sys.argv[1])) as folder:
    (folder / "draft.csv").write_text("Ann")
    os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("where", ["exports", "temporary"])
def test_what_a_kill_left_is_removed_by_the_next_run_and_work_under_way_is_not(db, cli, tmp_path, monkeypatch, where):
    db.sql("create table t as select 1 as n")
    for name in ("exports", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    with scratch(tmp_path / where) as in_use:
        subprocess.run([sys.executable, "-c", KILLED, tmp_path / where])
        assert len(list((tmp_path / where).glob("*/draft.csv"))) == 1
        assert cli("sql", db.store.path, "from t", "-o", tmp_path / "exports" / "t.csv").code == 0
        assert [path for path in (tmp_path / where).iterdir() if path.is_dir()] == [in_use]


@pytest.mark.parametrize("command", [["sql", "from CustomerScores", "-o", "a.csv"], ["report", "-o", "a.html"]])
def test_a_read_only_folder_is_named(published, cli, tmp_path, monkeypatch, command):
    monkeypatch.setattr(os, "access", lambda path, _: path != tmp_path)  # Root may write anywhere.
    done = cli(command[0], published.store.path, *command[1:-1], tmp_path / command[-1])
    assert done.err == f"Error: Cannot write {command[-1]}: the folder {tmp_path} is read-only. Choose another.\n"


def test_a_dangling_link_makes_no_warehouse(tmp_path):
    (tmp_path / "a.csv").write_text("n\n1\n")
    (tmp_path / "link.duckdb").symlink_to(tmp_path / "gone.duckdb")
    with pytest.raises(liftdb.InputError, match=r"is a link to .*gone.duckdb, which does not exist"):
        liftdb.connect(tmp_path / "link.duckdb").load("t", tmp_path / "a.csv", append=True)
    assert not (tmp_path / "gone.duckdb").exists()


def test_the_cache_keeps_what_was_made_and_is_not_needed(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path)
    made = [cached("kind", key, lambda text=text: text) for key, text in [(1, b"a"), (1, b"b"), (2, b"c")]]
    assert made == [b"a", b"a", b"c"]
    (tmp_path / "blocked").touch()
    assert cached("blocked", 1, lambda: b"d") == b"d"


def test_a_workbooks_own_scratch_files_are_where_a_later_run_clears_them(db, cli, tmp_path):
    with mock.patch("tempfile.mkstemp", wraps=tempfile.mkstemp) as made:
        assert cli("sql", db.store.path, "select 1", "-o", tmp_path / "a.xlsx").code == 0
    assert made.called and all(PREFIX in str(call.kwargs["dir"]) for call in made.call_args_list)


@pytest.mark.parametrize("kept", [0, 5])
def test_a_cache_entry_that_is_empty_or_cut_short_is_made_again(tmp_path, monkeypatch, kept):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path)
    cached("kind", 1, lambda: b"first content")
    [entry] = (tmp_path / "kind").iterdir()
    entry.write_bytes(entry.read_bytes()[:kept])
    assert [cached("kind", 1, lambda made=made: made) for made in (b"second", b"third")] == [b"second", b"second"]
