{% from "lib/scores.sql" import no_customer %}
-- The rows that are not purchases, by reason.
select count(*) as total,
    count(*) filter (coalesce({{ lib.text(setup.customer | ident) }} in {{ no_customer }}, true)) as "have no customer",
    count(*) filter ({{ setup.date | ident }} is null) as "have no date"
    {% if setup.amount %}, count(*) filter ({{ setup.amount | ident }}::double <= 0) as "are refunds or free"{% endif %}
from _liftdb_rows
