{% import "load/cells.sql" as cells %}
{% set shown_digits, first_shortened = 6, 12 %}{# A sheet shows a number of 12 digits or more as 6.10012E+12, #}
{% set kept_digits = 15 %}{# and stores zeros for every digit after the 15th. #}
{% set telling_zeros = 5 %}{# Real ids end in this many zeros, all told, once in 100,000 times. #}
-- No row, unless the ids were rounded on their way here: then one of them, and what did it.
{% if type == "VARCHAR" or type.startswith("ENUM") -%}
select min(id), 'spreadsheet'
from (select {{ id | ident }}::varchar as id from {{ rows }})
where contains(id, '+') and {{ cells.shortened("trim(id)") }}
having count(*) > 0
{%- else -%}
{% set is_float = type in ("FLOAT", "DOUBLE") -%}
{% set first_inexact = 2 ** 24 if type == "FLOAT" else 2 ** 53 -%}
with long_ids as (
    select distinct {{ id | ident }} as id
    from {{ rows }}
    where abs({{ id | ident }}::double) >= {{ [first_inexact, 10 ** (first_shortened - 1)] | min }} and isfinite({{ id | ident }}::double)
),
spelled as (
    select id, abs(try_cast(id as hugeint))::varchar as written, len(written) as digits,
        len(rtrim(written, '0')) as significant
    from long_ids
),
counted as (
    select count(*) as long, max(id) as largest,
        count(*) filter (digits >= {{ first_shortened }} and significant <= {{ shown_digits }}) as shortened,
        min(written) filter (significant <= {{ shown_digits }}) as shortened_id,
        bool_and(significant <= {{ kept_digits }}) as none_is_longer,
        sum(greatest(digits - {{ kept_digits }}, 0)) as zeros
    from spelled
)
{% if is_float -%}
select largest::varchar, 'float' from counted where abs(largest) >= {{ first_inexact }}
union all
-- Among floats, one rounded extract may have joined whole ones.
select shortened_id, 'spreadsheet' from counted where shortened > 1 and shortened > long / 100
union all
{% endif -%}
select shortened_id, 'spreadsheet' from counted where shortened > 0 and shortened = long
union all
select largest::varchar, 'spreadsheet' from counted where none_is_longer and zeros >= {{ telling_zeros }}
{%- endif %}
