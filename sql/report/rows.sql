{#- A query's rows, or those of one choice. -#}
select * from (
    select {% if shown %}{{ shown.name | literal }} as ScoreSet, {% endif %}* from ({% include "report/" ~ query ~ ".sql" %})
)
where true {%- for column, value in choice.items() %} and {{ column | ident }} = {{ value | literal }}{% endfor %}
