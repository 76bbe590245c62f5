{# What the report's queries share. `shown` is a ShownSet of warehouse/report/shown.py. #}

{# A model as the report names it, from the columns of UpliftModels. #}
{% set model_label -%}
(if(length(Model) <= 2, upper(Model) || '-learner', Model) || if(Chosen, ' (in use)', ''))
{%- endset %}

{# The d3 format of an outcome, from the column IsAmount. #}
{% set number_format = "case when IsAmount then ',.3~r' else '.2~%' end" %}

{# A group of fewer customers is noise, and says too much about one of them. #}
{% set fewest_customers = 10 %}

{# A period as `Period.label` writes it. #}
{% macro period_label(period, shown) -%}
{% if shown.every == "quarter" %}year({{ period }}) || '-Q' || quarter({{ period }})
{%- else %}strftime({{ period }}, '{{ "%Y-%m-%d" if shown.every == "week" else "%Y-%m" }}'){% endif %}
{%- endmacro %}

{# Whether `scores exclude` has named the row's period. #}
{% macro is_excluded(shown) %}list_contains({{ shown.excluded | literal }}::date[], Period){% endmacro %}

{# The row's Verdict. That of an excluded period is not held against the scores. #}
{% macro verdict(shown) %}case when {{ is_excluded(shown) }} then 'excluded' else Verdict end{% endmacro %}

{# A view's rows for the segments that are shown, from a period on. Month becomes the period's label. #}
{% macro shown_rows(view, shown, since) -%}
(select * replace ({{ period_label("Period", shown) }} as Month) from {{ view }}
{%- if shown.segments %} semi join {{ shown.segments }} using (Market, CategoryCode){% endif %}
{%- if since %} where Period >= {{ since | literal }}{% endif %})
{%- endmacro %}

{# What the selectors call a row's set and category. #}
{% macro labels(shown) -%}
{{ shown.label | literal }} as ScoreSetLabel,
    case when CategoryCode = 'all' then 'All categories' else CategoryCode end as CategoryCodeLabel
{%- endmacro %}

{# Whether a row of ScoreHealth calls for action. #}
{% macro needs_attention(shown) %}((Verdict = 'broken' or Retrain) and not {{ is_excluded(shown) }}){% endmacro %}

{# The conversions of a row of ScoreHealth that would have come without any contact. The forecast is of those. #}
{% set unprompted = "round(Conversions - coalesce(AddedByContact, 0))::bigint" %}

{# The segments whose last forecast is worth a word beside the next: ScoreHealth says that it was far off, or it missed
   by this share and by so many standard errors. #}
{% set MISS, MISS_ERRORS = 0.25, 3 %}
{% macro missed_forecasts(shown) -%}
select Period, Market, CategoryCode, {{ unprompted }} as Conversions, ExpectedConversions from ScoreHealth
where not {{ is_excluded(shown) }} and (
    Volume like 'far %' or abs({{ unprompted }} - ExpectedConversions)
        > greatest({{ MISS }} * ExpectedConversions, {{ MISS_ERRORS }} * sqrt(ExpectedConversions + 1))
)
{%- endmacro %}
