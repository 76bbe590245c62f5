"""Rows go to and from a real PostgreSQL exactly, whole or not at all, and its password goes nowhere."""

import datetime
import os
import signal
import threading
import time
import traceback
import uuid
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import postgres
import pytest
from postgres import PASSWORD
from shops import SHOP, month

from liftdb import InputError
from liftdb.store import files

pytest.importorskip("adbc_driver_postgresql")
pytestmark = pytest.mark.skipif(not postgres.programs(), reason="PostgreSQL is not installed.")
KEY = uuid.UUID("12345678-9abc-def0-1234-56789abcdef0")
EXAMPLE = Path(__file__).parents[2] / "examples" / "postgres.sql"
SCRIPT = """
    call load_table('t', {{ url }}, append := true, query := 'select 2 as n');
    call write_table('leads', {{ url }}, query := (from t));
"""


@pytest.fixture(scope="module")
def running():
    with postgres.running() as server:
        yield server


@pytest.fixture
def server(running):
    running.sql("drop schema public cascade", "create schema public", "create table leads as select 0 as n")
    return running


@pytest.fixture
def db(db):
    db.sql("create table t as select 1 as n")
    return db


def rows(db, query):
    with db.store.read() as session:
        return session.con.execute(query).fetchall()


def is_as_it_was(db, server):
    tables = server.sql("select tablename::text from pg_tables where schemaname = 'public'")
    return (rows(db, "from t"), server.sql("table leads"), tables) == ([(1,)], [(0,)], [("leads",)])


def test_values_arrive_exactly(db, server):
    query = f"""
        select 12345678901234567890.0000000001 as big, -0.10::numeric(9, 2) as price, 'NaN'::numeric as nan,
            '{KEY}'::uuid as key, timestamptz '2024-01-31 23:00-05' as at, '007' as code, '{{"a": 1}}'::jsonb as extra
        -- A closing comment.
    """
    db.load("got", server.url, query=query)
    assert rows(db, "from got") == [
        (
            *(Decimal("12345678901234567890.0000000001"), Decimal("-0.10"), None),
            *(KEY, datetime.datetime(2024, 2, 1, 4), "007", '{"a": 1}'),
        )
    ]


def test_a_drivers_own_reader_loads(db, server):
    import adbc_driver_postgresql.dbapi

    with adbc_driver_postgresql.dbapi.connect(server.url) as con, con.cursor() as cursor:
        cursor.execute(f"select n, n / 4.0 as amount, '{KEY}'::uuid as key from generate_series(1, 4) n")
        db.load("got", cursor.fetch_record_batch())
    assert rows(db, "select sum(n), sum(amount), any_value(key) from got") == [(10, 2.5, KEY)]


@pytest.mark.parametrize("fetch", ["fetch_record_batch", "fetch_arrow_table"])
def test_a_drivers_own_rows_meet_the_same_guards(db, server, fetch):
    import adbc_driver_postgresql.dbapi

    with adbc_driver_postgresql.dbapi.connect(server.url) as con, con.cursor() as cursor:
        cursor.execute("select n / 4.0 as amount from generate_series(1, 4) n")
        assert db.sql("select sum(amount) from {{ f }}", f=getattr(cursor, fetch)()).squeeze() == 2.5
        cursor.execute("select 1.5::money as price")
        with pytest.raises(InputError, match="price::numeric"):
            db.load("got", getattr(cursor, fetch)())


def test_a_later_month_may_have_more_decimals(db, server):
    db.load("got", server.url, query="select 1234567.5 as amount;")
    db.load("got", server.url, query="select 1 / 3.0 as amount", append=True)
    assert rows(db, "from got") == [(Decimal("1234567.5"),), (Decimal("0.33333333333333333333"),)]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select 1.5::money as price", "price::numeric"),
        ("select inet '10.0.0.1' as address", r"cast\(address as text\)"),
        ("select timestamp 'infinity' as until", "'until' has a date that is infinite"),
        ("select array[1.5::money] as prices", r"prices::numeric\[\]"),
        ("select array[date 'infinity'] as days", "'days' has a date that is infinite"),
        ("select array[interval '1 day'] as gaps", r"cast\(gaps as text\[\]\)"),
        ("select 1 where false", "no rows"),
        ("select * from nope", '"nope" does not exist'),
        ("select 1 / (50000 - n) from generate_series(1, 50000) n", "division by zero"),
        ("select n, n < 50000 or pg_terminate_backend(pg_backend_pid()) from generate_series(1, 99999) n", "read from"),
        ("delete from leads", "read from|returns rows"),
    ],
)
def test_an_answer_that_is_not_whole_and_exact_is_refused(db, server, query, message):
    with pytest.raises(InputError, match=message):
        db.load("t", server.url, query=query, replace=True)
    assert is_as_it_was(db, server)


