select * from ({% include "report/lists.sql" %}) where Extra is not null
