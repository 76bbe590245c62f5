{% import "load/cells.sql" as cells %}
{# Every cell as text, without empty rows, or the header and its rule where pages or pasted files repeat them. #}
(from read_csv({{ path | literal }}, auto_detect = false, header = false, skip = {{ skip }}, hive_partitioning = false,
    delim = {{ separator | literal }}, quote = '"', escape = '"', new_line = '\n', max_line_size = {{ longest }},
    columns = { {% for _ in header %}'c{{ loop.index }}': 'varchar', {% endfor %} })
where coalesce({% for _ in header %}nullif(nullif(c{{ loop.index }}, ''), ' '), {% endfor %}null) is not null
{%- for repeated in [header] + rules if header | length > 1 and repeated | length == header | length %}
    and not ({% for cell in repeated[:8] %}coalesce({{ cells.trimmed("c" ~ loop.index) }}, '') = {{ cell | literal }} and {% endfor %}true)
{%- endfor %})
