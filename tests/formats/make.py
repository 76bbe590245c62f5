"""Keep a small warehouse of the current format, for every later release to open."""

import lzma
import sys
import tempfile
from pathlib import Path

import liftdb
from liftdb.demo.shop import simulate_shop
from liftdb.store.schema import current_format

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from everything import add_the_rest  # noqa: E402
from shops import COLUMNS  # noqa: E402

with tempfile.TemporaryDirectory() as folder:
    db, shop = liftdb.connect(Path(folder) / "sample.duckdb"), simulate_shop(700, categories=2)
    db.scores.setup(
        shop.history("2024-01", 7), customers=shop.customers, min_customers=20, min_conversions=5, **COLUMNS
    )
    db.scores.refresh("2024-06")
    db.scores.refresh("2024-07")
    add_the_rest(db, customers=1000)
    with db.store.write("compact", compact=True):
        pass
    (HERE / f"{current_format()}.duckdb.xz").write_bytes(lzma.compress(db.store.path.read_bytes()))
