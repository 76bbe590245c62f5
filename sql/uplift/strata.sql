{#- One row per stratum, with its rows in control and in each treated arm. -#}
select __stratum, count(*) filter (__arm = {{ control | literal }}) as __controls,
    [{% for arm in arms %}count(*) filter (__arm = {{ arm | literal }}){{ ", " if not loop.last }}{% endfor %}] as __sizes,
    __controls > 0 and list_min(__sizes) > 0 as __has_every_arm
from {{ rows }}
where __is_complete
group by __stratum
order by __stratum
