select * from ({% include "report/health.sql" %}) where Auc is not null
