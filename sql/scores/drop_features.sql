{% for table in ["pair_features", "customer_features", "category_features"] -%}
delete from _liftdb.{{ table }};
{% endfor %}
