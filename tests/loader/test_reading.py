"""A file as people save it gives the rows of a clean one, or a message that names the cause."""

import gzip
import zipfile
from datetime import date, datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

from liftdb import InputError, loader

CLEAN = "id,name,day,spend\n007,José,2024-01-31,1234.5\n7,NA,2024-02-01,\n"
ROWS = [("007", "José", date(2024, 1, 31), 1234.5), ("7", "NA", date(2024, 2, 1), None)]


def column(read, cells, name="x", **options):
    table = read(f"row\t{name}\n" + "".join(f"r\t{cell}\n" for cell in cells), **options)
    return [row[1] for row in table.fetchall()]


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "german": "sep=;\nid;name;day;spend\n007;José;31.01.2024;1.234,50 €\n7;NA;01.02.2024;NA\n",
    "american": 'id,name,day,spend\n007,José,1/31/24,"$1,234.50"\n7,NA,2/1/24,#N/A\n',
    "runs of spaces": " id name   day spend\n007 José 20240131 1234.5\n  7   NA 20240201 .\n",
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1),
    "utf-16": CLEAN.encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Sales report\nExported,2024-03-01\n\n" + CLEAN,
    "padded title": "Sales report,,,\n,,,\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "stray spaces": CLEAN.replace(",", " , ").replace("5\n", "5\xa0\n"),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "row numbers": ",id,name,day,spend\n0,007,José,2024-01-31,1234.5\n1,7,NA,2024-02-01,\n",
    "row names from R": "id,name,day,spend\n1,007,José,2024-01-31,1234.5\n2,7,NA,2024-02-01,NA\n",
    "header repeated": CLEAN.replace("\n7,", "\nid,name,day,spend\n7,"),
    "units": CLEAN.replace("spend\n", "spend\n-,,,(USD)\n"),
    "totals": CLEAN + "Total,,,1234.5\n,,,\n",
    "json": '[{"id": "007", "name": "José", "day": "2024-01-31", "spend": 1234.5},\n'
    '{"id": 7, "name": "NA", "day": "2024-02-01", "spend": null}]',
    "json lines": '{"id": "007", "name": "José", "day": "2024-01-31", "spend": 1234.5}\n'
    '{"id": 7, "name": "NA", "day": "2024-02-01"}',
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(read, way):
    table = read(SAVED[way])
    assert (table.columns, table.fetchall()) == (["id", "name", "day", "spend"], ROWS)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-2", "3.0", "NA"], [1, -2, 3, None]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1e-3", ".5"], [1.234, 0.001, 0.5]),
        (["1 234,5", "−2,25"], [1234.5, -2.25]),
        (["(12.50)", "-$3", "$-4", "5.5-", "+6"], [-12.5, -3.0, -4.0, -5.5, 6.0]),
        (["1'234.5", "12,34,567.5"], [1234.5, 1234567.5]),
        (["+447700900513", "447700900514"], ["+447700900513", "447700900514"]),
        (["+1001", "+1002"], ["+1001", "+1002"]),
        (["+1000000", "-5"], [1000000, -5]),
        (["Jan 1, 2025 1:03:14\u202fPM"], [datetime(2025, 1, 1, 13, 3, 14)]),
        (["12%", "7.5 %"], [0.12, 0.075]),
        (["TRUE", "false", ""], [True, False, None]),
        (["Yes", "No"], ["Yes", "No"]),
        (["007", "7", "NA"], ["007", "7", None]),
        (["12345678901234567891", "1"], ["12345678901234567891", "1"]),
        (["123456789012345678", "0.5"], ["123456789012345678", "0.5"]),
        (["1510540825.1706468854", "1.5"], ["1510540825.1706468854", "1.5"]),
        (["1510540825,1706468854", "1,5"], ["1510540825,1706468854", "1,5"]),
        (["0.12345678901234567891", "0.12345678901234567892"], ["0.12345678901234567891", "0.12345678901234567892"]),
        (["123456789.12345679", "0.10000000000000001", "0.33333333333333333333"], [123456789.12345679, 0.1, 1 / 3]),
        (["123456789.1200000000", "1.000000000000000056e-01"], [123456789.12, 0.1]),
        (["$1.50", "€2.50"], ["$1.50", "€2.50"]),
        (["1.50 USD", "2.50 EUR"], ["1.50 USD", "2.50 EUR"]),
        (["A$1.50", "$2.50"], ["A$1.50", "$2.50"]),
        (["$1.50", "2%"], ["$1.50", "2%"]),
        (["R$ 1.234,50", "-R$ 2,00"], [1234.5, -2.0]),
        (["CHF 1'234.50", "CHF -2.50", "CHF3.50"], [1234.5, -2.5, 3.5]),
        (["1.50 EUR", "(2 EUR)", "3"], [1.5, -2.0, 3.0]),
        (["12,50 kr.", "1.200,00 kr."], [12.5, 1200.0]),
        (["PEN101", "PEN102"], ["PEN101", "PEN102"]),
        (["101PEN", "102PEN"], ["101PEN", "102PEN"]),
        (["CHF 5.-", "CHF 6.50", "CHF -1'200.–"], [5.0, 6.5, -1200.0]),
        (["1.200,- €", "5,-- €", "2,50-"], [1200.0, 5.0, -2.5]),
        (["2024-01-31 23:00 America/New_York"], [datetime(2024, 2, 1, 4)]),
        (["SKU 1", "SKU 2"], ["SKU 1", "SKU 2"]),
        (["'-11.70", "5", "#NULL!"], [-11.7, 5.0, None]),
        (["01JAN2025", "1jan25"], [date(2025, 1, 1)] * 2),
        (["01JAN2025:00:56:48"], [datetime(2025, 1, 1, 0, 56, 48)]),
        (
            [f"2024-07-31 {time}" for time in ("23:00 EDT", "11:00:00 PM America/New_York", "20:00 (PDT)")]
            + ["2024-08-01T05:00+02:00[Europe/Paris]", "2024-08-01 04:00 GMT+01"],
            [datetime(2024, 8, 1, 3)] * 5,
        ),
        (["2024-01-31 23:00 CST"], ["2024-01-31 23:00 CST"]),
        (["2024-01-31 23:00 No/Where"], ["2024-01-31 23:00 No/Where"]),
        (["12E3", "45E6"], ["12E3", "45E6"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["ZA", "NA", "None", "NULL"], ["ZA", "NA", "None", None]),
        (["20240131.0", ""], [date(2024, 1, 31), None]),
        (["2017-06", "2017-07"], ["2017-06", "2017-07"]),
        (["2024-02-30", "2024-01-01"], ["2024-02-30", "2024-01-01"]),
        (["5 Jan 2024", "January 5th, 2024", "05-JAN-24", "Fri, 5 Jan 2024", "2024/1/5"], [date(2024, 1, 5)] * 5),
        (["1/31/2024 12:05 AM", "2/1/2024 1:00:30 pm"], [datetime(2024, 1, 31, 0, 5), datetime(2024, 2, 1, 13, 0, 30)]),
        (["2024-01-31", "2024-01-31 10:00"], [datetime(2024, 1, 31), datetime(2024, 1, 31, 10)]),
        (["2024-01-31T23:00:00-05:30", "2024-02-01 04:30:00Z"], [datetime(2024, 2, 1, 4, 30)] * 2),
    ],
)
def test_cells_are_read_as_people_mean_them(read, cells, values):
    assert list(map(repr, column(read, cells))) == list(map(repr, values))


