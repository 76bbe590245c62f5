-- The first stored month, between the incoming rows' first and last days, in which no incoming row falls.
select min(date_trunc('month', {{ column | ident }}))::date
from {{ table | ident }}
where {{ column | ident }}::date between {{ first | literal }} and {{ last | literal }}
    and date_trunc('month', {{ column | ident }}) not in (select distinct date_trunc('month', {{ column | ident }}) from {{ incoming }})
