-- One month's work, from PostgreSQL and back. The warehouse and the table of leads change together or not at all:
--     PGPASSWORD=... liftdb sql shop.duckdb -f postgres.sql --var url=postgresql://USER@HOST/DBNAME
-- It suits any setup whose purchases are in the table `transactions`.
-- Optional: --var day=2025-06-01, a day of the month to pull. By default, that is last month.

{% set month %}date_trunc('month', coalesce({{ day | default(none) }}::date, current_date - interval '1 month')){% endset %}

-- PostgreSQL runs this query. Running the script again replaces the month, and doubles nothing.
call load_table('transactions', {{ url }}, replace_period := 'Date', query := (
    select customer_id as "CustomerId", ordered_on as "Date", category as "CategoryCode", amount as "Amount"
    from orders
    where ordered_on >= {{ month }} and ordered_on < {{ month }} + interval '1 month'
));

call refresh_scores();

call write_table('leads', {{ url }}, query := (
    select Month as month, CustomerId as customer_id, CategoryCode as category, LiftScore as lift_score
    from CustomerScores
    where LiftScore >= 2
));

call check_scores();  -- The script still commits, then exits with 3 for a broken promise or 4 for stale scores.
