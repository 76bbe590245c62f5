{% for table in ["models", "model_contents", "feature_gains"] -%}
delete from _liftdb.{{ table }} where list_contains({{ names | literal }}::varchar[], model);
{% endfor %}
