-- Keep the model's curve under its name, and forget what an earlier model of that name scored.
delete from _liftdb.table_scores where model = {{ name | literal }};
delete from _liftdb.table_curves where model = {{ name | literal }};
delete from _liftdb.curves where curve = {{ name | literal }};

insert into _liftdb.table_curves
select {{ name | literal }}, coalesce(min(head), 1), min(curve_conversions), min(base_rate) from _scratch.promises;

insert into _liftdb.curves by name
select {{ name | literal }} as curve, coalesce(fraction, 1) as fraction, coalesce(lift, 1) as lift,
    coalesce(spline, 1) as spline, coalesce(is_corner, true) as is_corner
from (select 1) left join _scratch.curves on true;
