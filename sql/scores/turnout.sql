-- A checked month's conversions, and what its base rates would have given.
select sum(h.conversions), sum(h.customers * s.base_rate)
from _liftdb.segment_health h join _liftdb.segments s using (month, market, category)
where month = {{ month | literal }} and s.base_rate is not null
