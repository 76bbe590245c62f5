{#- A campaign's rows that can be compared. __propensity is the chance of any treatment, NULL if it was the same for
    all, and __shares divides it among the treated arms. -#}
{% if strata -%}
select * exclude (__controls, __sizes, __has_every_arm)
    replace (coalesce(__propensity, list_sum(__sizes) / (list_sum(__sizes) + __controls)) as __propensity),
    [{% for _ in shares %}__sizes[{{ loop.index }}] / list_sum(__sizes){{ ", " if not loop.last }}{% endfor %}] as __shares
from {{ rows }} join {{ strata }} using (__stratum)
where __is_complete and __has_every_arm
{%- else -%}
select *, {{ shares | literal }} as __shares from {{ rows }} where __is_complete
{%- endif %}
