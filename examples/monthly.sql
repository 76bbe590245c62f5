-- One month's work, which succeeds whole or changes nothing:
--     liftdb sql shop.duckdb -f monthly.sql --var file=june.csv
-- It suits the demo, and any setup whose purchases are in the table `transactions`.
-- Optional: --var month=2025-07 and --var leads=leads.parquet.

call load_table('transactions', {{ file }}, append := true);  -- A file that is already loaded is skipped.

call refresh_scores(month := {{ month | default(none) }});

create or replace table Leads as
select Month, CustomerId, Market, CategoryCode, LiftScore, LiftFloor
from CustomerScores
where LiftScore >= 5;

{% if leads is defined %}
copy (from Leads order by LiftScore desc, CustomerId) to {{ leads }};
{% endif %}

call check_scores();  -- The script still commits, then exits with 3 for a broken promise or 4 for stale scores.
