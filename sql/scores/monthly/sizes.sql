select category, count(*) from _liftdb_candidates group by category order by category
