-- The first month shown in detail: the last two, and before them as many as keep the page small enough to mail.
select strftime(min(Month), '%Y-%m')
from (
    select Month from ScoreHealth group by Month
    window recent as (order by Month desc)
    qualify row_number() over recent <= 2 or sum(count(*)) over recent <= {{ segments }}
)
