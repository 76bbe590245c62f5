{# Scoring customers. #}
{% import "lib/uplift.sql" as uplift %}

{# Replace an arm's scores. Without an id, a customer is known by their row's number. #}
{% macro replace(name, arm, features, rows, id, customers, lacks_ids) %}
update _liftdb.experiments set ids_are_row_numbers = {{ lacks_ids | literal }}, has_scored_ids = {{ (id is not none) | literal }}
where experiment = {{ name | literal }};

delete from _liftdb.uplift_scores where {{ uplift.has_key(name, arm) }};

insert into _liftdb.uplift_scores by name
with customers as (
    select {{ uplift.customer_id(id) }} as customer_id,
        {{ uplift.row(features) }} as features
    from {{ rows }}
),
scored as (
    select customer_id, predict_uplift({{ name | literal }}, features, {{ arm | literal }}) as uplift,
        _predict_baseline(features) as baseline, _in_overlap(features) as in_overlap
    from customers
),
ranked as (
    select *, row_number() over (order by uplift desc, customer_id) as rank,
        100 * rank() over (order by uplift) / {{ customers | literal }} as percentile
    from scored
)
select experiment, arm, customer_id, uplift, baseline, rank, percentile,
    case when not in_overlap then 'unknown'
        when uplift > uplift_cutoff then 'persuadable' when uplift < -uplift_cutoff then 'sleeping dog'
        when baseline > baseline_cutoff then 'sure thing' else 'lost cause' end as customer_type
from ranked, _liftdb.uplift_arms
where {{ uplift.has_key(name, arm) }}
order by rank
{% endmacro %}

{% macro unknown(name) %}
select count(distinct customer_id) from _liftdb.uplift_scores
where experiment = {{ name | literal }} and customer_type = 'unknown'
{% endmacro %}

{% macro summary(name) %}
select arm as Arm, customer_type as CustomerType, count(*) as Customers, avg(uplift) as MeanUplift,
    avg(baseline) as MeanBaseline, case customer_type
        when 'unknown' then 'The campaign says nothing of customers like these. No plan contacts them.'
        when 'persuadable' then 'The contact raises the outcome.'
        when 'sleeping dog' then 'The contact lowers it.'
        when 'sure thing' then 'No clear change. Above average without it, which need not be likely.'
        else 'No clear change. Average or below without it.' end as Meaning
from _liftdb.uplift_scores where experiment = {{ name | literal }}
group by arm, customer_type order by arm, MeanUplift desc
{% endmacro %}
