-- The months of format 1 become the periods of the default set, whose every outcome is yes or no.
alter table _liftdb.score_months rename to score_periods;
{% for table in ["score_periods", "segments", "scores", "outcomes", "score_versions", "evidence", "curves",
    "lift_checks", "score_bands", "segment_health", "category_features"] -%}
alter table _liftdb.{{ table }} rename month to period;
{% endfor %}
alter table _liftdb.segments rename curve_months to curve_periods;
{% for table in ["segments", "table_curves"] -%}
alter table _liftdb.{{ table }} rename curve_conversions to curve_events;
alter table _liftdb.{{ table }} alter curve_events type double;
{% endfor %}
alter table _liftdb.lift_checks alter min_lift_score type double;

{% for table, column in [("outcomes", "spend double"), ("pair_features", "year_spend double"), ("pair_features", "largest double"),
    ("pair_features", "year_purchases integer"), ("customer_features", "basket_count integer"), ("customer_features", "baskets bigint"),
    ("category_features", "shop_basket float"), ("category_features", "basket float"),
    ("customer_features", "tastes float[]"), ("category_features", "other_weeks float"),
    ("category_features", "appeals float[]"), ("category_features", "own_appeal float")] -%}
alter table _liftdb.{{ table }} add {{ column }};
{% endfor %}
{% for table, column, value in [("segments", "event_size", "1"), ("evidence", "total", "conversions"),
    ("evidence", "squares", "conversions"), ("segment_health", "total", "conversions")] -%}
alter table _liftdb.{{ table }} add {{ column }} double;
update _liftdb.{{ table }} set {{ column }} = {{ value }};
{% endfor %}

update _liftdb.settings set name = replace(name, 'month', 'period') where name in ('excluded_months', 'current_month');

-- Format 1 foresaw no season and learned no shocks, so its forecasts get the usual ones.
{% for column in ["expected", "variance", "season_odds", "season_volume", "shop_shock", "category_shock", "amount_spread"] -%}
alter table _liftdb.segments add {{ column }} double;
{% endfor %}
update _liftdb.segments set season_odds = 1, season_volume = 1, shop_shock = 0.064, category_shock = 0.195;
update _liftdb.segments s set expected = sums.expected, variance = sums.variance
from (
    select period, segment, round(sum(probability), 6) as expected, round(sum(probability * (1 - probability)), 6) as variance
    from _liftdb.scores group by period, segment
) sums
where s.period = sums.period and s.segment = sums.segment;