def test_values_leave_exactly(db, server, cli):
    query = f"""
        select -10000.00001::decimal(38, 5) as "it's", 18446744073709551615::ubigint as big, '{KEY}'::uuid as key,
            null::uuid as none, timestamptz '2024-01-31 23:00:00-05' as moment, {{'a': [1]}} as nested, '=1' as text
    """
    server.sql("create schema crm")
    assert cli("sql", db.store.path, query, "-o", server.url, "--table", "crm.Top Leads").code == 0
    as_text = """
        select "it's"::text, big::text, key::text, pg_typeof(key)::text, none::text, (moment at time zone 'UTC')::text,
            nested, text
        from crm."Top Leads"
    """
    assert server.sql(as_text) == [
        ("-10000.00001", "18446744073709551615", str(KEY), "uuid", None, "2024-02-01 04:00:00", '{"a":[1]}', "=1")
    ]


def test_a_table_whose_columns_fit_keeps_its_views_and_another_is_refused(db, server):
    server.sql("create view crm_leads as table leads")
    db.sql(
        "create temp table x as select 7::bigint as n; call write_table('leads', {{ u }}, query := (from x))",
        u=server.url,
    )
    assert server.sql("table crm_leads") == [(7,)]
    for query, message in {
        "select 1.5::double as n": "'n' of public.leads is integer, which cannot hold",
        "select 1 as n, 2 as score": "has no column 'score'",
    }.items():
        with pytest.raises(InputError, match=message):
            db.write_table("leads", server.url, query=query)
    assert server.sql("table crm_leads") == [(7,)]
    db.write_table("leads", server.url, query="select 1.5::double as n where false")
    assert server.sql("table leads") == []


@pytest.mark.parametrize(
    "ending",
    [
        "select error('A guard')",
        "call write_table('b', {{ url }}, query := (select if(range < 3e5, 1, error('A guard')) from range(300001)))",
    ],
)
def test_a_later_failure_changes_neither_side(db, server, ending):
    with pytest.raises(InputError, match="A guard"):
        db.sql(SCRIPT + ending, url=server.url)
    assert is_as_it_was(db, server)


@pytest.mark.parametrize("action", ["cascade", "set null"])
def test_a_refill_changes_no_other_table(db, server, action):
    calls = f"create table calls (n integer references leads on delete {action})"
    server.sql("alter table leads add primary key (n)", calls, "insert into calls values (0)", "select 1")
    with pytest.raises(InputError, match="rows of 'calls'"):
        db.write_table("leads", server.url, query="select 0 as n")
    assert server.sql("table calls") == [(0,)]


@pytest.mark.parametrize(
    ("kind", "statements"),
    [
        ("view", ["create view top as table leads"]),
        ("table that others inherit from", ["create table top (n integer)", "alter table leads inherit top"]),
        (
            "partitioned table",
            ["create table top (n integer) partition by list (n)", "alter table top attach partition leads default"],
        ),
    ],
)
def test_only_a_plain_table_is_written(db, server, kind, statements):
    server.sql(*statements)
    with pytest.raises(InputError, match=f"public.top is a {kind}"):
        db.write_table("top", server.url, query="select 5 as n")
    assert server.sql("table leads") == [(0,)]


def test_a_name_means_what_search_path_says(db, server, cli):
    server.sql("create schema shop")
    try:
        result = cli("sql", db.store.path, "from t", "-o", server.url, "--table", "leads")
        assert "1 rows to public.leads in" in result.err
        db.write_table("Leads", server.url, query="select 2 as n")
        assert (server.sql("table public.leads"), server.sql('table shop."Leads"')) == ([(1,)], [(2,)])
    finally:
        server.sql("drop schema shop cascade")


def test_a_table_as_people_make_it_is_refilled_unless_a_value_would_change(db, server, monkeypatch):
    monkeypatch.setenv("PGTZ", "America/New_York")
    server.sql(
        "create table top (CustomerId int, Score numeric(4, 2), Seen timestamptz, Sent timestamptz, Code varchar(3))",
        "grant select on top to public",
    )
    query = """
        select {} as CustomerId, 1.234::double as Score, timestamp '2024-02-01 04:00' as Seen,
            timestamptz '2024-02-01 04:00Z' as Sent, {} as Code
    """
    db.write_table("top", server.url, query=query.format("'7'", "'tea'"))
    kept = "select CustomerId, Score::text, Seen = '2024-02-01 04:00Z' and Sent = Seen, Code from top"
    assert server.sql(kept) == [(7, "1.23", True, "tea")]
    assert server.sql("select has_table_privilege('public', 'top', 'select')") == [(True,)]
    with pytest.raises(InputError, match="too long"):
        db.write_table("top", server.url, query=query.format("'7'", "'coffee'"))
    for id in ("007", "A7"):
        server.sql("drop table top", "create table top (CustomerId int)")
        with pytest.raises(InputError, match=r"'customerid' of public\.top is integer"):
            db.write_table("top", server.url, query=f"select '{id}' as CustomerId")


