(select {% for key in keys %}cells[{{ loop.index }}], {% endfor %}
from (
    select json_extract_string(json, [{% for key in keys %}{{ ("/" ~ key.replace("~", "~0").replace("/", "~1")) | literal }}, {% endfor %}]) as cells
    from read_json_objects({{ path | literal }}, format = 'auto', hive_partitioning = false)
))
