"""Each sale is loaded once, none is deleted by accident, and the erased stay out."""

import dataclasses
import datetime
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import shops

from liftdb import InputError
from liftdb.purchases import erasures
from liftdb.terms.setup import Setup


def ledger(rows=3000, days=120, seed=1, customers=300, times=False):
    """Sales from 1 July 2024, in order."""
    rng = np.random.default_rng(seed)
    seconds = np.sort(rng.integers(days * 86_400, size=rows))
    moments = pd.Timestamp("2024-07-01") + pd.to_timedelta(seconds, unit="s")
    return pd.DataFrame(
        {
            "CustomerId": [f"C{number:04}" for number in rng.integers(customers, size=rows)],
            "Date": moments if times else moments.floor("D"),
            "CategoryCode": rng.integers(3, size=rows),
            "Amount": rng.choice([4.5, 9.5, 20.0, 35.5], size=rows),
        }
    )


SALES = ledger()


def days(first, last, rows=SALES):
    return rows[rows["Date"].dt.floor("D").between(first, last)]


def counted(rows):
    return Counter(zip(rows["CustomerId"], rows["Date"], rows["CategoryCode"], rows["Amount"], strict=True))


def holds(db, *parts):
    return counted(db.sql("from sales")) == counted(pd.concat(parts))


def set_up(db, source="sales", customer="CustomerId", date="Date", customers=None):
    """Store what a setup does of its tables, without the cost of one."""
    setup = Setup("transactions", source, customer, date, customers=customers, customers_id="CustomerId")
    db.store.session.save_setting("scores", dataclasses.asdict(setup))
    db.store.session.save_setting("id_columns", [[source, customer], [customers or source, "CustomerId"]])


@pytest.fixture
def held(db, tmp_path):
    with shops.held(db, tmp_path) as inside:
        yield inside


@pytest.fixture
def export(tmp_path):
    def write(rows, name):
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
        return tmp_path / f"{name}.csv"

    return write


def test_overlapping_exports_add_only_their_new_rows(held, caplog):
    caplog.set_level("INFO")
    held.load("sales", days("2024-07-01", "2024-07-31"))
    held.load("sales", days("2024-07-25", "2024-08-31"), append=True)
    assert f"Skipped {len(days('2024-07-25', '2024-07-31'))} rows" in caplog.text
    for day in (1, 2, 3):
        held.load("sales", days(f"2024-08-0{day + 2}", f"2024-09-0{day}"), append=True)
    assert holds(held, days("2024-07-01", "2024-09-03"))


def test_files_loaded_together_follow_the_same_rule(held, export, tmp_path):
    export(days("2024-07-01", "2024-07-31"), "a")
    export(days("2024-07-25", "2024-08-31"), "b")
    held.load("sales", tmp_path / "*.csv")
    assert holds(held, days("2024-07-01", "2024-08-31"))
    export(days("2024-08-20", "2024-09-10"), "c")
    export(days("2024-09-01", "2024-09-30"), "d")
    held.load("sales", tmp_path / "*.csv", append=True)
    assert holds(held, days("2024-07-01", "2024-09-30"))


def test_another_stores_file_is_added_whole_and_its_next_one_without_the_overlap(held):
    other = pd.concat([ledger(seed=2), days("2024-07-05", "2024-07-05")[:2]])
    held.load("sales", SALES)
    held.load("sales", days("2024-07-01", "2024-07-31", other), append=True)
    assert holds(held, SALES, days("2024-07-01", "2024-07-31", other))
    held.load("sales", days("2024-07-30", "2024-08-31", other), append=True)
    assert holds(held, SALES, days("2024-07-01", "2024-08-31", other))


def test_a_day_that_was_only_begun_is_completed(held):
    held.load("sales", pd.concat([days("2024-07-01", "2024-07-09"), days("2024-07-10", "2024-07-10")[:1]]))
    held.load("sales", days("2024-07-10", "2024-07-20"), append=True)
    assert holds(held, days("2024-07-01", "2024-07-20"))


@pytest.mark.parametrize(
    "change",
    [{"Amount": 1.25}, {"Amount": 1.25, "CategoryCode": 9}, {"Date": pd.Timestamp("2024-07-30")}],
    ids=["one cell", "two cells", "the date"],
)
def test_a_corrected_row_stops_an_append(held, change):
    july = days("2024-07-01", "2024-07-31")
    corrected = july.copy()
    corrected.loc[300, list(change)] = list(change.values())
    held.load("sales", july)
    with pytest.raises(InputError, match=f"on {july['Date'][300].date()}.*--replace-period Date.*--force"):
        held.load("sales", corrected, append=True)
    assert holds(held, july)
    held.load("sales", corrected, append=True, force=True)
    assert holds(held, july, corrected.loc[[300]])


