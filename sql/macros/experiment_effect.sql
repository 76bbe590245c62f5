{% import "lib/uplift.sql" as uplift %}
create or replace macro experiment_effect(tbl, treated, outcome, grp := 'all', propensity := null) as table
with {{ uplift.observed(ranked=false) }},
_pooled as (
    select cohort, bool_and(response in (0, 1) and mass = 1) as is_proportion, {{ uplift.pool() }}
    from _observed group by cohort
),
_arms as (
    select cohort, is_proportion, n1, n0, {{ uplift.mean(1) }} as mean1, {{ uplift.mean(0) }} as mean0,
        {{ uplift.variance(1) }} as variance1, {{ uplift.variance(0) }} as variance0, (wy1 + wy0) / (w1 + w0) as rate
    from _pooled
),
_tested as (  -- Two proportions get the pooled z-test, anything else Welch's t-test.
    select *, sqrt(variance1 + variance0) as noise,
        (mean1 - mean0) / nullif(case when is_proportion
            then sqrt(rate * (1 - rate) * (1 / nullif(n1, 0) + 1 / nullif(n0, 0)))
            else sqrt(variance1 + variance0) end, 0) as statistic,
        case when not is_proportion then pow(variance1 + variance0, 2)
            / nullif(variance1 * variance1 / (n1 - 1) + variance0 * variance0 / (n0 - 1), 0) end as freedom
    from _arms
),
_logged as (
    select *, (freedom - 0.5) * ln(1 + statistic * statistic / freedom) as y, 48 * pow(freedom - 0.5, 2) as b
    from _tested
),
_normal as (  -- Student's t as a normal deviate (Hill 1970), and its 97.5% point (Fisher's expansion).
    select *, coalesce(
            sqrt(y) * (1 + (y + 3 - (((0.4 * y + 3.3) * y + 24) * y + 85.5) / (0.8 * y * y + 100 + b)) / b),
            abs(statistic)) as deviate,
        noise * ({{ lib.z95 }} + coalesce(
            (2.3722712 + (2.8224986 + (2.5558497 + 1.5895341 / freedom) / freedom) / freedom) / freedom, 0)) as margin
    from _logged
)
select cohort as Cohort, n1::bigint as Treated, n0::bigint as Control, mean1 as TreatedMean, mean0 as ControlMean,
    mean1 - mean0 as Effect, mean1 - mean0 - margin as Low, mean1 - mean0 + margin as High,
    statistic as Z, 2 * {{ lib.normal_tail("deviate") }} as PValue
from _normal
order by cohort;

comment on macro table experiment_effect is
    'One row per cohort: the treated mean minus the control mean, with its 95% interval and two-sided test.';
