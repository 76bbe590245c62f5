{# What a list's query draws on. #}
{% import "lib/uplift.sql" as uplift %}

{# The experiments that the rows name in `column` or, without one, that scored any of their customers and meet all the
   conditions of one of the query's `scans`. #}
{% macro experiments(rows, column, id, scans) %}
select experiment, coalesce(is_amount, false), coalesce(ids_are_row_numbers, false), coalesce(has_scored_ids, true), doubt, experiments.caveat
from _liftdb.experiments left join {{ uplift.doubts }} using (experiment)
where experiment in (
    {% if column %}select {{ column | ident }}::varchar from {{ rows }}
    {% else %}select experiment from _liftdb.uplift_scores where customer_id in (select {{ lib.text(id | ident) }} from {{ rows }}){% endif %}
)
{% if scans %}and ({% for conditions in scans %}({{ conditions | join(" and ") or "true" }}){{ " or " if not loop.last }}{% endfor %}){% endif %}
order by experiment
{% endmacro %}
