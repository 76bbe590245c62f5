{#- Replace the checks of the rows' months. Return how many rows were used and skipped, and those months. -#}
{% import "lib/uplift.sql" as uplift -%}
{% set usable = "(from %s where uplift is not null and month is not null)" % rows -%}
delete from _liftdb.uplift_checks where {{ uplift.has_key(name, arm) }} and month in (select month from {{ usable }});

insert into _liftdb.uplift_checks by name
with usable as {{ usable }}
select {{ uplift.key(name, arm) }}, Cohort as month, Bin, Treated, Control, PredictedUplift as predicted,
    ActualUplift as actual, Low, High
from decile_uplift('usable', uplift, treated, outcome, grp := month, propensity := propensity);

select count(*), (select count(*) from {{ rows }}) - count(*), list(distinct month) from {{ usable }}
