{# A model as the report names it, from the columns of UpliftModels. #}
{% set model_label -%}
(if(length(Model) <= 2, upper(Model) || '-learner', Model) || if(Chosen, ' (in use)', ''))
{%- endset %}
