{# What valuing a plan takes. The steps read the rows that uplift/offers.tried makes. #}
{% import "lib/effects.sql" as effects %}

{# _earned: each row and offer with `profit`, the doubly robust estimate of what that contact earns. It is noisy, but its
   mean for any kind of customer is their true profit. With `apart`, the held-out rows lend nothing to the others.
   A sparse arm may show no spread, so `pooling` turns a squared surprise into the variance were the arms alike. #}
{% macro earned(tried, apart) -%}
{% set keys = "offer, held_out" if apart else "offer" -%}
_means as (
    select {{ keys }},
        {%- for side in (1, 0) %}
        sum(miss / chance) filter (side = {{ side }}) / sum(1 / chance) filter (side = {{ side }}) as mean{{ side }},
        pow(sum(1 / chance) filter (side = {{ side }}), 2) / sum(1 / chance / chance) filter (side = {{ side }}) as size{{ side }},
        {%- endfor %}
        var_pop(outcome) as spread
    from {{ tried }} group by {{ keys }}
),
_earned as (
    select *, miss - case side when 1 then mean1 else mean0 end as surprise, 1 / size1 + 1 / size0 as pooling,
        value * (foreseen + mean1 - mean0 + case side when 1 then surprise when 0 then -surprise else 0 end / chance)
            - cost as profit
    from {{ tried }} join _means using ({{ keys }})
)
{%- endmacro %}

{# A query of one row: what a variance over these rows must allow for. #}
{% macro allowances(rows, is_clustered) -%}
with _sizes as (
    select pow(sum(1 / chance), 2) / sum(1 / chance / chance) as size from {{ rows }} where side is not null group by offer, side
),
_clusters as (
    {% if is_clustered -%}
    with _pairs as (select offer as cohort, unit, side, 1 / chance as mass, outcome as response from {{ rows }} where side is not null)
    select case when count(inflation) = count(*) then max(inflation) end as inflation, min(freedom) as freedom
    from ({{ effects.cluster_allowance("_pairs") }})
    {%- else -%}
    select 1 as inflation, null::double as freedom
    {%- endif %}
)
select inflation, {{ effects.t95("freedom") }} as critical,
    (select {{ effects.is_sparse("(select min(size) from _sizes)", "avg(outcome)", "avg(outcome * outcome)") }} from {{ rows }})
        as is_sparse
from _clusters
{%- endmacro %}

{# Half the width of a 95% interval, beside the columns of `allowances`. #}
{% macro margin(variance, pooled_variance) -%}
critical * sqrt(inflation * greatest({{ variance }}, case when is_sparse then {{ pooled_variance }} else 0 end))
{%- endmacro %}

{# How many contacts a budget pays for. NULL is no limit. #}
{% macro contacts(budget, cost) %}floor({{ lib.ratio(budget, cost) }} + 1e-9){% endmacro %}

{# Whether what is `spent` fits a budget, but for rounding. A `budget` of none is no limit. #}
{% macro is_within(spent, budget) -%}
{{ "true" if budget is none else "%s <= %s * (1 + 1e-12)" % (spent, budget | literal) }}
{%- endmacro %}
