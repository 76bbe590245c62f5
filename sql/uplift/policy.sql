{#- Rank customers by the predicted profit of their best arm. The training rows, predicted out of fold, choose how far
    down to go. The held-out rows say what each cut-off is worth. -#}
{% set value, cost, budget = terms.value | literal, terms.cost | literal, terms.budget | literal -%}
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
    select position, held_out, received, outcome, chance, arm, {{ value }} * uplift - {{ cost }} as predicted
    from _liftdb.uplift_rows where experiment = {{ name | literal }}
    qualify row_number() over (partition by position order by predicted desc, arm) = 1
),
means as (
    select held_out, received, sum(outcome / chance) / sum(1 / chance) as mean from best group by held_out, received
),
earned as (  -- The doubly robust estimate of what contacting each row with its best arm earns.
    select best.held_out, position, predicted, {{ value }} * (treated.mean - control.mean + case
            when best.received = arm then outcome - treated.mean
            when best.received is null then control.mean - outcome else 0 end / chance) - {{ cost }} as profit
    from best
    join means as treated on treated.held_out = best.held_out and treated.received = arm
    join means as control on control.held_out = best.held_out and control.received is null
),
curves as materialized (
    select held_out, predicted, row_number() over above as reached, count(*) over (partition by held_out) as everyone,
        sum(profit) over above / everyone as earnings,
        sqrt(greatest(sum(profit * profit) over above / everyone - earnings * earnings, 0) / everyone) as noise,
        predicted is distinct from lead(predicted) over above as ends_tie
    from earned
    window above as (partition by held_out order by predicted desc, position rows unbounded preceding)
),
cutoffs as (  -- About one for each hundredth. Only the end of the budget or of the profitable rows adds another.
    select curves.* from curves, market
    where held_out and (ends_tie or reached = floor(affordable * everyone))
    qualify reached = max(reached) over (
        partition by ceil(100 * reached / everyone), predicted > 0, reached <= affordable * everyone)
),
options as (
    select cutoffs.predicted as cutoff, cutoffs.reached / cutoffs.everyone as fraction, cutoffs.earnings, cutoffs.noise,
        training.earnings as training_earnings
    from cutoffs join curves as training on not training.held_out
        and training.reached = ceil(cutoffs.reached * training.everyone / cutoffs.everyone)
    union all
    select null, 0, 0, 0, 0
)
select {{ name | literal }} as experiment, {{ value }} as value, {{ cost }} as cost, {{ budget }} as budget, population,
    cutoff, fraction, earnings as profit, earnings - {{ lib.z95 }} * noise as low, earnings + {{ lib.z95 }} * noise as high,
    fraction <= affordable as within_budget,
    row_number() over (
        order by within_budget and coalesce(cutoff > 0, true) desc, training_earnings::float desc, fraction) = 1 as chosen
from options, market order by fraction;
