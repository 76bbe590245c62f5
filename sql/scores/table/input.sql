-- A labelled table, or one to score. Without an id, a row is known by its number, and drawn by what it holds
-- and which copy of that it is,
-- so that row order cannot move it between training and testing.
{% set content = "concat(inputs, given, ':', row_number() over (partition by inputs, given))" %}
create or replace table _scratch.labelled as
with renamed as (
    select {{ lib.text(id | ident) if id else "(row_number() over ())::varchar" }} as customer_id,
        struct_pack({% for name, is_text in features.items() -%}
            {{ name | ident }} := {{ lib.text("r." ~ name | ident) if is_text else "r." ~ name | ident ~ "::double" }}{{ ", " if not loop.last }}
        {%- endfor %}) as inputs,
        {{ lib.text("r." ~ outcome | ident) if outcome else "null::varchar" }} as given
    from {{ rows }} r
)
select *, {{ lib.flag("given") }} as label,
    {{ lib.uniform("customer_id" if id else content, seed) if outcome else 0 }} as draw
from renamed;

create or replace table _scratch.segments as select 1 as segment, 'all' as market, 'all' as category;
