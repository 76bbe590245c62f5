{% import "lib/ranking.sql" as ranking %}
create or replace macro decile_uplift(tbl, score, treated, outcome, bins := 10, grp := 'all', propensity := null) as table
{{ ranking.deciles("query_table(tbl)", "bins") }};

comment on macro table decile_uplift is
    'One row per cohort and quantile bin of the score, 1 the highest: predicted beside actual uplift.';
