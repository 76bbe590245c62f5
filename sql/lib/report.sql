{# A model as the report names it, from the columns of UpliftModels. #}
{% set model_label -%}
(if(length(Model) <= 2, upper(Model) || '-learner', Model) || if(Chosen, ' (in use)', ''))
{%- endset %}

{# A period as the page names it. `every` is the variable that report/sections.py sets. #}
{% macro period_label(period) -%}
case getvariable('liftdb_every') when 'week' then strftime({{ period }}, '%Y-%m-%d')
    when 'quarter' then year({{ period }}) || '-Q' || quarter({{ period }})
    else strftime({{ period }}, '%Y-%m') end
{%- endmacro %}