def test_rows_with_no_date_and_no_id_are_not_taken_for_repeats(held, export):
    trial = pd.DataFrame({"Arm": ["a", "b"] * 20, "Bought": [0, 0, 0, 1] * 10})
    held.load("trial", [export(trial, "a"), export(trial[:9], "b")])
    assert len(held.sql("from trial")) == 49


@pytest.mark.parametrize("late_day", ["2024-09-03", "2024-09-29", "2024-09-30"])
def test_a_stray_row_does_not_replace_a_period(held, late_day):
    stray = SALES[:1].assign(Date=pd.Timestamp(late_day))
    october = pd.concat([days("2024-10-01", "2024-10-31"), stray])
    held.load("sales", days("2024-07-01", "2024-09-30"))
    with pytest.raises(InputError, match=f"--append.*stray.*{stray['CustomerId'][0]},{late_day}"):
        held.load("sales", october, replace_period="Date")
    held.load("sales", october, append=True)
    assert holds(held, SALES, stray)


def test_one_stores_rows_replace_a_period_only_by_force(held):
    held.load("sales", SALES)
    august = days("2024-08-01", "2024-08-31")
    with pytest.raises(InputError, match=r"the week from 2024-08-\d\d to .* of its \d+ rows"):
        held.load("sales", august[::5], replace_period="Date")
    assert holds(held, SALES)
    held.load("sales", august[::5], replace_period="Date", force=True)
    assert holds(held, SALES.drop(august.index), august[::5])


def test_a_difference_of_a_few_rows_stops_nothing(held):
    held.load("sales", few := SALES[:700:70])
    held.load("sales", rest := few.drop(few.index[3:7]), replace_period="Date")
    assert holds(held, rest)


def test_repeating_a_pull_that_was_cut_in_local_time_changes_nothing(held):
    sales = ledger(times=True)
    local_month = (sales["Date"] + pd.Timedelta(hours=9)).dt.month
    for month in (7, 8, 9, 10, 8):
        held.load("sales", sales[local_month == month], replace_period="Date")
    assert holds(held, sales)


def test_erased_customers_stay_out_until_they_buy_again(held, export, tmp_path, monkeypatch):
    monkeypatch.setattr(erasures, "today", lambda: datetime.date(2024, 8, 31))
    people = SALES[["CustomerId"]].drop_duplicates()
    gone = people[:5]
    export(days("2024-07-01", "2024-07-31"), "a")
    export(days("2024-08-01", "2024-08-31"), "b")
    held.load("sales", tmp_path / "*.csv")
    held.load("people", people)
    set_up(held, customers="people")
    held.forget(gone)
    held.load("people", people, replace=True)
    assert len(held.sql("from people")) == len(people) - 5

    export(days("2024-09-01", "2024-09-30"), "c")
    rows = days("2024-07-01", "2024-09-30")
    right = rows[~rows["CustomerId"].isin(gone["CustomerId"]) | (rows["Date"] > "2024-08-31")]
    for how in ({"append": True}, {"replace": True}, {"replace_period": "Date"}):
        held.load("sales", tmp_path / "*.csv", **how)
        assert holds(held, right)
    held.load("people", people, append=True)
    assert set(held.sql("from people")["CustomerId"]) == set(right["CustomerId"]) | set(people[5:]["CustomerId"])


def test_erasure_lasts_behind_a_view(held, monkeypatch):
    monkeypatch.setattr(erasures, "today", lambda: datetime.date(2024, 8, 31))
    held.load("sales", days("2024-07-01", "2024-08-31"))
    held.sql("create view bought as select CustomerId as Buyer, Date as Day from sales")
    set_up(held, "bought", "Buyer", "Day")
    held.forget(SALES[["CustomerId"]][:1])
    held.load("sales", SALES, append=True)
    assert holds(held, SALES[(SALES["CustomerId"] != SALES["CustomerId"][0]) | (SALES["Date"] > "2024-08-31")])


def test_a_table_that_is_first_set_up_later_is_cleaned_then(db):
    secret = "zq~Distinctive~9931"
    db.forget(pd.DataFrame({"CustomerId": [secret]}))
    db.load("sales", SALES.replace({"CustomerId": {"C0007": secret}}))
    db.scores.setup("sales", **shops.COLUMNS)
    assert holds(db, SALES[SALES["CustomerId"] != "C0007"])
    assert secret.encode() not in db.store.path.read_bytes()


