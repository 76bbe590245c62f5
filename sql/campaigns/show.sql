select * from ListResults {% if name is not none %}where List = {{ name | literal }}{% endif %} order by Month, List
