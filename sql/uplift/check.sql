{#- Replace the checks of the rows' months. Return how many rows were used and skipped, and those months. -#}
{% import "lib/ranking.sql" as ranking -%}
{% import "lib/uplift.sql" as uplift -%}
{% set usable = "(from %s where score is not null and grp is not null)" % rows -%}
delete from _liftdb.uplift_checks where {{ uplift.has_key(name, arm) }} and month in (select grp from {{ usable }});

insert into _liftdb.uplift_checks by name
select {{ uplift.key(name, arm) }}, Cohort as month, Bin, Treated, Control, PredictedUplift as predicted,
    ActualUplift as actual, Low, High, {{ doubt | literal }} as doubt
from ({{ ranking.deciles(usable, clustered=is_clustered) }});

select count(*), (select count(*) from {{ rows }}) - count(*), list(distinct grp) from {{ usable }}
