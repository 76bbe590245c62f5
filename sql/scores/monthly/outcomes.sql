create or replace table _scratch.outcomes as
select category, customer_id, outcome from _scratch.monthly where month = {{ month | literal }} and outcome is distinct from 0;
