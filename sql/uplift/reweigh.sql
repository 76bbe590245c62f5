{#- The sampled rows that have estimated `chances`, numbered anew. -#}
select sampled.* replace (
    chances.propensity as __propensity, chances.shares::double[] as __shares,
    (row_number() over (order by __position) - 1)::integer as __position)
from {{ sample.rows }} as sampled join {{ chances }} as chances on chances.position = __position
