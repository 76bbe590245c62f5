select model from _liftdb.table_curves order by model
