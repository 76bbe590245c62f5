{% set cell = column | ident %}
alter table {{ table }} alter {{ cell }} type {{ new }} using
    {% if new == "VARCHAR" %}{{ lib.text(cell) }}{% elif old == "VARCHAR" %}null{% else %}{{ cell }}{% endif %}
