{#- A campaign's rows. Our columns start with two underscores, and the user's keep their names.
    A campaign that is judged month by month, by its `date`, has strata within each month. -#}
select {{ lib.text(id | ident) if id else "null::varchar" }} as __id,
    {{ lib.text(assignment.treatment | ident) }} as __arm,
    {{ lib.outcome(outcome.sql) }} as __outcome,
    try_cast({{ assignment.propensity | ident if assignment.propensity else "null" }} as double) as __propensity,
    {{ lib.text(assignment.cluster | ident) if assignment.cluster else "null::varchar" }} as __cluster,
    concat_ws(' in ', {{ lib.text(stratum) }},
        {{ "strftime(%s::timestamp, '%%Y-%%m')" % (date | ident) if date else "null" }}) as __stratum,
    __arm is not null and __outcome is not null as __is_complete,
    *
from {{ rows }}
