{#- Rank customers by the predicted profit of their best arm. The training rows, predicted out of fold, choose how far
    down to go. The held-out rows say what each cut-off is worth. -#}
{% set value, cost, budget = terms.value | literal, terms.cost | literal, terms.budget | literal -%}
{% import "lib/effects.sql" as effects -%}
{% import "lib/uplift.sql" as uplift -%}
delete from _liftdb.uplift_policies where experiment = {{ name | literal }};

insert into _liftdb.uplift_policies by name
with market as (
    select coalesce(max(rank), any_value(customers)) as population,
        least({{ uplift.contacts(budget, cost) }} / population, 1) as affordable
    from _liftdb.experiments left join _liftdb.uplift_scores using (experiment)
    where experiment = {{ name | literal }}
),
best as materialized (
    select position, coalesce(unit, position) as unit, held_out, received, outcome, chance, arm,
        {{ value }} * uplift - {{ cost }} as predicted
    from _liftdb.uplift_rows where experiment = {{ name | literal }}
    qualify row_number() over (partition by position order by predicted desc, arm) = 1
),
means as (
    select held_out, received, sum(outcome / chance) / sum(1 / chance) as mean,
        pow(sum(1 / chance), 2) / sum(1 / chance / chance) as size
    from best group by held_out, received
),
sparseness as (  -- A sparse arm may show no spread, so the variance is then at least what it would be were the arms alike.
    select {{ effects.is_sparse("(select min(size) from means where held_out)", "avg(outcome)", "avg(outcome * outcome)") }} as is_sparse
    from best where held_out
),
clusters as (
    {% if is_clustered -%}
    with pairs as (
        select arm as cohort, unit, (received is not null)::integer as side, 1 / chance as mass, outcome as response
        from _liftdb.uplift_rows where experiment = {{ name | literal }} and held_out and coalesce(received = arm, true)
    )
    select case when count(inflation) = count(*) then max(inflation) end as inflation, min(freedom) as freedom
    from ({{ effects.cluster_allowance("pairs") }})
    {%- else -%}
    select 1 as inflation, null::double as freedom
    {%- endif %}
),
earned as (  -- The doubly robust estimate of what contacting each row with its best arm earns.
    select best.held_out, position, unit, predicted, {{ value }} * (treated.mean - control.mean + case
            when best.received = arm then outcome - treated.mean
            when best.received is null then control.mean - outcome else 0 end / chance) - {{ cost }} as profit,
        pow({{ value }} * (outcome - own.mean), 2) * (1 / treated.size + 1 / control.size) as pooled_square
    from best
    join means as treated on treated.held_out = best.held_out and treated.received = arm
    join means as control on control.held_out = best.held_out and control.received is null
    join means as own on own.held_out = best.held_out and own.received is not distinct from best.received
),
by_unit as (  -- The variance is of units' totals, so a row adds to its unit's square.
    {% if is_clustered -%}
    select *, count(*) over (partition by unit) as unit_size,
        profit * (2 * sum(profit) over (partition by unit order by predicted desc, position) - profit) as added_square
    {%- else -%}
    select *, 1 as unit_size, profit * profit as added_square
    {%- endif %}
    from earned
),
curves as materialized (
    select held_out, predicted, row_number() over above as reached, count(*) over split as everyone,
        sum(profit) over above / everyone as earnings,
        (sum(added_square) over above - 2 * earnings * sum(profit * unit_size) over above
            + earnings * earnings * sum(unit_size) over split) / everyone / everyone as variance,
        sum(pooled_square) over above / everyone as pooled_variance,
        predicted is distinct from lead(predicted) over above as ends_tie
    from by_unit
    window split as (partition by held_out),
        above as (partition by held_out order by predicted desc, position rows unbounded preceding)
),
cutoffs as (  -- About one for each hundredth. Only the end of the budget or of the profitable rows adds another.
    select curves.* from curves, market
    where held_out and (ends_tie or reached = floor(affordable * everyone))
    qualify reached = max(reached) over (
        partition by ceil(100 * reached / everyone), predicted > 0, reached <= affordable * everyone)
),
options as (
    select cutoffs.predicted as cutoff, cutoffs.reached / cutoffs.everyone as fraction, cutoffs.earnings,
        {{ effects.t95("freedom") }}
            * sqrt(inflation * greatest(cutoffs.variance, case when is_sparse then cutoffs.pooled_variance else 0 end)) as margin,
        training.earnings as training_earnings
    from cutoffs cross join sparseness cross join clusters join curves as training on not training.held_out
        and training.reached = ceil(cutoffs.reached * training.everyone / cutoffs.everyone)
    union all
    select null, 0, 0, 0, 0
)
select {{ name | literal }} as experiment, {{ value }} as value, {{ cost }} as cost, {{ budget }} as budget, population,
    cutoff, fraction, earnings as profit, earnings - margin as low, earnings + margin as high,
    fraction <= affordable as within_budget,
    row_number() over (
        order by within_budget and coalesce(cutoff > 0, true) desc, training_earnings::float desc, fraction) = 1 as chosen
from options, market order by fraction;
