{% for table in ["lists", "list_members", "list_results"] -%}
delete from _liftdb.{{ table }} where list = {{ name | literal }};
{% endfor %}
