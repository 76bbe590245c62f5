"""Find ids that stand for many people, such as the one that a till gives every guest. They would top every list."""

import re
from collections.abc import Collection

from liftdb.scores.backends.backend import Backend, Parts

# All zeros or all nines, perhaps after a prefix; a negative number; or a word for nobody in particular.
PLACEHOLDER_LIKE = re.compile(
    r"\D*(0+|9{3,})|-\d*|\W+|n/?a|nan|none|null|nil"
    r"|(.*[\W_])?(guest|gast|anon|unknown|walk.?in|cash|default|dummy|no.?(customer|email|reply|id)).*",
    re.IGNORECASE,
)
BUSIEST = 20  # Only so many ids of each part are looked at.
# Such an id is a placeholder if it has this share of the recent purchases, and this many times the other ids' mean.
LIKELY_SHARE, LIKELY_MULTIPLE = 0.01, 20
# Any id is one at this share, and this many times the purchases of the tenth busiest. No real customer is so far ahead.
SURE_SHARE, SURE_MULTIPLE, RUNNER_UP = 0.1, 20, 10


def find_placeholders(backend: Backend, customers: Parts, real_ids: Collection[str]) -> dict[str, float]:
    """Return each placeholder among the customers' features, with its share of the recent purchases."""
    rows = backend.fetch("scores/sources/features.busiest", customers=customers, most=BUSIEST).to_pylist()
    customer_count, purchases = sum(row["customers"] for row in rows), sum(row["purchases"] or 0 for row in rows)
    busiest = sorted(((each["slow"], each["id"]) for row in rows for each in row["busiest"] or []), reverse=True)
    if len(busiest) < RUNNER_UP or not purchases:
        return {}
    found = {}
    for own, id in busiest:
        others_mean = (purchases - own) / (customer_count - 1)
        is_likely = own >= LIKELY_SHARE * purchases and own >= LIKELY_MULTIPLE * others_mean
        is_sure = own >= SURE_SHARE * purchases and own >= SURE_MULTIPLE * busiest[RUNNER_UP - 1][0]
        if (is_sure or (is_likely and PLACEHOLDER_LIKE.fullmatch(id.strip()))) and id not in real_ids:
            found[id] = own / purchases
    return found
