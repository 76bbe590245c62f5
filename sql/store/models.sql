{# Stored models and curves. #}

{% macro contents(names) %}
select model, kind, description, forests
from _liftdb.models join _liftdb.model_contents using (model)
{% if names is not none %}where list_contains({{ names | literal }}::varchar[], model){% endif %}
{% endmacro %}

{% macro kinds() %}
select model, kind from _liftdb.models
{% endmacro %}

{% macro save_gains(name, importance) %}
insert into _liftdb.feature_gains by name
select {{ name | literal }} as model, unnest({{ importance.keys() | list | literal }}::varchar[]) as feature,
    unnest({{ importance.values() | list | literal }}::double[]) as gain
{% endmacro %}

{% macro describe(name, description) %}
update _liftdb.model_contents set description = {{ description | literal }} where model = {{ name | literal }}
{% endmacro %}

{% macro drop(names) %}
{% for table in ["models", "model_contents", "feature_gains"] -%}
delete from _liftdb.{{ table }} where list_contains({{ names | literal }}::varchar[], model);
{% endfor %}
{% endmacro %}

{# The version behind a set's current scores. #}
{% macro current_version(tables) %}
select arg_max(version, period) from {{ tables }}.score_periods
{% endmacro %}

{% macro current_seasons(tables) %}
select distinct category, season_odds from {{ tables }}.segments where period = (select max(period) from {{ tables }}.score_periods)
{% endmacro %}

{% macro curves(tables) %}
select curve, list(fraction order by fraction), list(spline order by fraction) from {{ tables }}.curves where is_corner group by curve
{% endmacro %}
