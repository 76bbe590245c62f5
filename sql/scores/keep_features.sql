{% for table in ["pair_features", "customer_features", "category_features"] -%}
delete from _liftdb.{{ table }};
insert into _liftdb.{{ table }} by name from _scratch.{{ table }};
{% endfor %}
