select * from {{ view }}
where Experiment = {{ name | literal }} {% if months is defined %}and list_contains({{ months | literal }}, Month){% endif %}
order by {{ order }}
