{# What a cell of text can hold. Each `x` is SQL for trimmed text. #}

{# Marks that mean "no value" among numbers or dates. In a column of text, NA is Namibia.
   DuckDB would turn a long `in` list into a join, which loses the order of the rows. #}
{% macro missing(x) -%}
({{ x }} is null or list_contains(['', 'na', 'n/a', 'n.a.', '#n/a', '#na', '<na>', 'nan', 'nat', 'null', '(null)',
    'none', '\n', '-', '--', '–', '—', '.', '?', '#div/0!', '#value!', '#ref!', '#num!',
    '#null!', '#name?', '#spill!', '#calc!'], lower({{ x }})))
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

{# A currency is a sign, maybe after its country's letters, or one of these words. Other letters make a code: SKU 12. #}
{% set currency_sign = "(?:(?:US|AU?|CA?|NZ|HK|SG?|NT|MX|R|RD|AR|CL|COL?|CN|JP)?\\p{Sc})" %}
{% set currency_word = "(?:AED|ARS|AUD|BDT|BGN|BHD|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|GHS|HKD|HUF|IDR|ILS|INR|ISK|JPY"
    ~ "|KES|KRW|KWD|KZT|LKR|MAD|MXN|MYR|NGN|NOK|NZD|OMR|PEN|PHP|PKR|PLN|QAR|RMB|RON|RSD|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD"
    ~ "|UYU|VND|ZAR|(?:kr|Fr|Rs|Rp|руб|грн)\\.?|zł|Kč|lei|元|円|원)" %}
{% set currency = "(?:" ~ currency_sign ~ "|" ~ currency_word ~ ")" %}

{# What a dressed number is counted in, such as $ or %, or NULL. #}
{% macro unit(x) -%}
nullif(array_to_string(regexp_extract_all({{ x }}, {{ (currency ~ "|%") | literal }}), ' '), '')
{%- endmacro %}

{# Two long numbers joined by a mark, such as 1510540825.1706468854: a double would change its digits, so it is an id.
   A measurement passes, since it was printed from a double, or else is small enough to keep eight decimals. #}
{% macro is_joined_id(x) -%}
(case when strlen({{ x }}) > 16 and regexp_full_match({{ x }}, '\d{8,}[.,]\d+') then
    list_transform([rtrim(replace({{ x }}, ',', '.'), '0')], lambda digits: not suffix(digits, '.')
        and digits <> digits::double::varchar
        and digits <> printf('%.' || (len(digits) - strpos(digits, '.')) || 'f', digits::double))[1]
    else false end)
{%- endmacro %}

{% macro number_matching(x, pattern, value) -%}
{{ matching(x, pattern, "case when not " ~ is_joined_id(x) ~ " then " ~ value ~ " end") }}
{%- endmacro %}

{# A number dressed for people: $1,234.50, (12), 1 234,5 €, CHF 5, 12%, or '-3 as kept safe for a spreadsheet. A leading
   zero marks a code, and a double would lose the last digits of a long id, so neither is a number. #}
{% macro dressed(x, mark) -%}
{% set group = "[" ~ ("," if mark == "." else ".") ~ "'’\\pZ]" -%}
{% set digits = "((0|[1-9]\\d{0,14}|[1-9]\\d{0,2}(" ~ group ~ "\\d{3}){1,4}|[1-9]\\d?(" ~ group ~ "\\d\\d){1,4}" ~ group
    ~ "\\d{3})([" ~ mark ~ "]\\d*)?|\\d*[" ~ mark ~ "]\\d+)((e[-+]?|E[-+])\\d{1,3})?" -%}
{# The currencies become one sign, which keeps the pattern small. A word joined to a whole number is a code: PEN101. #}
{% set undashed = "regexp_replace(" ~ x ~ ", '(\\d)[" ~ mark ~ "][-–—]{1,2}(\\D*)$', '\\1\\2')" -%}{# 5.- is five, with no cents. -#}
{% set signed = "regexp_replace(" ~ undashed ~ ", " ~ currency | literal ~ ", '¤', 'g')" -%}
{% set is_code = "regexp_full_match(" ~ x ~ ", " ~ (currency_word ~ "-?\\d+|\\d+[A-Z]{3}") | literal ~ ")" -%}
{% set money = "((¤\\pZ*){1,2}[-−]?)?" ~ digits ~ "(\\pZ*[¤%])?" -%}
{% set bare = "replace(regexp_replace(marked, '^\\D*-|-$|[^\\d" ~ mark ~ "eE+-]', '', 'g'), ',', '.')" -%}
list_transform([case when not {{ is_code }} then {{ signed }} end], lambda marked:
{{ number_matching("marked", "('?[-−+])?" ~ money ~ "|" ~ money ~ "-|(¤\\pZ*)?\\(" ~ money ~ "\\)",
    "try_cast(" ~ bare ~ " || if(contains(marked, '%'), 'e-2', '') as double)"
    ~ " * if(regexp_matches(marked, '^\\D*[-−(]|-$'), -1, 1)") }})[1]
{%- endmacro %}

{# Hours ahead of UTC. CST and IST are left out, since each names several zones in wide use. #}
{% set zone_hours = {"": 0, "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2,
    "EEST": 3, "SAST": 2, "MSK": 3, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12,
    "NZDT": 13, "BRT": -3, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8,
    "AKST": -9, "HST": -10} %}

{# A local time in UTC, by the offset and the zone's name that were written with it. An offset wins. #}
{% macro in_utc(local, offset, zone) -%}
case when {{ offset }} <> '' then {{ local }} - to_minutes(60 * {{ offset }}[:3]::integer
        + if(len({{ offset }}) > 3, ({{ offset }}[1] || {{ offset }}[-2:])::integer, 0))
    when contains({{ zone }}, '/') then make_timestamp(epoch_us(try_cast({{ local }} || ' ' || {{ zone }} as timestamptz)))
    else {{ local }} - to_hours({{ zone_hours.values() | list | literal }}[list_position({{ zone_hours | list | literal }}, upper({{ zone }}))])
end
{%- endmacro %}

{# A date in any usual spelling, with or without a time. `order` matters only where the spelling leaves it open. #}
{% macro moment(x, order) -%}
{% set zone = "\\b[a-z]+(?:/[a-z_-]+)+|[a-z]{1,4}" -%}{# \b, or America would start with a.m. -#}
{% set shape = "(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?(\\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. 年]+"
    ~ "(\\d\\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., 月]+(\\d{4}|\\d\\d?)日?"
    ~ "(?:[T\\pZ,:]+(\\d\\d?)(:\\d\\d(?::\\d\\d(?:[.,]\\d+)?)?)\\pZ?([ap]m)? ?(" ~ zone
        ~ ")? ?([-+]\\d\\d(?::?\\d\\d)?)?"
    ~ "(?: ?[\\[(]?(" ~ zone ~ ")[\\])]?)?)?$" -%}
{% set parted = "regexp_replace(" ~ x ~ ", '^(\\d\\d?)([A-Za-z]{3})(\\d\\d)', '\\1 \\2 \\3')" %}{# As in 01JAN2025. -#}
{% set open = {"dmy": ["%d %m %y", "%d %m %Y"], "mdy": ["%m %d %y", "%m %d %Y"], "ymd": ["%y %m %d"]}[order] -%}
{% set formats = open + ["%Y %m %d", "%d %b %y", "%d %b %Y", "%b %d %y", "%b %d %Y", "%Y %b %d"] -%}
{% set local -%}
list_filter([try_strptime(concat_ws(' ', if(part.a < 'A', part.a, part.a[:3]), part.b[:3], part.c), {{ formats | literal }})],
        lambda day: year(day) >= 1000)[1]::date
    + if(part.hour = '', time '00:00', try_cast(
        if(part.half = '', part.hour, (part.hour::integer % 12 + 12 * (lower(part.half) = 'pm')::integer)::varchar)
        || replace(part.rest, ',', '.') as time))
{%- endset -%}
list_transform([regexp_extract({{ parted }}, {{ shape | literal }}, ['a', 'b', 'c', 'hour', 'rest', 'half', 'zone', 'ahead', 'later_zone'])], lambda part:
    case when part.a <> '' and (len(part.c) > 1 or len(part.a) = 4) and not regexp_matches({{ x }}, '^(\d\.\d+|\d+\.\d)\.\d\d$')
    then list_transform([{{ local }}], lambda written_time:
        {{ in_utc("written_time", "part.ahead", "coalesce(nullif(part.zone, ''), part.later_zone)") }})[1]
    end)[1]
{%- endmacro %}

{# The value of a cell read as one kind, or NULL if it is not of that kind. #}
{% macro value(kind, x) -%}
{% if kind == "integer" -%}
    {{ matching(x, "-?(0|[1-9]\\d{0,17})(\\.0)?", "try_cast(" ~ x ~ " as bigint)") }}
{%- elif kind == "number" -%}
    {{ number_matching(x, "-?((0|[1-9]\\d{0,14})(\\.\\d*)?|\\.\\d+)((e[-+]?|E[-+])\\d{1,3})?|-?(?i:inf|infinity)", "try_cast(" ~ x ~ " as double)") }}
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
