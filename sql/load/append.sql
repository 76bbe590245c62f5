-- Add the incoming rows, in place of any period that they replace. Return how many came, and how many there are now.
{% if replaced -%}
delete from {{ table }}
where {{ replaced.column | ident }}::timestamp between {{ replaced.starts | literal }} and {{ replaced.ends | literal }};
{% endif -%}
insert into {{ table }} by name select * exclude ({{ file }}) from {{ incoming }};

select (select count(*) from {{ incoming }}), (select count(*) from {{ table }})
