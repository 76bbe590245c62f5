select day, count(*) as purchases from _liftdb_purchases group by day
