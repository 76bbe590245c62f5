{# The record of a set's models. #}

{% macro stored(tables) %}
select version, period, recipe, trained_on, validated_on, status, is_outdated
from {{ tables }}.score_versions order by period, version
{% endmacro %}

{% macro roll_back(tables, version) %}
update {{ tables }}.score_versions set status = 'rolled back' where version = {{ version }}
{% endmacro %}
