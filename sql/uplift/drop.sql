delete from _liftdb.experiments where experiment = {{ name | literal }};
{% for table in ["arms", "features", "balance", "rows", "metrics", "deciles", "gains", "comparisons", "histogram",
    "leaves", "scores", "policies", "contacts", "checks"] -%}
delete from _liftdb.uplift_{{ table }} where experiment = {{ name | literal }};
{% endfor %}
