{# Every cell as text, without empty rows or the headers of files that were pasted together. #}
(from read_csv({{ path | literal }}, auto_detect = false, header = false, skip = {{ skip }}, hive_partitioning = false,
    delim = {{ separator | literal }}, quote = '"', escape = '"', new_line = '\n', max_line_size = {{ longest }},
    columns = { {% for _ in header %}'c{{ loop.index }}': 'varchar', {% endfor %} })
where coalesce({% for _ in header %}nullif(nullif(c{{ loop.index }}, ''), ' '), {% endfor %}null) is not null
{%- if header | length > 1 %}
    and not ({% for name in header[:8] %}coalesce(c{{ loop.index }}, '') = {{ name | literal }} and {% endfor %}true)
{%- endif %})
