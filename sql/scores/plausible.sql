-- Signs that the rows just scored are unlike those behind their curves.
select count(*) > 1 and min(raw_score) = max(raw_score) as all_tied, round(avg(probability) / avg(base_rate), 6) as rate_ratio
from ({{ rows }})
