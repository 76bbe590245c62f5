import csv
import io
import json

import duckdb
import filelock
import pandas as pd
import pytest

from liftdb import InputError
from liftdb.cli import main

AWKWARD = ["O'Brien", 'say "hi"', "a b", "{{ 7 * 7 }}", "x;-- y", "Ünïcødé 顧客", "'); drop table t; --", "a\nb", "<&>"]


@pytest.fixture
def db(db):
    db.sql("create table t as select 1 as id")
    return db


@pytest.mark.parametrize("text", AWKWARD)
def test_a_variable_is_never_read_as_sql(db, text):
    script = """
        -- {{ v }}
        {% macro column(name) %}{{ v }} as {{ name | identifier }}{% endmacro %}
        select {{ column(v) }}, 'in {{ v }}' as "quoted {{ v }}", {{ v ~ '!' }} as joined
    """
    assert db.sql(script, v=text).iloc[0].to_dict() == {
        text: text,
        f"quoted {text}": f"in {text}",
        "joined": f"{text}!",
    }


def test_a_query_without_variables_is_no_template(db):
    assert db.sql("select '{{ x }} {# y' as a")["a"][0] == "{{ x }} {# y"


def test_a_variable_serves_as_a_number(db):
    assert len(db.sql("select top {{ n }} * from range(9) where range >= {{ low }}", n="3", low=-1)) == 3


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("select 1;\nselect {{ missing }}", "Line 2: 'missing' is undefined. Give it with --var"),
        ("select 1;\n\n{% if %}", "Line 3"),
        ("select {{ v.__class__.__mro__ }}", "unsafe"),
        ("select $${{ v }}$$", "inside plain quotes"),
        ("{# a\ncomment #}\n{% for i in range(3) %}\nselect {{ v }};\n{% endfor %}\nselect nope;", "Line 6: .*nope"),
        ("select 1;\nselec 2", "Line 2: Parser Error"),
        ("select * from t where id = ‘1’", "curly quote"),
        ("select 'FL’ from t", "curly quote"),
        ("call refresh_scores(mnth := 1)", "unexpected keyword argument 'mnth'. It takes 'month'"),
        ("call refresh_scores(force := 'maybe')", "`force` takes True or False, not 'maybe'"),
        ("begin;\ninsert into t values (2);", "still open"),
        ("-- nothing", "no SQL"),
        ("call refresh_score()", "own calls: .*load_table"),
    ],
)
def test_a_faulty_script_names_the_line_and_the_cause(db, script, message):
    with pytest.raises(InputError, match=message):
        db.sql(script + "\n{% set _ = v %}", v="a\nb")


def test_curly_quotes_inside_text_are_text(db):
    assert db.sql("select 'it’s' as a")["a"][0] == "it’s"


def test_a_failed_script_changes_nothing_but_runs(db, tmp_path):
    (file := tmp_path / "new.csv").write_text("a\n1\n")
    with pytest.raises(InputError, match="Line 3"):
        db.sql("insert into t values (2);\ncall load_table('new', {{ file }});\nselect error('stop');", file=file)
    assert db.sql("select count(*) from t").iloc[0, 0] == 1
    assert db.sql("from duckdb_tables() where table_name = 'new'").empty
    assert db.sql("select Command, Result from Runs order by Run").values.tolist() == [["sql", "ok"], ["sql", "failed"]]


def test_a_script_sees_what_its_calls_did(db, tmp_path):
    (file := tmp_path / "new.csv").write_text("a\n1\n2\n")
    script = "call load_table(table := 'new', data := {{ file }}, replace := 'true'); use memory; from warehouse.new"
    assert db.sql(script, file=file)["a"].tolist() == [1, 2]


@pytest.mark.parametrize(
    "query",
    [
        "from t",
        "with a as (from t) from a",
        "describe t",
        "summarize t",
        "explain select 1",
        "pivot t on id",
        "call pragma_version()",
        "create temp table u as from t; set variable x = 1; from u",
        "copy t to {{ out }}; select 1",
    ],
)
def test_reading_takes_no_write_lock(db, query, tmp_path):
    db.store.wait, before = 0, db.store.path.read_bytes()
    with filelock.FileLock(f"{db.store.path}.lock"):
        assert len(db.sql(query + " -- {{ out }}", out=tmp_path / "t.csv"))
    assert db.store.path.read_bytes() == before


RISKY = "select unnest(['=1+1', '@x', '-5', '+a', '007', null]) as \"=t\", -1.5 as n, 12345678901234567890 as big"


def test_csv_text_never_starts_like_a_formula(db, cli):
    result = cli("sql", db.store.path, RISKY, "--csv")
    rows = list(csv.reader(result.out.splitlines()))
    assert [row[0] for row in rows] == ["'=t", "'=1+1", "'@x", "-5", "'+a", "007", ""]
    assert rows[1][1:] == ["-1.5", "12345678901234567890"]
    assert "like a formula" in result.err


