-- How many ids there are to suppress, how many of them are known, and one that is a member's but for its spelling.
{% macro loosely(id) %}lower(ltrim({{ id }}, {{ "0'" | literal }})){% endmacro %}
with known as (
    select CustomerId as customer_id from CustomerScores
    union all select customer_id from _liftdb.uplift_scores
    union all select {{ lib.text(customer | ident) }} from _scratch.query
),
ids as (
    select distinct customer_id, exists (from known k where k.customer_id = i.customer_id) as is_known
    from _scratch.ids i where customer_id is not null
)
select count(*), count(*) filter (is_known), (
    select min([i.customer_id, m.customer_id])
    from ids i join _scratch.members m on {{ loosely("i.customer_id") }} = {{ loosely("m.customer_id") }}
    where not is_known
)
from ids
