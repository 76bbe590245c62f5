{# The parser would make a double of a long number, so it is put in quotes first. #}
{% set exact %}regexp_replace(json::varchar, '([^\\]"\s*:\s*)(\d{8,}\.\d{7,})(\s*[,}])', '\1"\2"\3', 'g'){% endset %}
(select {% for key in keys %}cells[{{ loop.index }}], {% endfor %}
from (
    select json_extract_string({{ exact }}, [{% for key in keys %}{{ ("/" ~ key.replace("~", "~0").replace("/", "~1")) | literal }}, {% endfor %}]) as cells
    from read_json_objects({{ path | literal }}, format = 'auto', hive_partitioning = false)
))
