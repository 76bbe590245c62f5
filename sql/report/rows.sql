{#- A figure's rows: those of one choice or, for the page, those of every choice since a month. -#}
select * from ({% include "report/" ~ query ~ ".sql" %})
where true
    {%- for column, value in choice.items() %} and {{ column | ident }} = {{ value | literal }}{% endfor %}
    {%- if since %} and Month >= {{ since | literal }}{% endif %}
