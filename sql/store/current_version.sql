-- The version behind the current scores, which the UDFs also know as 'scores'.
select arg_max(version, month) from _liftdb.score_months
