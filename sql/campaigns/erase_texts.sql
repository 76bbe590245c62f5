-- Free text that mentions one of the customers goes whole.
{% for table, column in [("runs", "error"), ("lists", "query")] -%}
update _liftdb.{{ table }} set {{ column }} = '(erased)' where exists (from _scratch.ids where contains({{ column }}, customer_id));
{% endfor %}
