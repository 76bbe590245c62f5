{% import "lib/ranking.sql" as ranking %}
create or replace macro uplift_metrics(tbl, score, treated, outcome, grp := 'all', propensity := null) as table
{{ ranking.metrics("query_table(tbl)") }};

comment on macro table uplift_metrics is
    'One row per cohort: the areas under the gain and Qini curves, and a test of whether the ranking beats random.';
