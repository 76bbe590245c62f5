-- Add the incoming rows. Return how many came, and how many there are now.
insert into {{ table }} by name select * exclude ({{ file }}) from {{ incoming }};

select (select count(*) from {{ incoming }}), (select count(*) from {{ table }})
