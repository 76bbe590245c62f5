-- Features that differ in every row and are text, or whole numbers with few gaps.
{% for name, is_text in features.items() -%}
{{ "union all" if not loop.first }}
select {{ name | literal }}
from (select struct_extract(inputs, {{ name | literal }}) as value from _scratch.labelled)
having count(distinct value) = count(*) and count(*) >= 50
    {% if not is_text %}and bool_and(value = round(value)) and max(value) - min(value) < 5 * count(*){% endif %}
{% endfor %}