@pytest.mark.parametrize(
    ("first", "last", "values"),
    [
        ("7", "007", ["7", "007"]),
        ("536365", "C536379", ["536365", "C536379"]),
        ("1", "1.5", [1.0, 1.5]),
        ("$1.50", "€1.50", ["$1.50", "€1.50"]),
        ("1.5", "1510540825.1706468854", ["1.5", "1510540825.1706468854"]),
        ("", "3", [None, 3]),
        ("01/02/2024", "13/02/2024", [date(2024, 2, 1), date(2024, 2, 13)]),
        ("01/01/2024", "02/13/2024", [date(2024, 1, 1), date(2024, 2, 13)]),
        ("1.234", "1,5", [1234.0, 1.5]),
    ],
)
def test_the_last_row_counts_as_much_as_the_first(read, monkeypatch, first, last, values):
    monkeypatch.setattr(loader.tables, "SAMPLE_CELLS", 0)
    assert column(read, [first] * 3000 + [last])[-2:] == values


def test_a_late_surprise_in_a_long_file(read):
    cells = column(read, [*range(250_000), "007", "C536379"])
    assert cells == [*map(str, range(250_000)), "007", "C536379"]


@pytest.mark.parametrize(
    ("cell", "option", "answer", "value"),
    [
        ("01/02/2024", "date_order", "dmy", date(2024, 2, 1)),
        ("01/02/2024", "date_order", "mdy", date(2024, 1, 2)),
        ("1,234", "decimal", ",", 1.234),
        ("1,234", "decimal", ".", 1234),
    ],
)
def test_what_a_column_cannot_tell_is_asked(read, cell, option, answer, value):
    with pytest.raises(InputError, match=f"'x'.*{cell}.*liftdb load.*--{option.replace('_', '-')}"):
        column(read, [cell])
    assert column(read, [cell], **{option: answer}) == [value]
    assert column(read, [cell], text=["X"]) == [cell]


