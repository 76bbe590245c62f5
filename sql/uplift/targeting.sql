{#- Test whether the effect rises with its prediction. `rows` are the folds after the first, each predicted by the
    `earlier` rows before it, with the `remainder` of the outcome that the features did not foretell.

    Were the effect the same for all, a centred prediction times the remainder would have one mean in both arms. The
    test is of the difference of those two means. A fold counts by the root of the rows that its model learned from. -#}
{% import "lib/effects.sql" as effects -%}
with by_fold as (
    select fold, avg(predicted) as fold_mean, stddev_pop(predicted) as fold_spread, min(predicted) < max(predicted) as varies
    from {{ rows }} group by fold
),
by_arm as (
    select side, sum(mass * remainder) / sum(mass) as arm_mean from {{ rows }} group by side
),
products as materialized (
    select 'all' as cohort, unit, side, mass,
        case when varies then sqrt(earlier) * (predicted - fold_mean) / fold_spread else 0 end as emphasis,
        emphasis * (remainder - arm_mean) as response
    from {{ rows }} join by_fold using (fold) join by_arm using (side)
),
compared as (
    select n1 + n0 as people, {{ effects.effect() }} as difference,
        {{ effects.variance(1, is_clustered) }} + {{ effects.variance(0, is_clustered) }} as seen_variance,
        -- A small arm with few conversions shows too little spread, so the variance is at least that of arms alike,
        -- in which any row might have fallen in either. Its mass in the other arm would be mass / (mass - 1).
        (select sum(response * response * (mass + mass / (mass - 1))) from products) / (w1 * w0) as pooled_variance
    from ({{ effects.tally("products", "cohort", is_clustered) }})
),
tested as (
    select people, {{ "freedom" if is_clustered else "null::double as freedom" }}, {{ effects.t95("freedom") }} as critical,
        case when seen_variance is not null
            then coalesce({{ lib.ratio("difference", "sqrt(greatest(seen_variance, pooled_variance))") }}, 0) end as statistic
    from compared{{ ", (%s)" % effects.cluster_allowance("products") if is_clustered }}
),
normal as (
    select people, {{ effects.deviate("statistic", "freedom", "critical") }} as deviate from tested
)
select people::bigint as targeting_rows, {{ lib.normal_tail("deviate") }} as targeting_p_value from normal
