{% from "lib/features.sql" import features, pairs %}
-- One row per customer: their activity before the date, and their habit in each of the categories.
create or replace temp table _liftdb_features as
with wide as (
    select c.customer_id as CustomerId{% if setup.market %}, min(c.market) as Market{% endif %}
        {%- for name in ["DaysSinceVisit", "Tenure", "VisitRate", "ActivityFast", "ActivitySlow", "Spend", "Variety"] %},
        min(({{ features[name][0] }})::float) as {{ name }}
        {%- endfor %}
        {%- for category in categories %}{% for name in ["Habit", "DaysSincePurchase"] %},
        min(({{ features[name][0] }})::float) filter (k.category = {{ category | literal }}) as {{ (name ~ " " ~ category) | ident }}
        {%- endfor %}{% endfor %}
    from {{ pairs("_scratch") }}
    where list_contains({{ categories | literal }}::varchar[], k.category)
    group by c.customer_id
)
select wide.* {%- for name in setup.feature_columns %}, a.{{ name | ident }} as {{ ("Customer " ~ name) | ident }}{% endfor %}
from wide
{% if setup.feature_columns %}left join _liftdb_customers a on {{ lib.text("a." ~ setup.customers_id | ident) }} = wide.CustomerId{% endif %}
order by wide.CustomerId;
