{# What a cell of text can hold. Each `x` is SQL for trimmed text. #}

{# Marks that mean "no value" among numbers or dates. In a column of text, NA is Namibia.
   DuckDB would turn a long `in` list into a join, which loses the order of the rows. #}
{% macro missing(x) -%}
({{ x }} is null or list_contains(['', 'na', 'n/a', 'n.a.', '#n/a', '#na', '<na>', 'nan', 'nat', 'null', '(null)',
    'none', '\n', '-', '--', '–', '—', '.', '?', '#div/0!', '#value!', '#ref!', '#num!'], lower({{ x }})))
{%- endmacro %}

{% set spaces = " \t\u00a0\u202f\u3000" | literal %}

{# A cell without the spaces around it. Most have none, and trim() is slow. #}
{% macro trimmed(cell) -%}
(case when ascii({{ cell }}) between 33 and 126 and not ({{ cell }} like '% ' or suffix({{ cell }}, chr(160))
    or suffix({{ cell }}, chr(9))) then {{ cell }} else trim({{ cell }}, {{ spaces }}) end)
{%- endmacro %}

{% macro matching(x, pattern, value) -%}
(case when regexp_full_match({{ x }}, {{ pattern | literal }}) then {{ value }} end)
{%- endmacro %}

{# A number dressed for people: $1,234.50, (12), 1 234,5 € or 12%. A leading zero marks a code, and a double
   would lose the last digits of a long id, so neither is a number. #}
{% macro dressed(x, mark) -%}
{% set group = "[" ~ ("," if mark == "." else ".") ~ "'’\\pZ]" -%}
{% set digits = "((0|[1-9]\\d{0,14}|[1-9]\\d{0,2}(" ~ group ~ "\\d{3}){1,4}|[1-9]\\d?(" ~ group ~ "\\d\\d){1,4}" ~ group
    ~ "\\d{3})([" ~ mark ~ "]\\d*)?|\\d*[" ~ mark ~ "]\\d+)((e[-+]?|E[-+])\\d{1,3})?" -%}
{% set money = "(\\p{Sc}\\pZ*[-−]?)?" ~ digits ~ "(\\pZ*[\\p{Sc}%])?" -%}
{% set bare -%}
replace(regexp_replace({{ x }}, '^\D*-|-$|[^\d{{ mark }}eE+-]', '', 'g'), ',', '.')
{%- endset -%}
{{ matching(x, "[-−+]?" ~ money ~ "|" ~ money ~ "-|(\\p{Sc}\\pZ*)?\\(" ~ money ~ "\\)",
    "try_cast(" ~ bare ~ " || if(contains(" ~ x ~ ", '%'), 'e-2', '') as double)"
    ~ " * if(regexp_matches(" ~ x ~ ", '^\\D*[-−(]|-$'), -1, 1)") }}
{%- endmacro %}

{# A date in any usual spelling, with or without a time. `order` matters only where the spelling leaves it open. #}
{% macro moment(x, order) -%}
{% set shape = "(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?(\\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. 年]+"
    ~ "(\\d\\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., 月]+(\\d{4}|\\d\\d?)日?"
    ~ "(?:[T ,]+(\\d\\d?)(:\\d\\d(?::\\d\\d(?:[.,]\\d+)?)?) ?([ap]m)? ?(?:Z|UTC|GMT)? ?([-+]\\d\\d(?::?\\d\\d)?)?)?$" -%}
{% set open = {"dmy": ["%d %m %y", "%d %m %Y"], "mdy": ["%m %d %y", "%m %d %Y"], "ymd": ["%y %m %d"]}[order] -%}
{% set formats = open + ["%Y %m %d", "%d %b %y", "%d %b %Y", "%b %d %y", "%b %d %Y", "%Y %b %d"] -%}
list_transform([regexp_extract({{ x }}, {{ shape | literal }}, ['a', 'b', 'c', 'hour', 'rest', 'half', 'zone'])], lambda part:
    case when part.a <> '' and (len(part.c) > 1 or len(part.a) = 4) and not regexp_matches({{ x }}, '^(\d\.\d+|\d+\.\d)\.\d\d$')
    then list_filter([try_strptime(concat_ws(' ', if(part.a < 'A', part.a, part.a[:3]), part.b[:3], part.c), {{ formats | literal }})],
            lambda day: year(day) >= 1000)[1]::date
        + if(part.hour = '', time '00:00', try_cast(
            if(part.half = '', part.hour, (part.hour::integer % 12 + 12 * (lower(part.half) = 'pm')::integer)::varchar)
            || replace(part.rest, ',', '.') as time))
        - to_minutes(if(part.zone = '', 0, 60 * part.zone[:3]::integer
            + if(len(part.zone) > 3, (part.zone[1] || part.zone[-2:])::integer, 0)))
    end)[1]
{%- endmacro %}

{# The value of a cell read as one kind, or NULL if it is not of that kind. #}
{% macro value(kind, x) -%}
{% if kind == "integer" -%}
    {{ matching(x, "-?(0|[1-9]\\d{0,17})(\\.0)?", "try_cast(" ~ x ~ " as bigint)") }}
{%- elif kind == "number" -%}
    {{ matching(x, "-?((0|[1-9]\\d{0,14})(\\.\\d*)?|\\.\\d+)((e[-+]?|E[-+])\\d{1,3})?|-?(?i:inf|infinity)", "try_cast(" ~ x ~ " as double)") }}
{%- elif kind == "code" -%}
    {{ matching(x, "\\d+", x) }}
{%- elif kind == "boolean" -%}
    (case lower({{ x }}) when 'true' then true when 'false' then false end)
{%- elif kind == "compact" -%}
    {{ matching(x, "(19|20)\\d{6}(\\.0)?", "try_strptime(left(" ~ x ~ ", 8), '%Y%m%d')::date") }}
{%- elif kind == "date" -%}
    {{ matching(x, "\\d{4}-\\d\\d-\\d\\d", "try_cast(" ~ x ~ " as date)") }}
{%- elif kind == "timestamp" -%}
    {{ matching(x, "\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?Z?", "try_cast(" ~ x ~ " as timestamp)") }}
{%- elif kind == "point" -%}
    coalesce({{ value("number", x) }}, {{ dressed(x, ".") }})
{%- elif kind == "comma" -%}
    {{ dressed(x, ",") }}
{%- elif kind.endswith("_whole") -%}
    list_filter([{{ value(kind[:-6], x) }}], lambda number: number % 1 = 0 and abs(number) < 1e15)[1]::bigint
{%- elif kind.endswith("_time") -%}
    {{ moment(x, kind[:3]) }}
{%- elif kind in ("dmy", "mdy", "ymd") -%}
    (case when not contains({{ x }}, ':') then {{ moment(x, kind) }}::date end)
{%- elif kind == "empty" -%}
    null::varchar
{%- endif %}
{%- endmacro %}

{# A long number in the short form that a spreadsheet shows, such as 6.10012E+12. Its last digits are gone. #}
{% macro shortened(x) -%}
regexp_full_match({{ x }}, '-?\d([.,]\d+)?[eE]\+0?(1[1-9]|[2-9]\d)')
{%- endmacro %}

{# The kinds that take any cell, so that no guess about them can be wrong. #}
{% set open_kinds = ("stored", "float", "zoned", "time", "verbatim", "trimmed", "text") %}
