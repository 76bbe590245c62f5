insert into _scratch.promises by name
select 'all' as market, 'all' as category, 1 as curve, head, curve_conversions, base_rate
from _liftdb.table_curves where model = {{ name | literal }};

delete from _liftdb.table_scores where model = {{ name | literal }};
insert into _liftdb.table_scores
select {{ name | literal }}, customer_id, raw_score, probability, rank, reached, count(*) over (), lift_score, lift_floor,
    (select base_rate from _scratch.promises)
from ({{ rows }});

select floor(lift_score)::integer as MinLiftScore, max(reached) as Customers,
    min(lift_score) as PredictedLift, arg_min(lift_floor, lift_score) as LiftFloor
from _liftdb.table_scores where model = {{ name | literal }}
group by all order by all;
