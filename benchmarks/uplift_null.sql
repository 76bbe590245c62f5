{#- What the steps of a fit work out, for many simulated campaigns at once: `trials` has one in each grp. -#}
{% import "lib/effects.sql" as effects -%}
{% import "lib/ranking.sql" as ranking -%}
{% set rows -%}
(select *, {{ "avg(treated::integer) over (partition by grp, stratum)" if stratified else "null" }} as propensity from trials)
{%- endset -%}
{% if figure == "effect" -%}
with pairs as (select grp as cohort, treated::integer as side, outcome as response, 1.0 as mass, unit, stratum from trials),
{{ effects.by_cohort("pairs", clustered, stratified) }}
{%- elif figure == "deciles" -%}
{{ ranking.deciles(rows, clustered=clustered) }}
{%- elif figure == "gain" -%}
from ({{ ranking.gains(rows, clustered, points=10) }}) where Fraction > 0.2 and Fraction <= 0.3
{%- else -%}
select AutocLow as Low, AutocHigh as High from ({{ ranking.metrics(rows, clustered) }})
{%- endif %}
