-- How each segment begins and ends in one part of the sorted scores.
select {{ part }} as part, segment, count(*) as customers, max(raw_score) as top, min(raw_score) as bottom,
    count(*) filter (raw_score = best) as at_top
from (select segment, raw_score, max(raw_score) over (partition by segment) as best from {{ rows }})
group by segment
