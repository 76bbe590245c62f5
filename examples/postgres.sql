-- One month's work, from PostgreSQL and back. The warehouse and the table of leads change together or not at all:
--     PGPASSWORD=... liftdb sql shop.duckdb -f postgres.sql --var url=postgresql://USER@HOST/DBNAME
-- It suits any setup whose purchases are in the table `transactions`.
-- Optional: --var day=2025-06-01, a day of the month to pull. By default, that is last month.

{% set chosen %}coalesce({{ day | default(none) }}::timestamp, now() at time zone 'UTC' - interval '1 month'){% endset %}

-- PostgreSQL runs this query. Running the script again replaces the month, and doubles nothing.
-- liftdb stores a timestamptz in UTC, so the month is cut in UTC too, whatever the server's zone.
call load_table('transactions', {{ url }}, replace_period := 'Date', query := (
    select customer_id as "CustomerId", ordered_on as "Date", category as "CategoryCode", amount as "Amount"
    from orders, date_trunc('month', {{ chosen }}) as month
    where ordered_on between month - interval '1 day' and month + interval '32 days'  -- An index can serve this.
        and date_trunc('month', to_timestamp(extract(epoch from ordered_on)) at time zone 'UTC') = month
));

call refresh_scores();

call write_table('leads', {{ url }}, query := (
    select Month as month, CustomerId as customer_id, CategoryCode as category, LiftScore as lift_score
    from CustomerScores
    where LiftScore >= 2
));

call check_scores();  -- The script still commits, then exits with 3 for a broken promise or 4 for stale scores.
