import duckdb
import pytest

from liftdb import InputError
from liftdb.dialect.top import rewrite_top


@pytest.fixture(scope="module")
def con():
    con = duckdb.connect()
    con.execute("create table t as from (values (1, 9), (2, 9), (3, 7), (4, 7), (5, 7), (6, 2), (7, 1)) v(id, x)")
    return con


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("select top 2 id from t order by id desc", [7, 6]),
        ("SELECT TOP(2)id FROM t ORDER BY id -- why", [1, 2]),
        ("select /* é */ Top (1 + 1) * from t order by id", [1, 2]),
        ("select top(1)* from t order by id", [1]),
        ("select top '2' id from t order by id", [1, 2]),
        ("select\u00a0top\u00a02 id from t order by id", [1, 2]),
        ("select top 1 with ties 10 * x from t order by x desc", [90, 90]),
        ("select top 0 id from t", []),
        ("select distinct top 2 x from t order by x desc", [9, 7]),
        ("select top 30 percent id from t order by id", [1, 2, 3]),  # 2.1 rows round up.
        ("select top 0.5 percent id from t order by id", [1]),
        ("select distinct top (50) percent x from t order by x", [1, 2]),
        ("select top 3 with ties x from t order by x desc", [9, 9, 7, 7, 7]),
        ("select top 3 with ties id * 0 from t order by x desc", [0] * 5),
        ("select top 3 with ties x from t order by x desc, t.id", [9, 9, 7]),
        ("select top 1 with ties x, id from t order by 1 desc nulls last", [9, 9]),
        ("select top 1 with ties x // 5 as x from t order by x", [0, 0]),  # The alias wins, as in `order by`.
        ("select top 1 with ties * from t order by -x, id // 3", [1, 2]),
        ("select distinct top 2 with ties x from t order by x desc", [9, 7]),
        ("select top 3 with ties count(*) from t group by x order by count(*) desc", [3, 2, 1, 1]),
        ("select top 1 with ties count(*) as n, x from t group by all order by n", [1, 1]),
        ("select top 30 percent with ties x from t order by x desc", [9, 9, 7, 7, 7]),
        ("select sum(id) from (select top 2 id from t order by id desc)", [13]),
        ("select top 1 id from t where id in (select top 50 percent id from t order by id) order by -id", [4]),
        ("with a as (select top 3 id from t order by id) select top 50 percent id from a order by id desc", [3, 2]),
        ("select top 1 id from t order by id union all select top 1 id from t order by id desc", [1, 7]),
        ("select top 1 x from t where x = 9 union all select top 2 x from t where x = 7 order by x", [7, 7, 9]),
        ("select id from t where id < 4 except select top 1 id from t where id = 2 order by id", [1, 3]),
        ("select top 2 row_number() over (order by id) as n from t where x is distinct from 9 order by n", [1, 2]),
        ("select (select top 1 u.id from t u where u.x = t.x order by u.id desc) from t where id = 3", [5]),
    ],
)
def test_top_keeps_the_rows_that_t_sql_would(con, query, expected):
    assert [row[0] for row in con.execute(rewrite_top(query)).fetchall()] == expected


@pytest.mark.parametrize(
    "query",
    [
        "select top from t",
        "select top, 5 from t",
        "select top - 5, top * 2 from t",
        "select t.top top from t",
        'select "top" from t',
        "select top(5), top(1) from t",
        "select 'select top 5 x', $$select top 5$$ -- select top 5 x",
        "select /* select top 5 */ [1, 2][1], 7 / 2, 'a' || 'b' from t limit 3",
    ],
)
def test_other_sql_is_untouched(query):
    assert rewrite_top(query) == query


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select top 5 with ties id from t", "needs an `order by`"),
        ("select top 5 id from t limit 3", "both `top` and `limit`"),
        ("select top 5", "needs columns"),
    ],
)
def test_a_top_with_no_meaning_says_why(query, message):
    with pytest.raises(InputError, match=message):
        rewrite_top(query)


def test_top_works_in_a_view_and_an_insert(db):
    db.sql("""
        create table t as select range as id from range(10);
        create view best as select top 20 percent id from t order by id desc;
        insert into t select top 1 id + 100 from best order by id returning id;
    """)
    assert db.sql("from best")["id"].tolist() == [108, 9, 8]


@pytest.mark.parametrize(
    "amount", ["(null)", "2.5", "(-1)", "(1 / 2)", "150 percent", "(null) percent", "2.5 with ties"]
)
def test_an_amount_that_t_sql_refuses_is_refused(con, amount):
    with pytest.raises(duckdb.Error, match=r"`top.*` takes a"):
        con.execute(rewrite_top(f"select top {amount} id from t order by id")).fetchall()
