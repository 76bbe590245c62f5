{% import "load/cells.sql" as cells %}
-- A cell that does not fit its column's kind stops this, and the loader then looks at the whole column.
create or replace {% if is_temporary %}temp {% endif %}table {{ table }} as
select
{%- for column, kind in columns.items() %}
    {% set cell = "c" ~ loop.index -%}
    {% set text = cell ~ "::varchar" -%}
    {% if kind == "stored" %}{{ cell }}
    {%- elif kind == "float" %}nullif({{ cell }}, 'nan')
    {%- elif kind == "zoned" %}make_timestamp(epoch_us({{ cell }}::timestamptz))
    {%- elif kind == "time" %}{{ cell }}::time
    {%- elif kind == "verbatim" %}nullif({{ text }}, '')
    {%- elif kind == "trimmed" %}nullif({{ cells.trimmed(cell) }}, '')
    {%- elif kind == "text" -%}
        case when not list_contains(['NULL', '\N', '#N/A', '#NULL!', '<NA>', 'NaN'], {{ cells.trimmed(cell) }})
            then nullif({{ cells.trimmed(cell) }}, '') end
    {%- elif kind == "empty" -%}
        if({{ cells.missing(cells.trimmed(cell)) }}, nullif({{ cells.trimmed(cell) }}, ''), error('liftdb: misfit'))
    {%- else -%}
        coalesce({{ cells.value(kind, text) }}, case when {{ cell }} is not null then
            list_transform([trim({{ text }}, {{ cells.spaces }})], lambda bare: coalesce({{ cells.value(kind, "bare") }},
                case when not {{ cells.missing("bare") }} then error('liftdb: misfit') end))[1] end)
    {%- endif %} as {{ column | ident }},
{%- endfor %}
    {{ file or "" }}
from {{ rows }} as written({% for _ in columns %}c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %});

{% for column in dropped -%}
alter table {{ table }} drop column {{ column | ident }};
{% endfor %}
select count(*) from {{ table }}