def test_years_first_in_two_digits_are_not_taken_for_days(read):
    with pytest.raises(InputError, match="--date-order ymd"):
        column(read, ["24-01-05", "24-01-28"])


def test_other_columns_settle_an_open_one(read):
    table = read("a;b;c;d\n01.02.2024;13.02.2024;1.234;0,5\n")
    assert table.fetchall() == [(date(2024, 2, 1), date(2024, 2, 13), 1234, 0.5)]


def test_an_id_that_looks_like_a_date_stays_an_id(read):
    assert column(read, ["20240131"], name="order_id") == [20240131]


@pytest.mark.parametrize("cells", [["John Smith", "Ann Lee"], ["1", "2"], ["Shop 1", "Shop 2"]])
def test_one_column_stays_one(read, cells):
    assert [str(cell) for (cell,) in read("\n".join(["name", *cells])).fetchall()] == cells


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,spend\n", "header but no rows"),
        (gzip.compress(CLEAN.encode() * 99)[:-12], "cut short"),
        ("id,ID\n1,2\n", "more than one column named 'id'"),
        ("1,a,2.5\n2,b,3.5\n", "Line 1 .* where the column names should be"),
        (CLEAN + "8,Bo\n", "Line 4 .* before the column 'day'"),
        (CLEAN + "8,Lee, Bo,2024-01-01,2\n", "Line 4 .* after the last column, 'spend'"),
        (CLEAN + '8,"Bo,2024-01-01,2\n9,Al,2024-01-01,2\n', "Line 4 .*quote"),
        ('{"id": 1}\n{"id": ', "not valid JSON"),
        ('{"rows": [{"id": 1}]}', "one object per row"),
        (b"PAR1 and no more", "cannot be read as Parquet"),
        (b"PK\x03\x04 and no more", "as a workbook"),
        (",".join(f"c{n}" for n in range(6000)) + "\n" + "1," * 5999 + "1", "limit is 5,000"),
        ("a\n" + "x" * 2_000_001, "Line 2 .* limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_zip_is_named(read, tmp_path, method):
    with zipfile.ZipFile(path := tmp_path / "sales.zip", "w", method) as archive:
        archive.writestr("sales.csv", CLEAN * 99)
    whole = path.read_bytes()
    with pytest.raises(InputError, match=r"Cannot unzip sales\.zip"):
        read(whole[:50] + b"\xff" * 20 + whole[70:], "sales.zip")


def test_an_id_keeps_its_digits_as_a_json_number(read):
    assert read('{"id": 1510540825.1706468854}').fetchall() == [("1510540825.1706468854",)]


def test_the_encoding_can_be_given(read):
    content = "id,city\n1,Łódź\n".encode("cp1250")
    assert read(content, encoding="cp1250").fetchall() == [(1, "Łódź")]
    with pytest.raises(InputError, match=r"Line 2 .*--encoding"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize("name", ['it\'s "{{ x }}";--.csv', "a[1]*.csv", "顧客.csv"])
def test_any_name_works(read, tmp_path, name):
    frame = pd.DataFrame({name: [1], "cell": ["x"], "bare": [" 2"], "part": ["5 Jan 2024"]})
    frame.to_parquet(tmp_path / name)
    assert read(tmp_path / name).fetchall() == [(1, "x", "2", date(2024, 1, 5))]
    for text in (frame.to_csv(), frame.to_json(orient="records")):
        table = read(text, name)
        assert (table.columns, table.fetchall()) == (list(frame), [(1, "x", 2, date(2024, 1, 5))])


def test_a_workbook(read, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Cover").write(0, 0, "Sales")
        rows = [["Report"], [], ["id", "code", "day", "rate"], [42.0, "007", date(2024, 2, 1), 1.25e-12]]
        sheet = book.add_worksheet("Orders")
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row)
        book.add_worksheet("Other").write_column(0, 0, ["n", 5])
    assert read(path).fetchall() == [(42, "007", date(2024, 2, 1), 1.25e-12)]
    assert read(path, sheet="other").fetchall() == [(5,)]
    with pytest.raises(InputError, match="'Cover', 'Orders', 'Other'"):
        read(path, sheet="Nope")


def test_a_frame_keeps_its_types_and_a_named_index(read):
    frame = pd.DataFrame(
        {
            "code": ["1", "2"],
            "mixed": [42.0, "A"],
            "day": ["31/01/2024", "01/02/2024"],
            "at": pd.to_datetime(["2024-01-31 23:00", None]).tz_localize("America/New_York"),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "kind": pd.Categorical(["a", None]),
            0: [float("nan"), 1.5],
        },
        index=[9, 9],
    )
    rows = [
        ("1", "42", date(2024, 1, 31), datetime(2024, 2, 1, 4), "2024-01", "a", None),
        ("2", "A", date(2024, 2, 1), None, "2024-02", None, 1.5),
    ]
    assert read(frame).fetchall() == read(frame.set_index("code")).fetchall() == rows
    assert read(frame.set_index(["code", "day"], drop=False)).fetchall() == rows
    assert read(pa.table({"x": [float("nan")], "date": [20240131]})).fetchall() == [(None, date(2024, 1, 31))]


def test_nanoseconds_with_a_time_zone_become_utc(read):
    moments = pd.to_datetime(["2024-01-31 23:30"]).tz_localize("America/New_York").as_unit("ns")
    assert read(pd.DataFrame({"at": moments})).fetchall() == [(datetime(2024, 2, 1, 4, 30),)]


def test_a_type_that_is_refused_is_named_with_its_column(read):
    objects = pl.DataFrame([pl.Series("odd", [object()], dtype=pl.Object)])
    for frame in (objects, pa.table({"odd": pa.array([1], pa.decimal256(50, 2))})):
        with pytest.raises(InputError, match=r"'odd' has the type (Object|decimal256)"):
            read(frame)


def test_files_are_matched_by_name_and_typed_together(read, tmp_path):
    (tmp_path / "a.csv").write_text("id,day\n7,01/02/2024\n")
    (tmp_path / "b.csv").write_text("DAY;Id\n13/02/2024;007\n")
    (tmp_path / "b copy.csv").write_text("DAY;Id\n13/02/2024;007\n")
    assert read(tmp_path / "*.csv").fetchall() == [("7", date(2024, 2, 1)), ("007", date(2024, 2, 13))]
    (tmp_path / "c.csv").write_text("id,when\n1,2\n")
    with pytest.raises(InputError, match="'day', 'when'"):
        read(tmp_path / "*.csv")


@pytest.mark.parametrize("name", ["superstore.xlsx", "superstore-semicolon.csv.gz", "superstore-mac.csv.gz"])
def test_superstore(read, data, name):
    days = """strftime(min("Order Date"), '%d %b'), strftime(max("Order Date"), '%d %b')"""
    summary = read(data / name).aggregate(f'count(*), count(distinct "Customer ID"), round(sum(Sales), 2), {days}')
    assert summary.fetchall() == [(9994, 793, 2297200.86, "03 Jan", "30 Dec")]


def test_cdnow(read, data):
    summary = read(data / "cdnow.txt.gz").aggregate("count(*), count(distinct customer_id), min(date), max(date)")
    assert summary.fetchall() == [(69659, 23570, date(1997, 1, 1), date(1998, 6, 30))]


def test_welfare_loses_its_row_numbers_and_hillstrom_keeps_its_identical_rows(read, data):
    assert read(data / "welfare.csv").columns[:2] == ["Y", "D"]
    table = read(data / "hillstrom.csv.gz")
    assert (len(table), len(table) - len(table.distinct())) == (64000, 6562)
