{# The warehouse's own features as of a date, for uplift models. #}
{% from "lib/features.sql" import features, every_pair %}

{% macro most_bought(totals, most) %}
select category from {{ totals }} where category is not null group by category order by sum(buyers) desc, category limit {{ most }}
{% endmacro %}

{# One row per customer: their activity before the date, and their habit in each of the `chosen` categories. #}
{% macro wide(customers, categories, pairs, chosen, people, setup) %}
with wide as (
    select min(c.customer_id) as CustomerId{% if setup.market %}, min(c.market) as Market{% endif %}
        {%- for name in ["DaysSinceVisit", "Tenure", "VisitRate", "ActivityFast", "ActivitySlow", "Spend", "Variety"] %},
        min(({{ features[name][0] }})::float) as {{ name }}
        {%- endfor %}
        {%- for category in chosen %}{% for name in ["Habit", "DaysSincePurchase"] %},
        min(({{ features[name][0] }})::float) filter (k.category = {{ category | literal }}) as {{ (name ~ " " ~ category) | ident }}
        {%- endfor %}{% endfor %}
    from {{ every_pair(customers, categories, pairs, has_appeals=false) }}
    where list_contains({{ chosen | literal }}::varchar[], k.category)
    group by c.customer
)
select wide.* {%- for name in setup.feature_columns %}, a.{{ name | ident }} as {{ ("Customer " ~ name) | ident }}{% endfor %}
from wide
{% if setup.feature_columns %}left join {{ people }} a on {{ lib.text("a." ~ setup.customers_id | ident) }} = wide.CustomerId{% endif %}
order by wide.CustomerId
{% endmacro %}

{% macro ids(wide) %}
select CustomerId from {{ wide }}
{% endmacro %}

{# `names` has the name that each of the features gets, and `displaced` the rows' own columns of those names. #}
{% macro joined(rows, id, wide, names, displaced) %}
select r.* {% if displaced %}exclude ({{ displaced | map("ident") | join(", ") }}){% endif %} {%- for column, name in names.items() %}, f.{{ column | ident }} as {{ name | ident }}{% endfor %}
from {{ rows }} r left join {{ wide }} f on f.CustomerId = {{ lib.text("r." ~ id | ident) }}
{% endmacro %}

{# Up to `most` of the campaign's customers and as many others, with their features and how many each stands for. #}
{% macro tested_or_not(rows, id, wide, names, most) %}
with tested as (select distinct {{ lib.text(id | ident) }} as CustomerId, true as __is_tested from {{ rows }})
select __is_tested is not null as __is_tested, greatest(count(*) over side / {{ most }}, 1) as __people
    {%- for column, name in names.items() %}, {{ column | ident }} as {{ name | ident }}{% endfor %}
from {{ wide }} full join tested using (CustomerId)
window side as (partition by tested.__is_tested)
qualify row_number() over (side order by {{ lib.digest("CustomerId", "tested") }}, CustomerId) <= {{ most }}
order by {{ lib.digest("CustomerId", "order") }}, CustomerId
{% endmacro %}

{# The rows, and those of them that have features. #}
{% macro matched(rows, id, wide) %}
select count(*), count(f.CustomerId) from {{ rows }} r left join {{ wide }} f on f.CustomerId = {{ lib.text("r." ~ id | ident) }}
{% endmacro %}
