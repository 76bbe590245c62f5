-- One part's own ranking, moved to its place in the whole segment.
select own.* replace (
    rank + before as rank, reached + before + case when raw_score = bottom then tied_after else 0 end as reached,
    offsets.size as size
)
from ({% with rows = "from " ~ rows %}{% include "scores/rank.sql" %}{% endwith %}) own
    join (from _scratch.offsets where part = {{ part }}) offsets using (segment)
