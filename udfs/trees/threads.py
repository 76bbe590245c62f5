"""Keep training within the user's --threads."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def at_most(threads: int | None) -> Iterator[None]:
    """Limit XGBoost and the linear algebra for a block. None is every core."""
    import xgboost
    from threadpoolctl import threadpool_limits

    with threadpool_limits(threads), xgboost.config_context(nthread=threads or 0):
        yield
