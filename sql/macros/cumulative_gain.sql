{% import "lib/ranking.sql" as ranking %}
create or replace macro cumulative_gain(tbl, score, treated, outcome, grp := 'all', propensity := null) as table
{{ ranking.gains("query_table(tbl)") }};

comment on macro table cumulative_gain is
    'One row per cohort and score: the extra outcome from treating everyone scored that much or more.';
