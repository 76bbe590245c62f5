-- One row per segment and month, newest first, with its steps from the highest score down.
-- Without a version, it reads the tallies just made.
with steps as (
    select market, category, {{ "month" if version is defined else "null" }} as month, position,
        sum(customers)::bigint as customers, sum(conversions)::bigint as conversions,
        min(lowest_score) / 2 + max(highest_score) / 2 as score
    from {% if version is defined -%}
    _liftdb.evidence where version = {{ version }} and list_contains({{ months | literal }}::date[], month)
    {%- else %}_scratch.tallies{% endif %}
    group by all
)
select market, category, list(customers order by position), list(conversions order by position), list(score order by position)
from steps
group by market, category, month
order by market, category, month desc
