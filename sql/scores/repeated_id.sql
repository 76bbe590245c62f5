select {{ lib.text(column | ident) }} as _id from {{ rows }} where _id is not null group by all having count(*) > 1 order by all limit 1
