"""A file of offers as people save it, read in a dry run."""

import pytest
import shops
import xlsxwriter

from liftdb import InputError
from liftdb.campaigns.making.offers import read_offers

OFFERS = "Offer,CategoryCode,Cost,Value,Discount,Increase\ncoupon,3705,0.5,20,2,0.4\nvoucher,3812,0.5,25,2.5,0.3\n"


@pytest.fixture
def read(db, tmp_path):
    with shops.held(db, tmp_path) as held:
        yield lambda file: read_offers(held.store.session, file, ["3705", "3812"], has_gains=False)


def test_a_note_directly_under_the_offers_is_left_out(read, tmp_path):
    (file := tmp_path / "offers.csv").write_text(OFFERS + "Costs exclude VAT\n")
    assert [(terms.offer, terms.discount) for terms in read(file)] == [("coupon", 2), ("voucher", 2.5)]


def test_a_dry_run_shows_the_line_of_a_short_row(shop, tmp_path):
    (file := tmp_path / "offers.csv").write_text(OFFERS + "gift,3812,0.5,25\n")
    with pytest.raises(InputError, match=r"Line 4 of offers\.csv ends before the column 'Discount'"):
        shop.list.plan("p", offers=file, dry_run=True)


def test_a_discount_that_a_workbook_shows_as_a_percentage_is_refused(read, tmp_path):
    with xlsxwriter.Workbook(file := tmp_path / "offers.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", OFFERS.split()[0].split(","))
        sheet.write_row("B3", ["coupon", 3705, 0.5, 20, None, 0.4])
        sheet.write("F3", 0.1, book.add_format({"num_format": "0.0%"}))
    with pytest.raises(InputError, match="Discount: '10%' must be money"):
        read(file)