@pytest.mark.parametrize("kind", ["integer", "decimal(18, 0)", "hugeint", "double"])
def test_a_float_column_never_merges_ids(db, server, kind):
    server.sql("create table ids (id real, score real)")
    db.write_table("ids", server.url, query=f"select 1234567::{kind} as id, 1 / 3 as score")
    with pytest.raises(InputError, match=r"'id' of public\.ids is real"):
        db.write_table("ids", server.url, query=f"select 123456789::{kind} as id, 1 / 3 as score")
    assert server.sql("select id::integer from ids") == [(1234567,)]


def test_a_date_is_in_utc_whatever_the_servers_zone(db, server, monkeypatch):
    monkeypatch.setenv("PGTZ", "America/New_York")
    server.sql("create table top (moment timestamptz, day date)")
    db.write_table("top", server.url, query="select date '2024-02-01' as moment, timestamptz '2024-02-01' as day")
    assert server.sql("select moment = '2024-02-01 00:00Z', day::text from top") == [(True, "2024-02-01")]


def test_further_columns_take_their_defaults_and_lose_no_values(db, server):
    server.sql(
        "alter table leads add id integer generated always as identity, add state text default 'new', add seen date"
    )
    db.write_table("leads", server.url, query="select 5 as n")
    assert server.sql("table leads") == [(5, 2, "new", None)]
    server.sql("update leads set seen = '2024-02-01'", "select 1")
    with pytest.raises(InputError, match="lacks the column 'seen'"):
        db.write_table("leads", server.url, query="select 6 as n")
    db.write_table("leads", server.url, query="select 6 as n, null as seen")
    assert server.sql("select n, seen from leads") == [(6, None)]


@pytest.mark.parametrize("table", ["leads", "fresh"])
def test_two_writes_at_once_leave_the_rows_of_one(db, server, monkeypatch, table):
    monkeypatch.setenv("PGOPTIONS", r"-c default_transaction_isolation=repeatable\ read")
    with ThreadPoolExecutor() as pool, db.store.sending() as outbox:
        db.write_table(table, server.url, query="select 1 as n")
        outbox.prepare()
        second = pool.submit(db.write_table, table, server.url, query="select 2 as n")
        while not second.done() and not server.sql("select 1 from pg_locks where not granted"):
            time.sleep(0.02)
    second.result()
    assert server.sql(f"table {table}") == [(2,)]


def test_a_table_whose_old_rows_would_stay_is_refused(db, server):
    server.sql(
        f"create role clerk login password '{PASSWORD}'",
        "grant all on schema public to clerk",
        "grant all on leads to clerk",
        "alter table leads enable row level security",
        "create policy own on leads using (n > 0)",
    )
    url = server.url.replace("shop:", "clerk:")
    with pytest.raises(InputError, match="Row security"):
        db.write_table("leads", url, query="from t")
    server.sql("create policy every_row on leads to clerk using (true)")
    db.write_table("leads", url, query="from t")
    server.sql(
        "create function keep() returns trigger language plpgsql as 'begin return null; end'",
        "create trigger keep before delete on leads for each row execute function keep()",
    )
    with pytest.raises(InputError, match="A trigger"):
        db.write_table("leads", url, query="select 2 as n")
    assert server.sql("table leads") == [(1,)]


def test_a_user_may_be_an_address(db, server):
    server.sql(f"create role \"me@example.org\" login password '{PASSWORD}'")
    url = f"postgresql://:5432/postgres?host={server.folder}&user=me@example.org&password={PASSWORD}"
    db.load("got", url, query="select current_user::text")
    assert rows(db, "from got") == [("me@example.org",)]


@pytest.mark.parametrize("kind", ["timestamptz", "timestamp", "date"])
def test_the_example_loses_no_purchase_in_any_zone(db, server, monkeypatch, kind):
    monkeypatch.setenv("PGTZ", "America/New_York")
    server.sql(
        f"""create table orders as select 1 as customer_id, moment::{kind} as ordered_on, 'tea' as category, 1 as amount
        from generate_series(timestamptz '2024-01-02', '2024-03-30', '2 hours') as moment"""
    )
    pull = EXAMPLE.read_text().partition("call refresh_scores")[0]
    with db.store.write("test"):
        for day in ("2024-01-15", "2024-02-15", "2024-03-15", "2024-02-15"):
            db.sql(pull, url=server.url, day=day)
    assert rows(db, "select count(*) from transactions") == server.sql("select count(*) from orders")


