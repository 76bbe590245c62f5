{% set assignment = campaign.assignment -%}
insert into _liftdb.experiments by name
select {{ name | literal }} as experiment,
    {{ campaign.source.name | literal }} as source,
    {{ campaign.source.table | literal }} as source_table,
    {{ campaign.id | literal }} as id_column,
    {{ assignment.treatment | literal }} as treatment_column,
    {{ assignment.control | literal }} as control,
    {{ assignment.propensity | literal }} as propensity_column,
    {{ campaign.outcome.name | literal }} as outcome_column,
    {{ campaign.size | literal }} as customers
