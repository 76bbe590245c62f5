-- Format 3 knows whom overlapping lists reached, and tests each holdout's balance. This runs after lists.sql.
create temp table _liftdb_overlaps as
select a.list, b.list as other
from _liftdb.lists a join _liftdb.lists b
    on a.list != b.list and coalesce(a.sent, a.period) <= b.last_day and coalesce(b.sent, b.period) <= a.last_day;

-- One row per list, overlapping list, and customer of the first whom the second contacted.
create temp table _liftdb_reached as
select own.list, other, own.customer_id, own.held_out, own.offer
from _liftdb.list_members own
    join _liftdb_overlaps using (list)
    join _liftdb.list_members theirs on theirs.list = other and theirs.customer_id = own.customer_id
where own.is_first and theirs.is_first and not theirs.held_out;

update _liftdb.list_members m set reached_by = 'stored'
where is_first and exists (from _liftdb_reached r where r.list = m.list and r.customer_id = m.customer_id);

-- Each test sets a sum over an arm (n1 customers) against what a random draw from it and the holdout (n0) would give.
insert into _liftdb.list_balance by name
with customers as (
    select list, bool_or(held_out) as held_out, min(offer) as offer, sum(coalesce(probability, added)) as score
    from _liftdb.list_members group by list, customer_id
),
arms as (
    select list, holdout / (holdout + (1 - holdout) / coalesce(len(offers), 1)) as planned,
        unnest(coalesce(offers, [null])) as offer
    from _liftdb.lists where holdout > 0
),
paired as (
    select a.*, held_out, score, score - avg(score) over (partition by list, a.offer) as distance
    from arms a join customers c using (list)
    where held_out or c.offer is not distinct from a.offer
),
sizes as (
    select list, held_out, offer, count(*)::double as size from _liftdb.list_members where is_first group by all
),
reach as (
    select arm.list, arm.offer, r.other, arm.size as n1, holdout.size as n0,
        count(*) filter (not r.held_out and r.offer is not distinct from arm.offer) / n1 as seen,
        count(*) filter (r.held_out) / n0 as compared_with,
        (seen * n1 + compared_with * n0) / (n1 + n0) as share
    from sizes arm join sizes holdout using (list) join _liftdb_reached r using (list)
    where holdout.held_out and not arm.held_out
    group by arm.list, arm.offer, r.other, arm.size, holdout.size
),
drawn as (
    select list, offer, 'scores' as test, 0 as step,
        count(score) filter (not held_out)::double as n1, count(score) filter (held_out)::double as n0,
        avg(score) filter (not held_out) as seen, avg(score) filter (held_out) as compared_with,
        avg(pow(distance, 2)) as second, avg(pow(distance, 3)) as third
    from paired group by list, offer
    union all by name
    select list, offer, 'reach' as test, 1 as step, other, n1, n0, seen, compared_with,
        greatest(share * (1 - share), 0) as second, share * (1 - share) * (1 - 2 * share) as third
    from reach
),
sums as (
    select list, offer, 'split' as test, 1 as step, avg(held_out::integer) as seen, planned as compared_with,
        count(*) * (seen - planned) as excess, count(*) * planned * (1 - planned) as variance,
        (1 - 2 * planned) / sqrt(variance) as skewness
    from paired group by list, offer, planned
    union all by name
    select list, offer, test, step, other, seen, compared_with,
        (seen - compared_with) * n1 * n0 / (n1 + n0) as excess, second * n1 * n0 / (n1 + n0 - 1) as variance,
        third * (n0 - n1) * sqrt((n1 + n0 - 1) / (n1 * n0)) / nullif(pow(second, 1.5) * (n1 + n0 - 2), 0) as skewness
    from drawn where n1 > 0 and n0 > 0
),
standardized as (
    select *, sign(excess) * greatest(abs(excess) - step / 2, 0) / sqrt(variance) as z from sums where variance > 1e-12
),
deviates as (  -- The long tail of a skewed sum is taken as a gamma's (Wilson and Hilferty 1931).
    select *, case when z * skewness > 1e-6
        then least(abs(z), abs(6 / skewness * (cbrt(1 + skewness * z / 2) - 1) + skewness / 6)) else abs(z) end as d
    from standardized
)
select list, offer, test, other, false as is_other_dropped, seen, compared_with,
    -- Both tails of the normal: a Taylor series near the centre, and Laplace's continued fraction beyond.
    2 * case when d < 3
        then 0.5 - exp(-d * d / 2) / sqrt(2 * pi()) * d *
            {% for k in range(3, 69, 2) %}(1 + d * d / {{ k }} * {% endfor %}1{{ ")" * 33 }}
        else exp(-d * d / 2) / sqrt(2 * pi()) / {% for k in range(1, 41) %}(d + {{ k }} / {% endfor %}d{{ ")" * 40 }}
    end as p_value
from deviates;

drop table _liftdb_reached;
drop table _liftdb_overlaps;
