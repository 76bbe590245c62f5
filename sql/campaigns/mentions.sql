{% from "lib/campaigns.sql" import mentions_an_id %}
-- The user's views whose definition mentions one of the customers.
select view_name from duckdb_views()
where database_name = current_database() and not list_contains({{ ours | literal }}, view_name) and {{ mentions_an_id("sql") }}
