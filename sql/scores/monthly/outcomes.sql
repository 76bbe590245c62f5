create or replace table _scratch.outcomes as
select category, customer_id, outcome from _liftdb_monthly where month = {{ month | literal }} and outcome is distinct from 0;
