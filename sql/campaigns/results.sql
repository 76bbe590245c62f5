{% from "lib/scores.sql" import stored %}
-- Renew the results of one month's lists. The arms were drawn by customer, so a customer counts once, and
-- converts by buying any category that they were listed for.
{% set this = month | literal %}
{% set lists = "(select list from _liftdb.lists where month = " ~ this ~ ")" %}
update _liftdb.list_members m
set converted = exists (
    from {{ stored("outcomes", [files]) }} o
    where o.month = {{ this }} and o.outcome = 1 and o.customer_id = m.customer_id and o.category = coalesce(m.category, o.category)
)::integer
where list in (select list from _liftdb.lists where month = {{ this }} and not is_foreign) and exists (
    from _liftdb.segments s where s.month = {{ this }} and s.is_checked and s.category = coalesce(m.category, s.category)
);

create or replace temp table _liftdb_listed as
select *, count(*) filter (not held_out) over (partition by customer_id) as contacts
from (
    select list, customer_id, bool_or(held_out) as held_out, max(converted) as converted,
        1 - list_aggregate(list(1 - expected order by category), 'product') as expected
    from _liftdb.list_members where list in {{ lists }}
    group by list, customer_id
);

delete from _liftdb.list_results where month = {{ this }};
insert into _liftdb.list_results
with counts as (
    select list, count(*) filter (not held_out) as contacted, count(*) filter (held_out) as held,
        round(sum(expected) filter (not held_out), 4) as expected_conversions, round(coalesce(avg(expected), 0.5), 9) as rate,
        sum(converted) filter (not held_out) as conversions, sum(converted) filter (held_out) as holdout_conversions,
        count(*) filter (held_out and contacts > 0) as muddied, count(*) filter (not held_out and contacts > 1) as twice
    from _liftdb_listed
    group by list
)
select list, {{ this }}, contacted, held, expected_conversions,
    -- The effect that a two-sided test at 5% finds four times in five.
    ({{ lib.z95 }} + 0.8416) * sqrt(rate * (1 - rate) * ({{ lib.ratio("1", "contacted") }} + {{ lib.ratio("1", "held") }})),
    conversions, holdout_conversions, e.Effect, e.Low, e.High, e.PValue, muddied, twice
from counts left join experiment_effect('_liftdb_listed', not held_out, converted, grp := list) e on e.Cohort = list;
