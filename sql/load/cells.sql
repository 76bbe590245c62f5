{# What a cell of text can hold. Each `x` is SQL for trimmed text. #}

{# Marks that mean "no value" among numbers or dates. In a column of text, NA is Namibia. #}
{% macro missing(x) -%}
({{ x }} is null or lower({{ x }}) in ('', 'na', 'n/a', 'n.a.', '#n/a', '#na', '<na>', 'nan', 'nat', 'null', '(null)',
    'none', '\n', '-', '--', '–', '—', '.', '?', '#div/0!', '#value!', '#ref!', '#num!'))
{%- endmacro %}
