-- The outcomes of just the categories in these scores.
create table _scratch.scored as {{ rows }};
create table _scratch.outcomes as
from read_parquet({{ outcomes | literal }})
where category in (select category from _scratch.segments semi join _scratch.scored using (segment));
