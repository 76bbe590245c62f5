-- Training rows, drawn by a seeded hash: converters and others each at their own rate, and weighted back.
-- Hashing the customer and the category apart, then mixing, is far cheaper than hashing every pair.
create or replace table _scratch.drawn as
with customers as (
    select customer_id, {{ lib.digest("customer_id", seed ~ ":" ~ month) }} as digest
    from (select distinct customer_id from {{ customers }})
),
categories as (
    select category, {{ lib.digest("category", month ~ ":" ~ seed) }} as digest
    from (select unnest({{ categories | literal }}::varchar[]) as category)
),
drawn as (
    select category, customer_id, xor(customers.digest, categories.digest) / 4294967296 as draw,
        case when outcomes.customer_id is null then 0 else outcomes.outcome end as label,
        case when label = 1 then {{ converter_rate | literal }} else {{ other_rate | literal }} end as rate
    from _liftdb_candidates
        join customers using (customer_id) join categories using (category)
        left join _scratch.outcomes using (customer_id, category)
)
select category, customer_id, label, 1 / rate as weight, draw / rate as draw, {{ month | literal }} as month,
    {{ lib.uniform("customer_id", seed) }} < 0.15 as is_stopping
from drawn
where draw < rate and label is not null;

select inputs, drawn.* from _liftdb_candidates join _scratch.drawn using (category, customer_id)
