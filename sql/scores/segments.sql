-- Number the month's segments, a category's together.
create or replace table _scratch.segments as
select (row_number() over (order by category, market))::integer as segment, market, category
from (select distinct market, category from {{ rows }});
