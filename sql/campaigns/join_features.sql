create or replace temp view _liftdb_joined as
select r.* {%- for column in columns %}, f.{{ column | ident }}{% endfor %}
from {{ rows }} r left join _liftdb_features f on f.CustomerId = {{ lib.text("r." ~ id | ident) }};

select count(*), count(f.CustomerId) from {{ rows }} r left join _liftdb_features f on f.CustomerId = {{ lib.text("r." ~ id | ident) }};
