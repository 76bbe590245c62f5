{% import "lib/uplift.sql" as uplift %}
create or replace macro cumulative_gain(tbl, score, treated, outcome, grp := 'all', propensity := null) as table
with {{ uplift.observed() }},
_ties as (
    select cohort, cutoff, {{ uplift.pool() }} from _observed group by cohort, cutoff
),
_running as (
    select cohort, cutoff, {{ uplift.add_up("over above", "top_") }},
        {{ uplift.add_up("over (partition by cohort)", "all_", ["n", "w", "wy"]) }}
    from _ties
    window above as (partition by cohort order by cutoff desc rows unbounded preceding)
),
_effects as (
    select cohort, cutoff, top_n1, top_n1 + top_n0 as reached, all_n1 + all_n0 as everyone,
        {{ uplift.effect("top_") }} as top_effect, {{ uplift.margin("top_") }} as margin,
        {{ uplift.effect("all_") }} as all_effect
    from _running
)
select cohort as Cohort, cutoff as Score, reached::bigint as Customers, reached / everyone as Fraction,
    top_effect * reached as Gain, (top_effect - margin) * reached as Low, (top_effect + margin) * reached as High,
    {{ lib.ratio("top_effect * reached", "abs(all_effect) * everyone") }} as NormalizedGain,
    case when top_n1 = 0 then 0 else top_effect * top_n1 end as Qini
from _effects
order by cohort, cutoff desc;

comment on macro table cumulative_gain is
    'One row per cohort and score: the extra outcome from treating everyone scored that much or more.';
