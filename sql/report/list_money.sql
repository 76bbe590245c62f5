select * from ({% include "report/lists.sql" %}) where Revenue is not null
