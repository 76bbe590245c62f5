{% import "lib/effects.sql" as effects %}
{% from "lib/observed.sql" import observed %}
create or replace macro experiment_effect(tbl, treated, outcome, grp := 'all', propensity := null) as table
with {{ observed(ranked=false) }},
{{ effects.by_cohort("_observed") }};

comment on macro table experiment_effect is
    'One row per cohort: the treated mean minus the control mean, with its 95% interval and two-sided test.';
