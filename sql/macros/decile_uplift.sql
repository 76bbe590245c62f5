{% import "lib/uplift.sql" as uplift %}
create or replace macro decile_uplift(tbl, score, treated, outcome, bins := 10, grp := 'all', propensity := null) as table
with {{ uplift.observed() }},
_ties as (
    select cohort, cutoff, count(*) as people, {{ uplift.pool() }} from _observed group by cohort, cutoff
),
_wanted as (
    select case when bins >= 1 then bins else error('bins must be 1 or more.') end as _slots
),
_placed as (  -- A tie goes whole into the bin that holds its middle.
    select *, floor(_slots * (sum(people) over above - people / 2) / sum(people) over (partition by cohort)) as slot
    from _ties, _wanted
    window above as (partition by cohort order by cutoff desc rows unbounded preceding)
),
_binned as (
    select cohort, slot, sum(cutoff * people) / sum(people) as predicted, {{ uplift.add_up() }}
    from _placed group by cohort, slot
),
_running as (
    select *, row_number() over above as place, {{ uplift.add_up("over above", "top_", ["n", "w", "wy"]) }}
    from _binned
    window above as (partition by cohort order by slot)
)
select cohort as Cohort, place::integer as Bin, n1::bigint as Treated, n0::bigint as Control,
    predicted as PredictedUplift, {{ uplift.effect() }} as ActualUplift,
    {{ uplift.effect() }} - {{ uplift.margin() }} as Low, {{ uplift.effect() }} + {{ uplift.margin() }} as High,
    {{ uplift.effect("top_") }} * (top_n1 + top_n0) as CumulativeGain
from _running
order by cohort, place;

comment on macro table decile_uplift is
    'One row per cohort and quantile bin of the score, 1 the highest: predicted beside actual uplift.';
