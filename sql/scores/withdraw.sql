-- Remove the published months from `first` to `last`, with everything learned from their scores.
{% set span = "month between " ~ first | literal ~ " and " ~ last | literal %}
delete from _liftdb.evidence e
where {{ span }} and exists (from _liftdb.score_months m where m.month = e.month and m.version = e.version);

{% for table in ["scores", "outcomes", "segments", "curves", "lift_checks", "score_bands", "segment_health", "score_months"] -%}
delete from _liftdb.{{ table }} where {{ span }};
{% endfor %}
{% for table in ["pair_features", "customer_features", "category_features"] -%}
delete from _liftdb.{{ table }} where exists (from _liftdb.category_features where {{ span }});
{% endfor %}
