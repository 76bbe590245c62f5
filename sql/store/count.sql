select count(*) from {{ rows }}
