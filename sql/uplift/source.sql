{#- A campaign's rows, read once: our columns start with two underscores, and the features keep their names. -#}
{% import "lib/uplift.sql" as uplift -%}
create or replace temp view _uplift_given as
select {{ lib.text(id | ident) if id else "null::varchar" }} as __id,
    {{ lib.text(treatment | ident) }} as __arm,
    {{ outcome | ident }} as __given_outcome,
    nullif({{ uplift.outcome(outcome | ident) }}, 'nan'::double) as __outcome,
    {{ "try_cast(%s as double)" % (propensity | ident) if propensity else "null::double" }} as __propensity
    {%- for feature in features %}, {{ feature | ident }}{% endfor %}
from {{ rows }};

create or replace temp view _uplift_source as
select * exclude (__given_outcome) from _uplift_given where __arm is not null and __outcome is not null;

select count(*) as rows, count(*) filter (__arm is null or __outcome is null) as skipped,
    min(__given_outcome::varchar) filter (
        case when __outcome is null then lower(trim(__given_outcome::varchar)) not in ('', 'nan') else isinf(__outcome) end
    ) as bad_outcome,
    count(*) filter (__arm is not null and __outcome is not null and (__propensity > 0 and __propensity < 1) is not true)
        as bad_propensities
from _uplift_given
