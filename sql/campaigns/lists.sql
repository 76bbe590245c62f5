select list, month from _liftdb.lists order by list
