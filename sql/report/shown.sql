{# Which of a set's segments and periods the page has room for. #}
{% from "lib/report.sql" import needs_attention %}

{% macro size() %}
select count(distinct (Market, CategoryCode)), list(distinct Period order by Period desc) from ScoreHealth
{% endmacro %}

{# Those that need attention, then those that sell most. #}
{% macro segments(shown, room) %}
select Market, CategoryCode
from (select *, Period = (select CheckedThrough from Status) as is_last_check from ScoreHealth)
group by Market, CategoryCode
order by count(*) filter (is_last_check and Verdict = 'broken' and {{ needs_attention(shown) }}) desc,
    count(*) filter (is_last_check and {{ needs_attention(shown) }}) desc,
    max(Conversions) filter (is_last_check) desc nulls last, max(Customers) desc, Market, CategoryCode
limit {{ room }}
{% endmacro %}
