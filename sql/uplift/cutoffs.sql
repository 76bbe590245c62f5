{#- Value each cut-off of the `ranked` rows. The training rows, predicted out of fold, choose how far down to go:
    as far as a profit is predicted, unless they clearly show that the last part of that loses money.
    The held-out rows say what each cut-off is worth. -#}
{% import "lib/profit.sql" as profit -%}
delete from _liftdb.uplift_policies where experiment = {{ name | literal }};

insert into _liftdb.uplift_policies by name
with {{ profit.earned(tried, apart=true) }},
earned as (
    select ranked.*, profit, pow(ranked.value * surprise, 2) * pooling as pooled_square
    from {{ ranked }} as ranked join _earned using (customer, arm)
),
by_unit as (  -- The variance is of units' totals, so a row adds to its unit's square.
    {% if is_clustered -%}
    select *, count(*) over (partition by unit) as unit_size,
        profit * (2 * sum(profit) over (partition by unit order by reached) - profit) as added_square
    {%- else -%}
    select *, 1 as unit_size, profit * profit as added_square
    {%- endif %}
    from earned
),
curves as materialized (
    select held_out, predicted, reached, everyone, is_affordable,
        sum(profit) over above / everyone as earnings,
        (sum(added_square) over above - 2 * earnings * sum(profit * unit_size) over above
            + earnings * earnings * sum(unit_size) over split) / everyone / everyone as variance,
        sum(pooled_square) over above / everyone as pooled_variance,
        predicted is distinct from lead(predicted) over above or is_affordable <> lead(is_affordable) over above as can_end
    from by_unit
    window split as (partition by held_out), above as (partition by held_out order by reached rows unbounded preceding)
),
cutoffs as (  -- About one for each hundredth. Only the end of the budget or of the profitable rows adds another.
    from curves where held_out and can_end
    qualify reached = max(reached) over (partition by ceil(100 * reached / everyone), predicted > 0, is_affordable)
),
options as (
    select cutoffs.predicted as cutoff, cutoffs.reached / cutoffs.everyone as fraction, cutoffs.earnings,
        {{ profit.margin("cutoffs.variance", "cutoffs.pooled_variance") }} as margin,
        cutoffs.is_affordable as within_budget, training.earnings as training_earnings,
        greatest(training.variance, training.pooled_variance) as training_variance
    from cutoffs cross join ({{ profit.allowances("(from %s where held_out)" % tried, is_clustered) }})
        join curves as training on not training.held_out
            and training.reached = ceil(cutoffs.reached * training.everyone / cutoffs.everyone)
    union all
    select null, 0, 0, 0, true, 0, 0
),
judged as (  -- The best of a hundred noisy cut-offs would be the luckiest, so each pays for the noise of what it drops.
    select *, within_budget and coalesce(cutoff > 0, true) as is_open,
        arg_max(training_variance, fraction) filter (is_open) over () - training_variance as dropped_variance,
        training_earnings - {{ lib.z95 }} * sqrt(greatest(dropped_variance, 0)) as sure_earnings
    from options
)
select {{ name | literal }} as experiment, {{ terms.value | literal }} as value, {{ terms.common_cost | literal }} as cost,
    {{ terms.budget | literal }} as budget, {{ population | literal }} as population,
    cutoff, fraction, earnings as profit, earnings - margin as low, earnings + margin as high, within_budget,
    row_number() over (order by is_open desc, sure_earnings::float desc, fraction) = 1 as chosen
from judged order by fraction;