def test_a_refusal_by_the_server_changes_neither_side(db, server):
    server.sql("alter table leads add check (n < 2)")
    with pytest.raises(InputError, match="check constraint"):
        db.sql(SCRIPT, url=server.url)
    assert is_as_it_was(db, server)


@pytest.mark.parametrize("step", ["require_portable_types", "copy_permissions"], ids=["after sending", "at the commit"])
def test_a_server_that_goes_away_changes_neither_side(db, server, monkeypatch, step):
    def crash_once(*_):
        monkeypatch.undo()
        server.stop()
        server.start()

    monkeypatch.setattr(files, step, crash_once)
    with pytest.raises(InputError, match="Could not"):
        db.sql(SCRIPT, url=server.url)
    assert is_as_it_was(db, server)


def test_a_signal_ends_the_wait_for_a_slow_server(db, server, cli):
    def stop_once_it_waits():
        while not server.sql("select 1 from pg_stat_activity where wait_event = 'PgSleep'"):
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=stop_once_it_waits, daemon=True).start()
    result = cli("load", db.store.path, "t", server.url, "--replace", "--query", "select 1 from pg_sleep(100)")
    assert result.code == 143
    assert server.sql("select 1 from pg_stat_activity where wait_event = 'PgSleep'") == []
    assert is_as_it_was(db, server)


def test_the_password_may_come_from_the_environment(db, server, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    db.load("got", server.url.replace(f":{PASSWORD}", ""), query="select 5")
    assert rows(db, "from got") == [(5,)]


def test_the_password_is_in_no_message_and_not_in_the_file(db, server, cli):
    path, url = db.store.path, server.url
    as_parameter = url.replace(f":{PASSWORD}", "") + f"&password={PASSWORD}"
    commands = [
        ["load", path, "a", url, "--query", "select 1"],
        ["load", path, "b", url],
        ["load", path, url, url, "--query", "select 1"],
        ["load", path, "b", url.replace("shop:", "nobody:"), "--query", "select 1"],
        ["load", path, "b", url.replace(PASSWORD, f"a@{PASSWORD}%zz"), "--query", "select 1"],
        ["load", path, "b", url.replace(PASSWORD, f"a {PASSWORD}"), "--query", "select 1"],
        ["load", path, "b", as_parameter + "&nope=1", "--query", "select 1"],
        ["sql", path, "from t", url],
        ["sql", path, f"call load_table('b', '{url}' nope nope, query := 'select 1')"],
        ["sql", path, f"call load_table('b', lower('{url}', 1), query := 'select 1')"],
        ["forget", path, "--customers", url],
        ["load", path, "b", f"host={server.folder} password={PASSWORD}"],
        ["load", path, "b", f"host={server.folder} password = 'a {PASSWORD}' user=shop"],
    ]
    results = [cli(*command) for command in commands]
    assert [result.code for result in results] == [0, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1]
    with pytest.raises(InputError) as caught:
        db.sql("select {{ url }}::integer", url=url)
    printed = [*traceback.format_exception(caught.value), *(result.out + result.err for result in results)]
    assert PASSWORD[-8:] not in "".join(printed) + db.sql("from Runs").to_csv()
    assert PASSWORD.encode() not in path.read_bytes()


@pytest.mark.full
def test_the_example_pulls_a_month_refreshes_and_writes_the_leads(db, server, cli):
    db.scores.setup(SHOP.history("2024-01", 3), date="Date", category="CategoryCode", amount="Amount")
    db.load("april", SHOP.purchases(month(4)))
    orders = (
        "select CustomerId as customer_id, Date as ordered_on, CategoryCode as category, Amount as amount from april"
    )
    db.write_table("orders", server.url, query=orders)
    server.sql("drop table leads", "select 1")  # The fixture's has other columns, and liftdb drops no table.
    result = cli("sql", db.store.path, "-f", EXAMPLE, "--var", f"url={server.url}", "--var", "day=2024-04-15")
    assert result.code == 4, result.err  # 2024 is past.
    leads = rows(db, "select Month, CustomerId, CategoryCode, LiftScore from CustomerScores where LiftScore >= 2")
    assert {lead[0] for lead in leads} == {month(5)}
    assert sorted(server.sql("table leads")) == sorted(leads)
