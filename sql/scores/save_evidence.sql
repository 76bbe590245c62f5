delete from _liftdb.evidence where version = {{ version }} and month = {{ month | literal }};
insert into _liftdb.evidence
select {{ version }}, {{ month | literal }}, market, category, position,
    sum(customers), sum(conversions), min(lowest_score), max(highest_score)
from _scratch.tallies
group by market, category, position
order by market, category, position;
