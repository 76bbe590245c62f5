-- Whether the stored list of this name has other members than those just chosen.
with stored as (select customer_id, category, held_out from _liftdb.list_members where list = {{ name | literal }}),
chosen as (select customer_id, category, held_out from _scratch.members)
select exists ((from stored except from chosen) union all (from chosen except from stored))
