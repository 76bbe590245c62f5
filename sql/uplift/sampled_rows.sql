select * exclude (__id) from _uplift_sample order by __position
