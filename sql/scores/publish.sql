{% from "lib/scores.sql" import curve_name %}
-- Step 7: record the month and what its promises rest on. The swap of the file makes it visible.
{% set this = month | literal %}
insert into _liftdb.score_months
values ({{ this }}, {{ version }}, {{ audience | literal }}, now()::timestamp(0), {{ data_through | literal }}, null);

insert into _liftdb.segments
select {{ this }}, segment, market, category, size, coalesce(basis, 'no earlier month'),
    curve_months, curve_conversions, base_rate, signal_until, false
from _scratch.sizes left join _scratch.promises using (market, category)
order by market, category;

insert into _liftdb.curves
select {{ curve_name(this) }}, {{ this }}, market, category,
    coalesce(fraction, 1), coalesce(lift, 1), coalesce(spline, 1), coalesce(is_corner, true)
from _scratch.sizes left join _scratch.curves using (market, category)
order by market, category, fraction;
