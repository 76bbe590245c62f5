select segment, market, category, size
from (select segment, max(reached) as size from ({{ rows }}) group by segment) join _scratch.segments using (segment)
