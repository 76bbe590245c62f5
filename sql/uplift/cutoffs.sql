{# How far down its ranking the targeted plan goes. #}
{% import "lib/profit.sql" as profit %}

{# What each cut-off of the `ranked` rows earns, as running sums of the valuer's evidence. The training rows, predicted
   out of fold, choose how far down to go: to the end of what was allocated, unless they clearly show that the last
   part of that loses money. The held-out rows say what each cut-off is worth. #}
{% macro curve(tried, ranked, allowances, experiment) %}
with {{ profit.earned(tried, apart=true) }},
earned as (
    select ranked.*, profit, unit, pow(value * surprise, 2) * pooling as pooled_square
    from {{ ranked }} as ranked join _earned using (customer, offer)
),
by_unit as (  -- The variance is of units' totals, so a row adds to its unit's square.
    {% if experiment.assignment.cluster -%}
    select *, count(*) over (partition by unit) as unit_size,
        profit * (2 * sum(profit) over (partition by unit order by reached) - profit) as added_square
    {%- else -%}
    select *, 1 as unit_size, profit * profit as added_square
    {%- endif %}
    from earned
),
curves as materialized (
    select held_out, gain, reached, everyone, is_planned, is_affordable,
        sum(profit) over above / everyone as earnings,
        (sum(added_square) over above - 2 * earnings * sum(profit * unit_size) over above
            + earnings * earnings * sum(unit_size) over split) / everyone / everyone as variance,
        sum(pooled_square) over above / everyone as pooled_variance,
        gain is distinct from lead(gain) over above or is_planned <> lead(is_planned) over above
            or is_affordable <> lead(is_affordable) over above as can_end
    from by_unit
    window split as (partition by held_out), above as (partition by held_out order by reached rows unbounded preceding)
),
cutoffs as (  -- About one for each hundredth. Only the end of the budget or of the profitable rows adds another.
    from curves where held_out and can_end
    qualify reached = max(reached) over (partition by ceil(100 * reached / everyone), gain > 0, is_planned, is_affordable)
),
options as (
    select cutoffs.gain as cutoff, cutoffs.reached / cutoffs.everyone as fraction, cutoffs.earnings,
        {{ profit.margin("cutoffs.variance", "cutoffs.pooled_variance") }} as margin,
        cutoffs.is_affordable as within_budget, cutoffs.is_planned as is_open, training.earnings as training_earnings,
        greatest(training.variance, training.pooled_variance) as training_variance
    from cutoffs cross join (from {{ allowances }} where is_targeted)
        join curves as training on not training.held_out
            and training.reached = ceil(cutoffs.reached * training.everyone / cutoffs.everyone)
    union all
    select null, 0, 0, 0, true, true, 0, 0
),
judged as (  -- The best of a hundred noisy cut-offs would be the luckiest, so each pays for the noise of what it drops.
    select *, arg_max(training_variance, fraction) filter (is_open) over () - training_variance as dropped_variance,
        training_earnings - {{ lib.z95 }} * sqrt(greatest(dropped_variance, 0)) as sure_earnings
    from options
)
select cutoff, fraction, earnings, margin, within_budget, fraction = max(fraction) filter (is_open) over () as is_last,
    row_number() over (order by is_open desc, sure_earnings::float desc, fraction) = 1 as chosen
from judged
{% endmacro %}

{# The least gain that the targeted plan sends, or NULL if it sends nothing. The last cut-off limits nothing further. #}
{% macro least_gain(curve) %}
select case when is_last and cutoff is not null then 0 else cutoff end from {{ curve }} where chosen
{% endmacro %}

{% macro save(name, curve, terms, population) %}
delete from _liftdb.uplift_policies where experiment = {{ name | literal }};

insert into _liftdb.uplift_policies by name
select {{ name | literal }} as experiment, {{ terms.value | literal }} as value, {{ terms.common_cost | literal }} as cost,
    {{ terms.budget | literal }} as budget, {{ population | literal }} as population,
    cutoff, fraction, earnings as profit, earnings - margin as low, earnings + margin as high, within_budget, chosen
from {{ curve }} order by fraction
{% endmacro %}
