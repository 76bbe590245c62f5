{% set assignment = campaign.assignment -%}
insert into _liftdb.experiments by name
select {{ name | literal }} as experiment,
    {{ campaign.source.name | literal }} as source,
    {{ campaign.source.table | literal }} as source_table,
    {{ campaign.id | literal }} as id_column,
    {{ assignment.treatment | literal }} as treatment_column,
    {{ assignment.control | literal }} as control,
    {{ assignment.propensity | literal }} as propensity_column,
    {{ assignment.planned_share | literal }} as planned_share,
    {{ assignment.strata | literal }} as strata_column,
    {{ assignment.cluster | literal }} as cluster_column,
    {{ excluded | literal }}::varchar[] as excluded,
    {{ campaign.outcome.is_amount | literal }} as is_amount,
    {{ campaign.outcome.name | literal }} as outcome_column,
    {{ campaign.size | literal }} as customers
