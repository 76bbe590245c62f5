{% from "lib/report.sql" import period_label %}
-- The first month shown in detail: the last two, and before them as many as keep the page small enough to mail.
select {{ period_label("min(Period)") }}
from (
    select Period from ScoreHealth group by Period
    window recent as (order by Period desc)
    qualify row_number() over recent <= 2 or sum(count(*)) over recent <= {{ segments }}
)
