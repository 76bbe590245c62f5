{% from "lib/campaigns.sql" import mentions_an_id %}
-- Free text that mentions one of the customers goes whole.
{% for table, column in [("runs", "error"), ("lists", "query")] -%}
update _liftdb.{{ table }} set {{ column }} = '(erased)' where {{ mentions_an_id(column) }};
{% endfor %}