@pytest.mark.parametrize(
    ("first", "options", "second", "value"),
    [
        ("2.500", {"decimal": ","}, "1.500", 1500),
        ('"2,50"', {}, "1.500", 1500),
        ("13/02/2024", {}, "01/03/2024", pd.Timestamp("2024-03-01")),
        ("01/02/2024", {"date_order": "mdy"}, "01/03/2024", pd.Timestamp("2024-01-03")),
        ("1.10", {"text": ["x"]}, "NULL", "NULL"),
        ("$2.50", {}, "1.50 USD", 1.5),
        ("-2", {}, "+5", 5),
    ],
)
def test_a_table_remembers_how_it_was_read(held, tmp_path, first, options, second, value):
    (file := tmp_path / "a.csv").write_text(f"n,x\n1,{first}\n")
    held.load("t", file, **options)
    file.write_text(f"n,x\n2,{second}\n")
    held.load("t", file, append=True)
    assert held.sql("from t where n = 2")["x"].tolist() == [value]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [("$2.50", "€1.50", r"'\$' in t but in '€'"), ("447700900004", "+447700900004", "without its +")],
)
def test_values_that_would_not_mix_are_not_appended(held, tmp_path, first, second, message):
    (file := tmp_path / "a.csv").write_text(f"n,x\n1,{first}\n")
    held.load("t", file)
    file.write_text(f"n,x\n2,{second}\n")
    with pytest.raises(InputError, match=message):
        held.load("t", file, append=True)


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_extracts_leaves_the_true_rows(held, monkeypatch, seed):
    """Extracts are spans of days as the source had them on some day. Some rows reach the source up to a week late."""
    rng, first_day = np.random.default_rng(seed), pd.Timestamp("2024-07-01")
    sales = ledger(rng.choice([150, 1500]), 60, seed, customers=rng.choice([15, 200]), times=seed % 2)
    sales = pd.concat([sales, sales.sample(frac=0.1, random_state=seed)], ignore_index=True)  # Real sales, twice.
    day, alike = (sales["Date"] - first_day).dt.days, sales.groupby(list(sales)).ngroup()
    arrival = day + (rng.integers(8, size=len(sales)) * (rng.random(len(sales)) < 0.15))[alike]
    is_loaded, is_erased = (day < 10) & (arrival < 10), pd.Series(False, sales.index)
    held.load("sales", sales[is_loaded])
    set_up(held)

    today, extracts = 10, [is_loaded]
    for kind in rng.choice(["rolling", "rolling", "repeat", "older", "late", "erasure"], size=12):
        today += rng.integers(1, 6)
        if kind == "erasure":
            who = rng.choice(sales["CustomerId"][is_loaded & ~is_erased])
            monkeypatch.setattr(erasures, "today", (first_day + pd.Timedelta(days=today)).date)
            held.forget(pd.DataFrame({"CustomerId": [who]}))
            is_erased |= (sales["CustomerId"] == who) & (day <= today)
            continue
        as_of = rng.integers(10, today) if kind == "older" else today
        extract = day.between(as_of - rng.integers(1, 20), as_of) & (arrival <= as_of)
        if kind == "repeat":
            extract = extracts[rng.integers(len(extracts))]
        elif kind == "late":
            extract = (arrival <= today) & (arrival > day) & ~is_loaded
        if not extract.any():
            continue
        try:
            held.load("sales", sales[extract].sample(frac=1, random_state=seed), append=True)
            is_loaded = is_loaded | extract
            extracts.append(extract)
        except InputError:
            assert kind not in ("rolling", "repeat")
        assert holds(held, sales[is_loaded & ~is_erased]), kind


@pytest.mark.parametrize("column", ["Date", "CustomerId"])
def test_a_repeat_with_one_column_rewritten_is_not_taken_for_other_sales(held, column):
    sales = ledger(rows=600, days=20, times=True)
    stored, window = days("2024-07-01", "2024-07-15", sales), days("2024-07-10", "2024-07-20", sales)
    rewritten = {"Date": window["Date"].dt.floor("min"), "CustomerId": window["CustomerId"].str.lower()}[column]
    held.load("sales", stored)
    with pytest.raises(InputError, match=f"with another '{column}'.*--replace-period Date"):
        held.load("sales", window.assign(**{column: rewritten}), append=True)
    refunds = stored[::10].assign(Amount=-stored["Amount"])
    held.load("sales", refunds, append=True)
    assert holds(held, stored, refunds)