def test_a_workbook_keeps_text_as_text(db, cli, tmp_path):
    assert cli("sql", db.store.path, RISKY + ", date '2025-06-01' as d", "-o", tmp_path / "out.xlsx").code == 0
    sheet = pd.read_excel(tmp_path / "out.xlsx", engine="calamine", dtype=object)
    assert sheet["=t"].tolist()[:5] == ["=1+1", "@x", "-5", "+a", "007"]
    assert sheet.iloc[0].tolist()[1:] == [-1.5, "12345678901234567890", pd.Timestamp("2025-06-01")]


def test_json_and_parquet_are_exact(db, cli, tmp_path):
    assert json.loads(cli("sql", db.store.path, "select 2; " + RISKY, "--json").out)[0]["=t"] == "=1+1"
    cli("sql", db.store.path, "select top 5000 * from range(9999)", "-o", tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["range"].tolist() == list(range(5000))


def test_the_table_shows_text_as_it_is_and_counts_the_rest(db, cli):
    out = cli("sql", db.store.path, "select '[bold]x' as a, range as n from range(1200); from t where false").out
    assert "[bold]x" in out
    assert "200 more rows" in out


def test_a_script_saved_on_windows_runs(db, cli, tmp_path):
    (script := tmp_path / "s.sql").write_bytes("\ufeff-- é\r\nselect {{ a }} as a;\r\n".encode())
    assert cli("sql", db.store.path, "-f", script, "--var", "a=x=y", "--csv").out == "a\nx=y\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a QUERY or -f"),
        (["-f", "none.sql"], "none.sql"),
        (["select 1", "--var", "x"], "KEY=VALUE"),
        (["select 1", "--var", "mnth=1"], "no variable 'mnth'"),
        (["select {{ x }}"], "only if it is given a --var"),
        (["set variable x = 1", "-o", "x.csv"], "no result to write"),
        (["select 1", "-o", "x.txt"], "End it in .csv"),
        (["select 1", "--memory-limit", "lots"], "emory"),
        (["select predict_score('nope', t) from t"], "There is no score model 'nope'"),
    ],
)
def test_a_users_mistake_is_one_message(db, cli, arguments, message):
    result = cli("sql", db.store.path, *arguments)
    assert (result.code, result.out) == (1, "")
    assert result.err.startswith("Error: ")
    assert message in result.err
    assert "Traceback" not in result.err


def test_false_is_false_and_a_set_is_a_list(db):
    script = "select count(*) from range(9) where range in {{ wanted }} {% if narrow %}and false{% endif %}"
    assert db.sql(script, wanted={1, 2}, narrow="false").iloc[0, 0] == 2


def test_the_table_shows_every_batch(db, cli):
    assert cli("sql", db.store.path, "select 1 as a union all select 2").out.split()[2:] == ["1", "2"]


ODD_TIMES = """
    select timestamp_ns '2024-01-31 10:00:00.000000001' as fine, interval 1 month as span, date '1850-01-01' as old,
        date 'infinity' as never, timestamp '-infinity' as always, timestamptz '2024-01-31 23:00:00-05' as zoned
"""


def test_dates_that_a_sheet_cannot_hold_become_text(db, cli, tmp_path):
    assert cli("sql", db.store.path, ODD_TIMES, "-o", tmp_path / "out.xlsx").code == 0
    assert pd.read_excel(tmp_path / "out.xlsx", engine="calamine", dtype=object).iloc[0].tolist() == [
        *(pd.Timestamp("2024-01-31 10:00"), "1 month", "1850-01-01"),
        *("infinity", "-infinity", pd.Timestamp("2024-02-01 04:00")),
    ]
    assert "1 month 1850-01-01 infinity -infinity" in " ".join(cli("sql", db.store.path, ODD_TIMES).out.split())


def test_json_has_null_for_what_is_no_number(db, cli):
    query = "select 'nan'::double as a, [{'x': [1, '-inf'::float]}, null] as b, map {'k': a} as c, 'NaN' as d"
    out = cli("sql", db.store.path, query, "--json").out
    assert json.loads(out) == [{"a": None, "b": [{"x": [1, None]}, None], "c": {"k": None}, "d": "NaN"}]


def test_an_export_keeps_to_the_limits(db, cli, tmp_path, monkeypatch):
    asked, connect = [], duckdb.connect
    monkeypatch.setattr(duckdb, "connect", lambda config: asked.append(config) or connect(config=config))
    cli("sql", db.store.path, "from t", "-o", tmp_path / "t.csv", "--threads", 1, "--memory-limit", "200MB")
    assert [(config["threads"], config["memory_limit"]) for config in asked] == [(1, "200MB")] * 2


def test_a_console_that_lacks_a_letter_still_prints(db, monkeypatch):
    monkeypatch.setattr("sys.stdout", console := io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    with pytest.raises(SystemExit, match="0"):
        main(["sql", str(db.store.path), "select 'é顧' as a"])
    console.seek(0)
    assert console.read().split()[-1] == "é\\u9867"
