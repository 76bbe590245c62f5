"""A file of ids gives the right people, or a stop that shows both forms."""

import hashlib

import pandas as pd
import pytest
import shops

from liftdb import InputError

FORMS = {
    "phones": "+4477009{:05}".format,
    "emails": "pat.{}@example.org".format,
    "spaced phones": "+44 7700 9{:05}".format,
    "numbers": lambda number: str(number + 1),
    "long codes": "0035g00000Qx{:03}AAB".format,
}
LEAVING = [264, 146, 412]


@pytest.fixture
def shop_of(db, tmp_path):
    """Yield a function that loads 500 customers whose ids have some form, all in one write."""

    def load(form):
        rows = "".join(f"{FORMS[form](number)},2025-01-01\n" for number in range(500))
        (tmp_path / "sales.csv").write_text(f"CustomerId,Date\n{rows}")
        held.load("sales", tmp_path / "sales.csv")
        held.store.session.save_setting("id_columns", [["sales", "CustomerId"]])
        return held

    with shops.held(db, tmp_path) as held:
        yield load


@pytest.fixture
def file(tmp_path):
    def write(header, line, numbers=LEAVING):
        (tmp_path / "ids.csv").write_text(header + "".join(f"{line(number)}\n" for number in numbers))
        return tmp_path / "ids.csv"

    return write


@pytest.mark.parametrize(
    ("form", "header", "line"),
    [
        ("phones", "CustomerId\n", "{id}"),
        ("spaced phones", "", "{id}"),
        ("numbers", "", "{id}"),
        ("numbers", "", "{id}.0"),
        ("numbers", "", "{id},0,0"),
        ("numbers", "Rating,Member\n", "{rating},{id}"),
        ("emails", "Email Address,First Name,MEMBER_RATING,LEID\n", "{id},Pat,2,900{rating}"),
        ("emails", "Customer ID,Email\n", "900{rating},{id}"),
    ],
)
def test_the_rows_say_which_column_holds_the_ids(shop_of, file, form, header, line):
    db, ids = shop_of(form), [FORMS[form](number) for number in LEAVING]
    leaving = file(header, lambda number: line.format(id=FORMS[form](number), rating=number % 7))
    assert db.suppress(leaving)["Added"].tolist() == [3]
    digests = set(db.sql("from _liftdb.suppressed")["person_digest"])
    assert digests == {hashlib.md5(id.encode()).hexdigest() for id in ids}
    assert db.forget(leaving).values.tolist() == [["sales", "CustomerId", 3, "erased"]]


@pytest.mark.parametrize(
    ("form", "line"),
    [
        ("emails", lambda number: hashlib.md5(FORMS["emails"](number).encode()).hexdigest()),
        ("long codes", lambda number: FORMS["long codes"](number)[:15]),
    ],
    ids=["digests", "short codes"],
)
def test_ids_of_another_form_stop_unless_forced(shop_of, file, form, line):
    db, leaving = shop_of(form), file("key\n", line)
    for command in (db.suppress, db.forget):
        with pytest.raises(InputError, match=rf"like '{min(map(line, LEAVING))}'.* like '(pat\.\d+@|0035g\w+AAB')"):
            command(leaving)
    assert db.suppress(leaving, force=True)["Added"].tolist() == [3]
    assert db.forget(leaving).empty  # The suppressed count as known.


@pytest.mark.parametrize("form", ["emails", "numbers", "phones"])
def test_people_who_never_bought_stop_nothing(shop_of, file, form):
    db = shop_of(form)
    assert db.suppress(file("", FORMS[form], [998, 999, 1000]))["Added"].tolist() == [3]
    assert db.suppress(file("", FORMS[form], [700]))["Added"].tolist() == [1]
    assert db.suppress(file("CustomerId\n", FORMS[form], []))["Added"].tolist() == [0]


def test_ids_that_a_spreadsheet_rounded_are_refused(shop_of, file):
    with pytest.raises(InputError, match="lost their last digits"):
        shop_of("numbers").suppress(file("CustomerId\n", "610{}0000000".format))


def test_ratings_and_row_numbers_are_not_taken_for_customers(shop_of):
    db, rows = (
        shop_of("numbers"),
        pd.DataFrame({"Row": range(1, 301), "Email": "a@example.org", "Rating": [1, 4] * 150}),
    )
    with pytest.raises(InputError, match="Name it CustomerId"):
        db.forget(rows)


def test_forgetting_an_id_leaves_unrelated_text_alone(shop_of):
    db = shop_of("numbers")
    kept = ["from sales where CustomerId >= 5 limit 5", "from sales where CustomerId in (15, 50, 5.5) or 5 = 4"]
    erased = [
        "from sales where CustomerId in (4, 5)",
        "from sales s where s.CustomerId = '5'",
        "select 5 as CustomerId",
    ]
    for number, query in enumerate(kept + erased):
        db.store.session.con.execute(
            "insert into _liftdb.lists (list, period, query, holdout, seed, is_late, is_foreign, created_at, target, "
            "every) values (?, '2025-01-01', ?, 0, 0, false, false, '2025-01-01', 'purchase', 'month')",
            [str(number), query],
        )
    db.forget(pd.DataFrame({"CustomerId": [5]}))
    assert db.sql("from _liftdb.lists order by list")["query"].tolist() == kept + ["(erased)"] * 3
