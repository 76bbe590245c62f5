create or replace table _scratch.outcomes as
select 'all' as category, customer_id, 1 as outcome from _scratch.labelled where label = 1;
