"""What SQL clients, CRMs and spreadsheets put around a table is left out, and no row of data is."""

import io
import zipfile
from datetime import date

import pytest
import xlsxwriter

from liftdb import InputError

HEADER = "Id,Item,Date,Amount\n"
BODY = "101,Garden tools,2025-03-02,10.50\n102,Toys,2025-03-09,20.00\n103,Pet food,2025-03-20,30.25\n"
CLEAN = HEADER + BODY
ROWS = [
    (101, "Garden tools", date(2025, 3, 2), 10.5),
    (102, "Toys", date(2025, 3, 9), 20.0),
    (103, "Pet food", date(2025, 3, 20), 30.25),
]
NAMES = "Id   Item         Date        Amount\n"
RULE = "---- ------------ ---------- -------\n"
LINES = [
    "101  Garden tools 2025-03-02   10.50\n",
    "102  Toys         2025-03-09   20.00\n",
    "103  Pet food     2025-03-20   30.25\n",
]
ALIGNED = NAMES + RULE + "".join(LINES)
BARS = [" " + line.replace(",", " | ") + " " for line in CLEAN.splitlines()]
BOXED = [f"|{line}|\n" for line in BARS]
BORDER = "+-----+------+------+--------+\n"


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return content.getvalue()


def workbook(*below):
    with xlsxwriter.Workbook(content := io.BytesIO(), {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([HEADER.strip().split(","), *ROWS, *below]):
            sheet.write_row(number, 0, row)
    return content.getvalue()


EXPORTS = {
    "sqlcmd": HEADER + "--,----,----,------\n" + BODY + "\n(3 rows affected)\n",
    "psql unaligned": CLEAN.replace(",", "|") + "(3 rows)\n",
    "psql": "\n".join([BARS[0], "-----+------+------+-----", *BARS[1:], "(3 rows)", "", "Time: 0.4 ms"]),
    "mysql": BORDER + BOXED[0] + BORDER + "".join(BOXED[1:]) + BORDER + "3 rows in set (0.00 sec)\n",
    "markdown": BOXED[0] + "|---:|:---|:---|---:|\n" + "".join(BOXED[1:]),
    "results to file": ALIGNED + "\n(3 rows affected)\n\nCompletion time: 2025-04-01T09:12:00\n",
    "pages": "\n" + NAMES + RULE + LINES[0] + "\n" + NAMES + RULE + "".join(LINES[1:]) + "\n3 rows selected.\n",
    "spooled pages": "SQL> select * from t;\n\n"
    + (NAMES + RULE).join(["", LINES[0] + "\n", "".join(LINES[1:])])
    + "\n3 rows selected.\n\nSQL> spool off\n",
    "padded pages": "\n".join(
        [BARS[0], "-----|-----|-----|-----", BARS[1], "", BARS[0], "-----|-----|-----|-----", *BARS[2:]]
    ),
    "padded with tabs": ALIGNED.replace("Toys         ", "Toys\t  ").replace("Item         ", "Item\t  "),
    "aligned without a rule": CLEAN.replace(",", "   "),
    "notes": CLEAN + '\n\n"Orders by account"\nGenerated 2025-04-01 09:12\nExample, Ltd\n"Two\nlines"\n',
    "labelled notes": CLEAN + ",,,\nExported:,2025-04-01,,\n",
    "a note directly below": CLEAN + "Amounts exclude all taxes\n",
    "a count and a seller": CLEAN + "\n3,record(s) downloaded,\nSeller ID : a_shop\n",
    "comment": CLEAN + "# end of report\n",
    "total first": "# -----\n# Purchases\n# -----\n\n" + HEADER + ",,,60.75,Grand total\n" + BODY,
    "the same, with a separator too many": (HEADER + ",,,60.75,Grand total\n" + BODY).replace("\n", ",\n"),
    "total first, in a column": HEADER + "Totals,,,60.75\n" + BODY,
    "total among names": CLEAN + ",Total,,60.75\n",
    "total at both ends": HEADER + ",Total,,60.75\n" + BODY + ",Total,,60.75\n",
    "total with a count": CLEAN + "Grand Totals (3 records),,,60.75\nConfidential\n",
    "total without a label": CLEAN + ",,,60.75\n",
    "rollup": CLEAN + "NULL,NULL,NULL,60.75\n\n(4 rows affected)\n",
    "workbook": workbook(["Total", "", "", 60.75], [], ["For internal use"]),
    "zip": zipped({"out/orders.csv": CLEAN, "__MACOSX/out/._orders.csv": "x", "README.txt": "Hello"}),
    "workbook in a zip": zipped({"orders.xlsx": workbook()}),
}


@pytest.mark.parametrize("way", EXPORTS)
def test_every_export_gives_the_same_table(read, way):
    table = read(EXPORTS[way])
    assert (table.columns, table.fetchall()) == (["Id", "Item", "Date", "Amount"], ROWS)


@pytest.mark.parametrize(
    ("row", "cell"),
    [
        ('1,"The \\"Big\\" one, 12\\"",5', 'The "Big" one, 12"'),
        ("1\tAt the door\\\nC:\\\\new\t5", "At the door\nC:\\new"),
        ('1,"C:\\new\\",5', "C:\\new\\"),
    ],
    ids=["quotes", "line ends", "no escape"],
)
def test_backslash_escapes_are_undone_however_late_they_come(read, row, cell):
    plain = "Id,Text,Amount\n" + "2,\\N,6\n" * 1500
    rows = read(plain.replace(",", row[1]) + row + "\n").fetchall()
    assert (len(rows), rows[0], rows[-1]) == (1501, (2, None, 6), (1, cell, 5))


def test_what_was_left_out_is_quoted(read, caplog):
    read(EXPORTS["workbook"])
    assert "totals of file.csv: 'Total 60.75'" in caplog.text
    assert "notes below the rows of file.csv: 'For internal use'" in caplog.text


def test_a_total_without_a_label_may_hold_a_rate(read, caplog):
    assert len(read("Page,Views,Bounces\n/a,12,10%\n/b,3,20%\n,15,12%\n")) == 2
    assert len(read("Page,Views,Depth\n/a,12,1.5\n/b,3,2.5\n,15,1.7\n")) == 3
    assert "Kept the row '15 1.7'" in caplog.text


def test_a_padded_null_is_missing(read):
    table = read("| Customer | Spend |\n|---|---|\n| Ann      | 1 |\n| NULL     | 2 |\n")
    assert table.fetchall() == [("Ann", 1), (None, 2)]


def test_a_total_that_does_not_add_up_is_kept_and_named(read, caplog):
    assert len(read(CLEAN + ",Total,,99\n")) == 4
    assert "Kept the row 'Total 99'" in caplog.text


@pytest.mark.parametrize(
    ("text", "count"),
    [
        pytest.param("Name,Spend\nShell,1\nEsso,2\nTotal,7\n", 3, id="a customer named Total"),
        pytest.param(
            "Name,City,Spend\nTotal,,7\nShell,Oslo,1\nEsso,Rome,2\n", 3, id="the same, first and with a blank"
        ),
        pytest.param("Source,Medium,Users\n(direct),(none),\ngoogle,cpc,4\n", 2, id="words in brackets, first"),
        pytest.param(CLEAN + ",,,5.00\n", 4, id="an amount that is no sum"),
        pytest.param(CLEAN + ",Toys,2025-03-21,60.75\n", 4, id="a sum by chance"),
        pytest.param(CLEAN + ",,,\n104,,,\n", 4, id="an id alone"),
        pytest.param(CLEAN + "\nguest,Toys,2025-03-21,\n", 4, id="a row below a gap"),
        pytest.param("Name,Spend\nAnn,1\nBo Li,\n", 2, id="a name alone"),
        pytest.param("Name,Spend\n\nAnn,1\n\nBo Li,\n", 2, id="the same, where every row is below a gap"),
        pytest.param("Name\nAnn\n\nBo Li\n", 2, id="one column"),
        pytest.param('Id,Text\n1,a\n2,"Dear Bo\n\n-----\n(3 rows)\nRegards"\n', 2, id="a cell of many lines"),
        pytest.param(ALIGNED + "104  Toys\n", 4, id="aligned, with blanks at the end"),
    ],
)
def test_a_row_of_data_is_kept(read, caplog, text, count):
    assert len(read(text)) == count
    assert "Left out" not in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "104,To", "Line 5 .* cut short"),
        (CLEAN + "\n104", "cut short"),
        ("Name,Spend\nAnn,1\nBo Li", "cut short"),
        (ALIGNED + "104  Toy", "Line 6 .* cut short"),
        (NAMES + RULE + LINES[0] + "102  Toys and garden games 2025-03-09 20\n" + LINES[2], "Line 4"),
        (CLEAN + "(5 rows)\n", "has 5 rows, but 3"),
        (CLEAN + "(3 rows)\n\nName,Spend\nAnn,1\n", "Line 5"),
        (BORDER + BOXED[0] + BORDER + BOXED[1], "border .* cut short"),
        (HEADER + "(0 rows)\n", "no rows"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "one table.*'a.csv', 'b.csv'"),
        (zipped({"a.csv": CLEAN})[:-30], "cut short"),
    ],
    ids=range(11),
)
def test_an_export_that_is_not_whole_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_the_ends_of_a_long_file_are_found(read):
    body = "".join(f"Shop {number},2\n" for number in range(20_000))
    table = read("Name,Spend\n" + body + "Total,40000\n\nFor internal use\n")
    assert table.aggregate("count(*), sum(Spend)").fetchall() == [(20_000, 40_000)]
