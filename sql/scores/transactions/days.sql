select day, count(*) as purchases from _scratch.purchases group by day
