"""Refuse at once a job so big, or so finely cut, that a wrong column must have been named."""

from liftdb.sql import InputError
from liftdb.terms.setup import Setup

MOST_CATEGORIES, MOST_MARKETS, MOST_SEGMENTS = 2_000, 2_000, 250_000
MANY_MARKETS, FEWEST_IN_A_MARKET = 100, 3  # So many markets must average so many customers.


def require_sane_extent(setup: Setup, customers: int, markets: int, categories: int) -> None:
    fewer_categories = "Name a broader column as --category, or choose some of them with --only."
    fewer_markets = "Name a broader column as --market, such as a region, or leave it out."
    if categories > MOST_CATEGORIES:
        raise InputError(
            f"{setup.category!r} has {categories:,} categories to score, and the limit is {MOST_CATEGORIES:,}. "
            f"Is it a product code? {fewer_categories}"
        )
    if markets > MOST_MARKETS or (markets > MANY_MARKETS and customers < FEWEST_IN_A_MARKET * markets):
        raise InputError(
            f"{setup.market!r} cuts {customers:,} customers into {markets:,} markets. There may be {MANY_MARKETS}, or "
            f"up to {MOST_MARKETS:,} if they average {FEWEST_IN_A_MARKET} customers. {fewer_markets}"
        )
    if markets * categories > MOST_SEGMENTS:
        raise InputError(
            f"The {markets:,} markets of {setup.market!r} by the {categories:,} categories of {setup.category!r} make "
            f"{markets * categories:,} segments, and the limit is {MOST_SEGMENTS:,}. {fewer_categories} {fewer_markets}"
        )
