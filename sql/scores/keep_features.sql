{% include "scores/drop_features.sql" %}
{% for table in ["pair_features", "customer_features", "category_features"] -%}
insert into _liftdb.{{ table }} by name from _scratch.{{ table }};
{% endfor %}
