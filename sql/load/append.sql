insert into {{ table | ident }} by name select * exclude ({{ file }}) from {{ incoming }};
drop table {{ incoming }};
