{# What a list's query draws on. #}
{% import "lib/uplift.sql" as uplift %}

{# The experiments that the rows name in `column` or, without one, that scored any of their customers and are among
   those that are `possible`. #}
{% macro experiments(rows, column, id, possible) %}
select experiment, coalesce(is_amount, false), coalesce(ids_are_row_numbers, false), coalesce(has_scored_ids, true), doubt, experiments.caveat
from _liftdb.experiments left join {{ uplift.doubts }} using (experiment)
where experiment in (
    {% if column %}select {{ column | ident }}::varchar from {{ rows }}
    {% else %}select experiment from _liftdb.uplift_scores where customer_id in (select {{ lib.text(id | ident) }} from {{ rows }}){% endif %}
)
{% if possible is not none %}and list_contains({{ possible | literal }}::varchar[], experiment){% endif %}
order by experiment
{% endmacro %}

{% macro names() %}
select experiment from _liftdb.experiments
{% endmacro %}

{% macro passing(names, condition) %}
from (select unnest({{ names | literal }}::varchar[]) as experiment) where {{ condition }}
{% endmacro %}
